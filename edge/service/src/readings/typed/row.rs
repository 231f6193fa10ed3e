//! What is cached of a page, under which key, and for how long.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use sitely_fetch::{Failure, Validators};
use sitely_kv_adapters::{CacheEntry, Retention};
use sitely_site::{Page, Target};

use crate::context::Context;
use crate::readings::through::NOT_FOUND_TTL;

/// What both layers hold, as JSON. Fields may be added; none may change its meaning.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CacheRow {
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    pub(super) extracted_at: Timestamp,
    pub(super) content: Content,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Content {
    Page(Box<CachedPage>),
    NotFound(Failure),
}

/// Resources stay JSON text, so a hit copies them into its answer without building them.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CachedPage {
    pub(super) resources: Vec<(String, Box<RawValue>)>,
    /// Each field's path and report, for `explain`.
    pub(super) fields: Box<RawValue>,
    /// Of the resources.
    pub(super) digest: String,
    pub(super) validators: Option<Validators>,
    /// The URL that answered, if it is not the one in the key.
    pub(super) redirected_to: Option<String>,
    pub(super) next: Option<String>,
    pub(super) total_pages: Option<u64>,
    pub(super) total_items: Option<u64>,
    /// The fields whose follow-ups were past the limit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) left_out: Vec<String>,
}

/// What a tenant's secret fetched is that tenant's alone.
pub(crate) fn is_private(page: &Page) -> bool {
    !page.needs().secrets.is_empty()
}

pub(crate) fn entry<'e>(cx: &'e Context<'_>, target: &'e Target<'_>) -> CacheEntry<'e> {
    let (site, url) = (target.site, target.url.as_str());
    let owner = if is_private(target.page) { &cx.tenant } else { cx.owner_of(site) };
    let (platform, tenant) = (&cx.platform, owner.id.as_str());
    // The digest covers the package's id and version, and an edit that forgot to change them.
    let parts = [
        tenant.as_bytes(),
        &site.digest,
        target.locale.unwrap_or_default().as_bytes(),
        url.as_bytes(),
    ];
    let gateway = site.gateway.as_ref().and_then(|name| cx.settings.gateways.get(name));
    let more = [
        is_private(target.page).then_some(&owner.secrets_revision),
        gateway.map(|own| &own.identity),
    ];
    let parts: Vec<_> =
        parts.into_iter().chain(more.into_iter().flatten().map(String::as_bytes)).collect();
    let key = format!("page:{}", hex::encode(Sha256::digest(parts.join(&b'\n'))));
    CacheEntry { platform, key, tenant, package: &site.id, url }
}

impl CacheRow {
    pub(super) fn page(&self) -> Option<&CachedPage> {
        match &self.content {
            Content::Page(page) => Some(page),
            Content::NotFound(_) => None,
        }
    }

    pub(super) fn retention(&self, page: &Page, grace: Duration) -> Retention {
        let longest = |grace| {
            let lifetimes = page.resources.iter().map(|resource| {
                resource.ttl.max().max(resource.ttl.fresh_for(None).saturating_add(grace))
            });
            self.page().and(lifetimes.max()).unwrap_or(NOT_FOUND_TTL)
        };
        Retention { since: self.extracted_at, hot: longest(Duration::ZERO), cold: longest(grace) }
    }
}
