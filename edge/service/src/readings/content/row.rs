//! What is cached of a page's content.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use sha2::{Digest, Sha256};
use sitely_content::ContentWarning;
use sitely_fetch::{ContentSignal, Failure, Validators};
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
    /// The response's `Content-Signal`, which a 304 need not repeat.
    pub(super) signal_header: String,
}

impl CachedContent {
    /// Adds what the site says now to what the page's header said, and renews the digest.
    pub(super) fn with_signal(mut self, mut signal: ContentSignal) -> Self {
        const NAME: &str = "contentSignal";
        signal.add(&self.signal_header);
        let answers: BTreeMap<_, _> = signal
            .0
            .iter()
            .map(|(name, is_allowed)| (*name, if *is_allowed { "yes" } else { "no" }))
            .collect();
        let json = to_raw_value(&answers).ok().filter(|_| !answers.is_empty());
        self.data.retain(|(name, _)| name != NAME);
        self.data.extend(json.map(|json| (NAME.to_owned(), json)));
        let forbidden = signal.0.iter().filter(|(_, is_allowed)| !**is_allowed);
        self.forbidden_uses = forbidden.map(|(name, _)| (*name).to_owned()).collect();
        let digest = self
            .data
            .iter()
            .fold(Sha256::new(), |digest, (_, json)| digest.chain_update(json.get()));
        Self { digest: hex::encode(&digest.finalize()[..16]), ..self }
    }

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
