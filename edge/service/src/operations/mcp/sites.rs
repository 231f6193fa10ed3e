//! The tools for a whole site.

use std::fmt::Write;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use sitely_api::{ReadingKind, SiteToMap};
use sitely_content::escaped;

use super::refusal::Refusal;
use crate::base::ApiError;
use crate::context::Context;
use crate::jobs::results::{self, Which};
use crate::jobs::{self, Order, OrderedSource, SliceTerms, Wanted};
use crate::readings::AnyReading;

const DEFAULT_URLS: usize = 200;
const DEFAULT_PAGES: usize = 10;
/// One answer has this many pages at most, and so many characters of each: about 7,500 tokens.
const PAGES_PER_ANSWER: usize = 10;
const PAGE_SIZE: usize = 3000;
/// A crawl is of use only to the conversation that asked for it.
const KEPT_FOR: Duration = Duration::from_secs(3600);

pub(super) async fn map_site(
    cx: &Context<'_>,
    arguments: Map<String, Value>,
) -> Result<Value, Refusal> {
    Ok(json!(jobs::map(cx, parse::<SiteToMap>(arguments, DEFAULT_URLS)?.try_into()?).await?))
}

/// The call works on its own job, so it needs no queue and no schedule.
pub(super) async fn crawl_site(
    cx: &Context<'_>,
    mut arguments: Map<String, Value>,
) -> Result<Value, Refusal> {
    let given = arguments.remove("cursor");
    let (id, cursor) =
        match given.as_ref().and_then(Value::as_str).filter(|cursor| !cursor.is_empty()) {
            Some(cursor) => cursor
                .split_once('.')
                .map_or((cursor.to_owned(), None), |(id, rest)| (id.to_owned(), Some(rest))),
            None => {
                let source =
                    OrderedSource::crawl(ReadingKind::Content, parse(arguments, DEFAULT_PAGES)?)?;
                let order =
                    Order::new(cx, AnyReading::new(cx, ReadingKind::Content, None)?, source);
                (
                    jobs::create(cx, Order { kept_for: KEPT_FOR.min(order.kept_for), ..order })
                        .await?
                        .id,
                    None,
                )
            }
        };
    let read = || results::page(cx, &id, Which::All, cursor, PAGES_PER_ANSWER);
    let (mut job, mut page) = read().await?;
    if !job.status.has_ended() && !page.has_more {
        let wanted = Wanted { walks: &[], job_id: Some(&id) };
        jobs::run_slice(cx, SliceTerms { wanted, lingers: true, stop: &|| false }).await?;
        (job, page) = read().await?;
    }
    let mut text = String::new();
    for result in
        page.results.iter().filter_map(|result| serde_json::from_str::<Value>(result.get()).ok())
    {
        let markdown = result["data"]["markdown"].as_str().unwrap_or_default();
        _ = write!(
            text,
            "{markdown:.PAGE_SIZE$}\n\nSource: <{}>",
            result["url"].as_str().unwrap_or_default()
        );
        if markdown.chars().count() > PAGE_SIZE {
            text += "\nThis is only its start. For the rest, call read_page.";
        }
        result["error"]["message"]
            .as_str()
            .inspect(|why| _ = write!(text, "\nWarning: {}", escaped(why)));
        text += "\n\n---\n\n";
    }
    _ = write!(
        text,
        "The crawl has read {} of the {} pages that it has found.",
        job.succeeded + job.failed,
        job.total
    );
    job.error.inspect(|error| _ = write!(text, " It was stopped: {}.", error.message));
    page.cursor.inspect(|cursor| {
        _ = write!(text, " For more, call crawl_site again with cursor={id}.{cursor}")
    });
    Ok(text.into())
}

fn parse<T: DeserializeOwned>(
    mut arguments: Map<String, Value>,
    default_limit: usize,
) -> Result<T, ApiError> {
    arguments.retain(|_, value| !value.is_null());
    arguments.entry("limit").or_insert(default_limit.into());
    serde_json::from_value(arguments.into()).map_err(ApiError::invalid_option)
}
