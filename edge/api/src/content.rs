//! A page's content, and what a request for it says.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{EnvelopeSite, EnvelopeStatus, ErrorBody, Time, Warning};

#[derive(Debug, Clone, JsonSchema)]
#[schemars(rename_all = "camelCase")]
pub struct ContentOptions {
    /// Any of markdown, text, html, links, chunks and entities, separated by commas.
    #[schemars(with = "Option<String>", extend("default" = "markdown"))]
    pub formats: Vec<ContentFormat>,
    /// The main content, or the whole page.
    #[schemars(with = "Option<ContentScope>")]
    pub scope: ContentScope,
    /// A CSS selector. What it matches is the content.
    pub include: Option<String>,
    /// A CSS selector. What it matches is left out.
    pub exclude: Option<String>,
    /// Whether a value that the markup does not declare is inferred from the page.
    #[schemars(with = "Option<bool>", extend("default" = true))]
    pub infer: bool,
    /// The most characters in a chunk.
    #[schemars(with = "Option<usize>", range(min = 100, max = 1_000_000), extend("default" = 2000))]
    pub chunk_size: usize,
    /// Reads the page through this gateway.
    pub via: Option<String>,
    /// Reads the page again, whatever the cache holds.
    #[schemars(with = "Option<bool>")]
    pub fresh: bool,
    /// The oldest content wanted, such as 90s, 15m, 2h or 1d.
    #[schemars(with = "Option<String>", pattern("^[0-9]+[smhd]$"))]
    pub max_age: Option<Duration>,
    /// Whether older content will do when the page cannot be read.
    #[schemars(with = "Option<bool>", extend("default" = true))]
    pub accept_stale: bool,
}

impl Default for ContentOptions {
    fn default() -> Self {
        Self {
            formats: vec![ContentFormat::Markdown],
            scope: ContentScope::Main,
            include: None,
            exclude: None,
            infer: true,
            chunk_size: 2000,
            via: None,
            fresh: false,
            max_age: None,
            accept_stale: true,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ContentFormat {
    Markdown,
    Text,
    Html,
    Links,
    Chunks,
    Entities,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ContentScope {
    Main,
    All,
}

/// A value is absent where it is not known, and a format where it was not asked for.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Content {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Their names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub authors: Option<Vec<String>>,
    /// ISO 8601, as exact as the page is, and with its offset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub canonical: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page_type: Option<PageType>,
    /// CommonMark with tables, footnotes and TeX. It starts with the title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub markdown: Option<String>,
    /// The same content, plain, without the title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The same content, with no scripts, styles or handlers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub html: Option<String>,
    /// Each address that the page links to, once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub links: Option<Vec<ContentLink>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chunks: Option<Vec<ContentChunk>>,
    /// The page's own schema.org items, each in its base schema's shape, the main one first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entities: Option<Vec<Map<String, Value>>>,
    /// For each value above, and for a product's price, sku and availability, how it is known.
    pub sources: BTreeMap<&'static str, Provenance>,
    /// The uses that the site allows or forbids: `yes` or `no` for `search`, `ai-input` and `ai-train`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_signal: Option<BTreeMap<String, String>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PageType {
    Article,
    Forum,
    Product,
    Collection,
    Listing,
    Documentation,
    Service,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Provenance {
    Declared,
    Inferred,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ContentLink {
    pub url: String,
    pub text: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ContentChunk {
    /// Those that it is under, outermost first.
    pub headings: Vec<String>,
    pub markdown: String,
}

/// An `Envelope` whose data is a page's content.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ContentEnvelope {
    pub status: EnvelopeStatus,
    /// Null unless `status` is `success` or `stale`.
    pub data: Option<Content>,
    /// Always null, since no package is used.
    pub site: Option<EnvelopeSite>,
    /// The URL that answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    pub cached: bool,
    pub extracted_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cached_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorBody>,
    /// `truncated` past a limit, `needs_javascript` for entities without text, and `no_match` for a selector without effect.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ContentBatch {
    // Each is read on its own, so that a bad one fails alone.
    #[schemars(with = "Vec<ContentEntry>")]
    pub requests: Vec<Value>,
}

#[derive(Debug, JsonSchema)]
pub struct ContentEntry {
    pub url: String,
    pub options: Option<ContentOptions>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ContentResults {
    /// One for each request, in order.
    pub results: Vec<ContentEnvelope>,
}
