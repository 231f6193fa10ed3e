//! The two cache layers. Neither can fail a request: a fault is logged and counts as a miss.

use std::rc::Rc;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use sitely_fetch::Failure;
use sitely_kv_adapters::{Statement, StoreError, after, elapsed};
use sitely_site::Target;

use crate::call::Call;

/// How long a 404 or 410 is remembered.
pub(super) const NOT_FOUND_TTL: Duration = Duration::from_secs(60);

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
    Page(CachedPage),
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
}

/// The cache entry of one target.
pub(super) struct Entry<'e> {
    call: &'e Call<'e>,
    target: &'e Target<'e>,
    tenant: &'e str,
    key: String,
}

impl<'e> Entry<'e> {
    /// `tenant` owns the target's package.
    pub(super) fn new(call: &'e Call<'e>, target: &'e Target<'e>, tenant: &'e str) -> Self {
        let site = target.site;
        // The digest covers the package's id and version, and an edit that forgot to change them.
        let parts = [
            tenant.as_bytes(),
            &site.digest,
            target.locale.unwrap_or_default().as_bytes(),
            target.url.as_str().as_bytes(),
        ];
        let key = format!("page:{}", hex::encode(Sha256::digest(parts.join(&b'\n'))));
        Self { call, target, tenant, key }
    }

    pub(super) async fn read_hot(&self) -> Option<CacheRow> {
        let text = self.call.timed("hot", self.call.platform.hot_cache.get(&self.key)).await;
        self.parse(text.inspect_err(|error| self.call.warn(error)).ok()??.as_str())
    }

    pub(super) async fn read_cold(&self) -> Option<CacheRow> {
        let read =
            Statement::new("SELECT value FROM cache_rows WHERE key = ?1 AND expires_at > ?2");
        let rows = self
            .call
            .timed(
                "cold",
                self.call
                    .platform
                    .database
                    .query(read.bind(self.key.as_str()).bind(self.call.now())),
            )
            .await;
        self.parse(rows.inspect_err(|error| self.call.warn(error)).ok()?.first()?.text(0).ok()?)
    }

    pub(super) async fn write(&self, row: &CacheRow) {
        let Ok(text) = serde_json::to_string(row) else { return };
        // A slow extraction must not replace a later one.
        let upsert = Statement::new(
            "INSERT INTO cache_rows (key, tenant_id, package, url, written_at, expires_at, value) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
             ON CONFLICT (key) DO UPDATE SET written_at = ?5, expires_at = ?6, value = ?7 WHERE written_at <= ?5",
        );
        let (site, url) = (self.target.site.id.as_str(), self.target.url.as_str());
        let expires_at =
            after(row.extracted_at, self.lifetime(row, self.call.settings.stale_grace));
        let upsert = upsert
            .bind(self.key.as_str())
            .bind(self.tenant)
            .bind(site)
            .bind(url)
            .bind(row.extracted_at)
            .bind(expires_at);
        let (hot, cold) =
            (self.put_hot(row, text.clone()), self.call.platform.database.query(upsert.bind(text)));
        if let ((), Err(error)) =
            self.call.timed("store", futures_util::future::join(hot, cold)).await
        {
            self.call.warn(&error);
        }
    }

    /// Copies a row from the cold layer to the hot one.
    pub(super) async fn promote(&self, row: &CacheRow) {
        let Ok(text) = serde_json::to_string(row) else { return };
        let (hot_cache, runtime) =
            (Rc::clone(&self.call.platform.hot_cache), Rc::clone(&self.call.platform.runtime));
        let (key, ttl, warn) = (self.key.clone(), self.hot_ttl(row), self.call.warner());
        runtime
            .defer(Box::pin(async move {
                hot_cache.put(&key, &text, ttl).await.unwrap_or_else(|error| warn(&error))
            }))
            .await;
    }

    /// Not deferred: until it is done, the hot layer may hold the row that this one replaces.
    async fn put_hot(&self, row: &CacheRow, text: String) {
        if let Err(error) =
            self.call.platform.hot_cache.put(&self.key, &text, self.hot_ttl(row)).await
        {
            self.call.warn(&error);
        }
    }

    fn hot_ttl(&self, row: &CacheRow) -> Duration {
        self.lifetime(row, Duration::ZERO)
            .saturating_sub(elapsed(row.extracted_at, self.call.now()))
    }

    /// How long anybody can still be served the row.
    fn lifetime(&self, row: &CacheRow, grace: Duration) -> Duration {
        let ttls = self.target.page.resources.iter().map(|resource| resource.ttl);
        match row.content {
            Content::Page(_) => ttls
                .map(|ttl| ttl.max().max(ttl.fresh_for(None).saturating_add(grace)))
                .max()
                .unwrap_or_default(),
            Content::NotFound(_) => NOT_FOUND_TTL,
        }
    }

    fn parse(&self, text: &str) -> Option<CacheRow> {
        let unreadable = |error| {
            self.call
                .warn(&StoreError::database(format_args!("a cache row cannot be read: {error}")))
        };
        serde_json::from_str(text).map_err(unreadable).ok()
    }
}
