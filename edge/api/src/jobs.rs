//! Jobs, which read many URLs, and the map of a site.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::{ErrorBody, NewWebhook, Time, Webhook};

pub const MAX_LISTED_RESULTS: usize = 1000;
pub const MAX_MAPPED_URLS: usize = 50_000;
pub const MAX_MAPPED_PAGES: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReadingKind {
    Extract,
    Content,
    Record,
}

/// It has either `urls` or `crawl`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewJob {
    pub reading: ReadingKind,
    /// Those of the reading's own route, for every URL.
    pub options: Option<Map<String, Value>>,
    /// Is told when the job ends.
    pub webhook: Option<NewWebhook>,
    // Each is read on its own, so that a bad one fails alone.
    #[schemars(with = "Option<UrlList>")]
    pub urls: Option<Value>,
    pub crawl: Option<Crawl>,
    /// Lets its records be listed to people without a key.
    pub list: Option<bool>,
}

/// The URLs, or the text of a file that lists them.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum UrlList {
    Urls(Vec<String>),
    Text(String),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Crawl {
    /// Where it starts.
    pub url: String,
    /// The most results.
    #[schemars(range(min = 1))]
    pub limit: usize,
    /// The most links from the start to a page.
    pub depth: Option<u32>,
    /// Patterns such as `/blog/*`, of which a page has to match one.
    pub include: Option<Patterns>,
    /// Patterns of which a page must match none.
    pub exclude: Option<Patterns>,
    /// Whether the site's sitemaps are read. By default they are.
    pub sitemap: Option<bool>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "`include` and `exclude` are each a pattern, or a list of them")]
pub enum Patterns {
    Several(Vec<String>),
    One(String),
}

#[derive(Debug, JsonSchema)]
pub struct IdempotencyKey {
    /// The same request with the same key gives the same job.
    #[schemars(rename = "Idempotency-Key")]
    pub key: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum JobStatus {
    Queued,
    Running,
    Done,
    Cancelled,
}

impl JobStatus {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Done | Self::Cancelled)
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    pub id: String,
    pub status: JobStatus,
    pub reading: ReadingKind,
    /// Where a crawl starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Its URLs. For a crawl, those found so far.
    pub total: u64,
    pub succeeded: u64,
    pub failed: u64,
    /// An estimate. It is 0 once the job has ended.
    pub seconds_left: u64,
    /// What counts against the quota.
    pub bytes: u64,
    pub created_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<Time>,
    /// When it is deleted, with its results.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Time>,
    /// Why the service cancelled it, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorBody>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub webhook: Option<Webhook>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct JobList {
    /// Newest first.
    pub jobs: Vec<Job>,
    /// For the next page, if there is one.
    pub cursor: Option<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct ResultOptions {
    /// From the answer before.
    pub cursor: Option<String>,
    /// The most results in one answer.
    #[schemars(with = "Option<usize>", range(min = 1, max = MAX_LISTED_RESULTS))]
    pub limit: Option<String>,
    /// `ndjson` and `csv` give all the results so far, in the order of their numbers.
    pub format: Option<ResultFormat>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ResultFormat {
    Json,
    Ndjson,
    Csv,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct JobResults {
    /// In the order that they came.
    #[schemars(with = "Vec<JobResult>")]
    pub results: Vec<Box<RawValue>>,
    /// Gives those that come after. It is null once the job has ended and there are no more.
    pub cursor: Option<String>,
    /// Whether more are there already.
    pub has_more: bool,
}

/// The reading's usual answer, which is an envelope or a record, with `number` and `input` beside its keys.
#[derive(JsonSchema)]
#[schemars(extend("additionalProperties" = true))]
pub struct JobResult {
    /// Its place in the list, from 1. In a crawl, the order in which it was found.
    pub number: u64,
    /// The URL as it was given or found.
    pub input: String,
    pub status: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SiteToMap {
    pub url: String,
    /// The most URLs.
    #[schemars(range(min = 1, max = MAX_MAPPED_URLS), extend("default" = 5000))]
    pub limit: Option<usize>,
    /// The most pages that are read for their links.
    #[schemars(range(max = MAX_MAPPED_PAGES), extend("default" = 10))]
    pub pages: Option<usize>,
    /// Patterns such as `/blog/*`, of which a URL has to match one.
    pub include: Option<Patterns>,
    /// Patterns of which a URL must match none.
    pub exclude: Option<Patterns>,
    /// Whether the site's sitemaps and feeds are read. By default they are.
    pub sitemap: Option<bool>,
    /// Words that a URL has to have, in any case.
    pub search: Option<String>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SiteMap {
    pub urls: Vec<String>,
    /// Whether a limit left some URLs out, or some pages or sitemaps unread.
    pub has_more: bool,
    /// What could not be read.
    pub problems: Vec<String>,
}
