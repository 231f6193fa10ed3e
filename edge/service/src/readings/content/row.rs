//! What is cached of a page's content.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sitely_content::ContentWarning;
use sitely_fetch::{Failure, Validators};
use sitely_kv_adapters::{CacheEntry, StoreError};
use url::Url;

use crate::context::Context;

/// What both layers hold, as JSON. Fields may be added; none may change its meaning.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Row {
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    pub(super) extracted_at: Timestamp,
    /// The only failure that is stored is that the page is gone.
    pub(super) content: Result<CachedContent, Failure>,
}

/// Values stay JSON text, so a hit copies them into its answer without building them.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CachedContent {
    /// The URL that answered.
    pub(super) url: String,
    pub(super) data: Vec<(String, Box<RawValue>)>,
    /// Of the data.
    pub(super) digest: String,
    pub(super) validators: Option<Validators>,
    pub(super) warnings: Vec<ContentWarning>,
    pub(super) forbidden_uses: Vec<String>,
}

impl CachedContent {
    pub(super) fn bytes(&self) -> usize {
        self.data.iter().map(|(_, json)| json.get().len()).sum()
    }
}

/// Stands in the cache where a package's id would, so that a host's rows can be purged together. No id has a colon.
pub(super) fn group(host: &str) -> String {
    format!("content:{host}")
}

/// Deletes up to `limit` of the tenant's rows for a host, or for one page of it, and says how many.
pub(crate) async fn purge(
    cx: &Context<'_>,
    host: &str,
    page: Option<&Url>,
    limit: usize,
) -> Result<usize, StoreError> {
    let (package, url) = (&group(host), page.map_or("", Url::as_str));
    CacheEntry { platform: &cx.platform, key: String::new(), tenant: &cx.tenant.id, package, url }
        .purge(limit)
        .await
}
