//! A request for a job, checked, whichever interface it came by.

use std::time::Duration;

use serde_json::Value;
use sitely_api::{self as api, NewJob, Patterns, ReadingKind};
use sitely_crawl::{ListEntry, ListError, Pattern, Scope, read_list};
use sitely_site::{parse_url, quoted};
use url::Url;

use super::spec::{Crawl, Sitemaps};
use crate::base::{ApiError, input};
use crate::context::Context;
use crate::readings::AnyReading;
use crate::webhooks::Endpoint;

pub(crate) struct Order {
    pub(crate) reading: AnyReading,
    pub(crate) source: OrderedSource,
    /// As it is stored.
    pub(crate) webhook: Option<String>,
    /// The caller's key, and a digest of its request.
    pub(crate) idempotency: Option<(String, String)>,
    pub(crate) kept_for: Duration,
}

pub(crate) enum OrderedSource {
    List(Vec<Entry>),
    /// With its limit.
    Crawl(Box<Crawl>, usize),
}

/// What was given as a URL.
pub(crate) enum Entry {
    Json(Value),
    OfFile(ListEntry),
}

impl Order {
    pub(crate) fn new(cx: &Context<'_>, reading: AnyReading, source: OrderedSource) -> Self {
        Self {
            reading,
            source,
            webhook: None,
            idempotency: None,
            kept_for: cx.settings.jobs.retention,
        }
    }

    /// `listed` are the entries of a file that came in place of `urls`.
    pub(crate) fn of(
        cx: &Context<'_>,
        new: NewJob,
        listed: Option<Vec<Entry>>,
    ) -> Result<Self, ApiError> {
        let mut options = new.options.unwrap_or_default();
        options.extend(new.list.map(|list| ("list".to_owned(), list.into())));
        let source = match (listed, new.urls, new.crawl) {
            (Some(entries), None, None) => OrderedSource::List(entries),
            (None, Some(Value::Array(urls)), None) => {
                OrderedSource::List(urls.into_iter().map(Entry::Json).collect())
            }
            (None, Some(Value::String(text)), None) => {
                OrderedSource::List(entries_in(cx, text.as_bytes(), false)?)
            }
            (None, None, Some(crawl)) => OrderedSource::crawl(new.reading, crawl)?,
            _ => {
                return Err(ApiError::bad_request(
                    "invalid_body",
                    "a job has either a list of `urls`, or `crawl`",
                ));
            }
        };
        let webhook = new.webhook.map(|new| Endpoint::accept(cx, new)).transpose()?;
        Ok(Self {
            webhook,
            ..Self::new(cx, AnyReading::new(cx, new.reading, Some(options))?, source)
        })
    }
}

impl OrderedSource {
    pub(crate) fn crawl(reading: ReadingKind, crawl: api::Crawl) -> Result<Self, ApiError> {
        let mut scope = scope_of(&crawl.url, crawl.include, crawl.exclude)?;
        // A package's patterns say which pages count, and they are seldom in one folder.
        if reading == ReadingKind::Extract {
            scope.folder.clear();
        }
        let sitemaps =
            if crawl.sitemap == Some(false) { Sitemaps::Skip } else { Sitemaps::Include };
        Ok(Self::Crawl(Box::new(Crawl { scope, depth: crawl.depth, sitemaps }), crawl.limit))
    }
}

/// With `include`, the patterns take the place of the start's folder.
pub(crate) fn scope_of(
    url: &str,
    include: Option<Patterns>,
    exclude: Option<Patterns>,
) -> Result<Scope, ApiError> {
    let parse = |patterns| {
        let texts = match patterns {
            Some(Patterns::Several(texts)) => texts,
            Some(Patterns::One(text)) => vec![text],
            None => Vec::new(),
        };
        texts
            .iter()
            .map(|text| Pattern::parse(text))
            .collect::<Result<Vec<_>, _>>()
            .map_err(ApiError::invalid_option)
    };
    let mut scope = Scope {
        include: parse(include)?,
        exclude: parse(exclude)?,
        ..Scope::around(input::url(url)?)
    };
    if !scope.include.is_empty() {
        scope.folder.clear();
    }
    Ok(scope)
}

/// Those of a file, whose type says whether it `is_csv`.
pub(crate) fn entries_in(
    cx: &Context<'_>,
    file: &[u8],
    is_csv: bool,
) -> Result<Vec<Entry>, ApiError> {
    match read_list(file, is_csv, cx.settings.jobs.max_urls) {
        Ok(entries) => Ok(entries.into_iter().map(Entry::OfFile).collect()),
        Err(ListError::TooLong(limit)) => Err(too_many_urls(limit)),
        Err(error) => Err(ApiError::bad_request("invalid_list", error)),
    }
}

pub(super) fn too_many_urls(limit: usize) -> ApiError {
    ApiError::bad_request(
        "job_too_large",
        format_args!("a job has at most {limit} URLs (JOB_MAX_URLS)"),
    )
}

impl Entry {
    pub(crate) fn text(&self) -> std::borrow::Cow<'_, str> {
        match self {
            Self::Json(Value::String(text)) | Self::OfFile(ListEntry { text, .. }) => text.into(),
            Self::Json(other) => other.to_string().into(),
        }
    }

    /// The error completes a sentence that names the entry.
    pub(crate) fn url(&self) -> Result<Url, String> {
        let text = self.text();
        let parsed = match self {
            Self::OfFile(entry) if let Some(fault) = entry.fault() => {
                Err(format!("{} cannot be read: {fault}", quoted(&text)))
            }
            Self::OfFile(_) | Self::Json(Value::String(_)) => {
                parse_url(&text).map_err(|error| error.to_string())
            }
            Self::Json(_) => Err(format!("{text:.100} is not a URL in quotes")),
        };
        parsed.map_err(|why| match self {
            Self::OfFile(entry) => format!(", on line {}: {why}", entry.line),
            Self::Json(_) => format!(": {why}"),
        })
    }
}
