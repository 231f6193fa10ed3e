//! A request for content, from a query, a batch's entry or a tool's arguments.

use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use serde_json::Value;
use sitely_api::{ContentFormat, ContentOptions};
use sitely_content::Request;
use sitely_site::{Params, quoted};
use url::Url;

use crate::base::{ApiError, input};
use crate::readings::options::{object, params_in, params_of, take_flag, take_list, take_max_age};

const CHUNK_SIZES: RangeInclusive<usize> = 100..=1_000_000;

pub(crate) struct ContentRequest {
    pub(super) url: Url,
    pub(super) wanted: Request<'static>,
    /// In a batch, the most bytes that its result may have.
    pub(super) batch_share: Option<usize>,
}

impl ContentRequest {
    pub(crate) fn by_query(query: &str) -> Result<Self, ApiError> {
        Self::new(params_in(query, "formats")?, true)
    }

    pub(crate) fn from_entry(entry: Value) -> Result<Self, ApiError> {
        Self::new(params_of(object("an entry", Some(entry))?)?, false)
    }

    pub(crate) fn in_batch(self, share: usize) -> Self {
        Self { batch_share: Some(share), ..self }
    }

    pub(crate) fn only_markdown(mut self) -> Self {
        self.wanted.options.formats = vec![ContentFormat::Markdown];
        self
    }

    pub(crate) fn options(&self) -> &ContentOptions {
        &self.wanted.options
    }

    fn new(mut params: Params, is_query: bool) -> Result<Self, ApiError> {
        let (url, options) = (params.remove("url").unwrap_or_default(), take_options(&mut params)?);
        if let Some(unknown) = params.keys().next() {
            return Err(input::unknown_option(unknown, is_query));
        }
        let wanted = Request::new(options).map_err(ApiError::invalid_option)?;
        Ok(Self { url: input::url(&url)?, wanted, batch_share: None })
    }
}

fn take_options(params: &mut Params) -> Result<ContentOptions, ApiError> {
    let default = ContentOptions::default();
    let names = take_list(params, "formats");
    let formats = names
        .iter()
        .map(|name| choice(name, "`formats` are markdown, text, html, links, chunks and entities"));
    let mut formats: Vec<ContentFormat> = formats.collect::<Result<_, _>>()?;
    formats.sort();
    formats.dedup();
    let mut text = |name: &str| {
        params.remove(name).map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
    };
    let size = |text: String| {
        let (least, most) = CHUNK_SIZES.into_inner();
        let message =
            format!("`chunkSize` is a whole number from {least} to {most}, not {}", quoted(&text));
        text.parse()
            .ok()
            .filter(|size| CHUNK_SIZES.contains(size))
            .ok_or_else(|| ApiError::invalid_option(message))
    };
    Ok(ContentOptions {
        formats: if formats.is_empty() { default.formats } else { formats },
        scope: text("scope")
            .map_or(Ok(default.scope), |name| choice(&name, "`scope` is main or all"))?,
        include: text("include"),
        exclude: text("exclude"),
        chunk_size: text("chunkSize").map_or(Ok(default.chunk_size), size)?,
        via: text("via"),
        infer: take_flag(params, "infer", default.infer)?,
        fresh: take_flag(params, "fresh", default.fresh)?,
        max_age: take_max_age(params)?,
        accept_stale: take_flag(params, "acceptStale", default.accept_stale)?,
    })
}

fn choice<T: DeserializeOwned>(name: &str, choices: &str) -> Result<T, ApiError> {
    let chosen = serde_json::from_value(name.to_ascii_lowercase().into());
    chosen.map_err(|_| ApiError::invalid_option(format_args!("{choices}, not {}", quoted(name))))
}
