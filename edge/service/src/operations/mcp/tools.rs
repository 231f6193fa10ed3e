//! The tools. `tools.json` describes them to a model, and each calls what its route calls.

use std::fmt::Write;

use serde_json::{Map, Value, json};
use sitely_api::Envelope;
use sitely_content::escaped;
use sitely_site::quoted;

use super::refusal::Refusal;
use super::sites;
use crate::base::input;
use crate::context::Context;
use crate::operations::discovery;
use crate::readings::Extracted;
use crate::readings::content::{self, ContentRequest};
use crate::readings::record::{self, Want};
use crate::readings::typed::{self, Allowance, ExtractRequest};

/// The characters in one page of content: about 6,000 tokens.
const PAGE_SIZE: usize = 24_000;

pub(super) fn list() -> Value {
    serde_json::from_str(include_str!("tools.json")).unwrap_or_default()
}

/// `None` if there is no such tool.
pub(super) async fn call(cx: &Context<'_>, name: &str, arguments: &Value) -> Option<Value> {
    let tools = list();
    let schema = &tools.as_array()?.iter().find(|tool| tool["name"] == name)?["inputSchema"];
    let arguments = arguments.as_object().cloned().unwrap_or_default();
    cx.journal.log("tool", name);
    let outcome = match (arguments.keys().find(|key| schema["properties"].get(key).is_none()), name)
    {
        (Some(unknown), _) => Err(Refusal(format!("{name} has no argument {}", quoted(unknown)))),
        (_, "read_page") => read_page(cx, arguments).await,
        (_, "extract_data") => extract_data(cx, arguments).await,
        (_, "list_sites") => list_sites(cx).await,
        (_, "map_site") => sites::map_site(cx, arguments).await,
        (_, "crawl_site") => sites::crawl_site(cx, arguments).await,
        _ => preview_link(cx, &arguments).await,
    };
    let text = |text: &str| json!([{"type": "text", "text": text}]);
    Some(match outcome {
        Ok(Value::String(markdown)) => json!({"content": text(&markdown), "isError": false}),
        Ok(data) => {
            json!({"content": text(&data.to_string()), "structuredContent": data, "isError": false})
        }
        Err(Refusal(why)) => json!({"content": text(&why), "isError": true}),
    })
}

async fn read_page(cx: &Context<'_>, mut arguments: Map<String, Value>) -> Result<Value, Refusal> {
    let asked = arguments.remove("page").filter(|page| !page.is_null()).unwrap_or(1.into());
    let number =
        asked.as_u64().or_else(|| asked.as_str()?.parse().ok()).filter(|number| *number > 0);
    let number = number.ok_or_else(|| Refusal("`page` is a whole number from 1".to_owned()))?;
    arguments.extend([
        ("formats".to_owned(), "chunks".into()),
        ("chunkSize".to_owned(), (PAGE_SIZE / 4).into()),
    ]);
    let envelope =
        served(cx, content::read(cx, &ContentRequest::from_entry(arguments.into())?).await?)?;

    let (chunks, mut pages, mut length) =
        (envelope.value::<Vec<Value>>("chunks").unwrap_or_default(), vec![String::new()], 0);
    for chunk in chunks.iter().filter_map(|chunk| chunk["markdown"].as_str()) {
        let own = chunk.chars().count() + 2;
        if length > 0 && length + own > PAGE_SIZE {
            pages.push(String::new());
            length = 0;
        }
        pages.last_mut().into_iter().for_each(|page| page.extend([chunk, "\n\n"]));
        length += own;
    }
    let (count, page) =
        (pages.len(), usize::try_from(number - 1).ok().and_then(|index| pages.get(index)));
    let mut text = page
        .ok_or_else(|| Refusal(format!("there is no page {number}; the last is {count}")))?
        .clone();
    _ = write!(text, "---\nSource: <{}>", envelope.url.as_deref().unwrap_or_default());
    if let Some(names) = envelope.value::<Vec<String>>("authors") {
        _ = write!(text, "\nAuthors: {}", escaped(&names.join("; ")));
    }
    for (label, key) in [("Published", "publishedAt"), ("Content-Signal", "contentSignal")] {
        envelope.value::<Value>(key).inspect(|value| _ = write!(text, "\n{label}: {value}"));
    }
    envelope.warnings.iter().for_each(|warning| _ = write!(text, "\nWarning: {}", warning.message));
    envelope.error.inspect(|error| {
        _ = write!(text, "\nWarning: this is an older copy, since {}", escaped(&error.message))
    });
    if count > 1 {
        let next = if number < count as u64 {
            format!(" For more, call read_page again with page={}.", number + 1)
        } else {
            String::new()
        };
        _ = write!(text, "\nPage {number} of {count}.{next}");
    }
    Ok(text.into())
}

async fn extract_data(cx: &Context<'_>, arguments: Map<String, Value>) -> Result<Value, Refusal> {
    let request = ExtractRequest::from_entry(arguments.into())?.alone();
    let Envelope { status, data, url, pagination, .. } =
        served(cx, typed::extract(cx, &request, &Allowance::of_one_walk()).await?)?;
    Ok(
        json!({"status": status, "url": url, "data": data, "cursor": pagination.and_then(|own| own.cursor)}),
    )
}

async fn list_sites(cx: &Context<'_>) -> Result<Value, Refusal> {
    let sites = discovery::sites(cx).await?.sites.into_iter().map(|site| {
        let resources = site.resources.iter().map(|own| json!({"name": own.name, "schema": own.schema, "urls": own.urls}));
        json!({"name": site.name, "description": site.description, "origins": site.origins, "resources": resources.collect::<Value>()})
    });
    Ok(json!({"sites": sites.collect::<Value>()}))
}

async fn preview_link(cx: &Context<'_>, arguments: &Map<String, Value>) -> Result<Value, Refusal> {
    let url = input::url(arguments.get("url").and_then(Value::as_str).unwrap_or_default())?;
    let stored = record::serve(cx, &url, Want::Fresh).await?.row;
    let mut record: Map<String, Value> =
        serde_json::from_str(stored.record.get()).unwrap_or_default();
    if let Some(reason) = record.get("sitely").and_then(|details| details["reason"].as_str()) {
        return Err(Refusal(format!(
            "{}: {reason}",
            record["status"].as_str().unwrap_or_default()
        )));
    }
    record.retain(|key, _| !matches!(key.as_str(), "sitely" | "cards" | "jsonld" | "opensite"));
    Ok(record.into())
}

fn served(cx: &Context<'_>, extracted: Extracted<'_>) -> Result<Envelope, Refusal> {
    extracted.count(cx);
    match extracted.envelope {
        Envelope { data: None, error: Some(error), .. } => {
            let wait = error.retry_after.map(|seconds| format!(" Try again in {seconds} s."));
            Err(Refusal(format!("{}: {}.{}", error.kind, error.message, wait.unwrap_or_default())))
        }
        envelope => Ok(envelope),
    }
}
