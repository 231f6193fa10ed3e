//! Puts a row in the hot cache, in a way that cannot undo a purge.

use std::time::Duration;

use sitely_kv_adapters::{Platform, Statement};

/// Where deleting from the hot cache costs, an eviction leaves it alone. This is how long that can show.
const MAX_COSTLY_HOT: Duration = Duration::from_secs(3600);

/// A row on its way to the hot cache.
pub(super) struct HotCopy {
    platform: Platform,
    key: String,
    pub(super) json: String,
    ttl: Duration,
    select: Statement,
}

impl HotCopy {
    /// `select` finds the row in the database.
    pub(super) fn new(
        platform: &Platform,
        key: &str,
        json: String,
        ttl: Duration,
        select: Statement,
    ) -> Self {
        let ttl =
            if platform.hot_cache.has_costly_writes() { ttl.min(MAX_COSTLY_HOT) } else { ttl };
        Self { platform: platform.clone(), key: key.to_owned(), json, ttl, select }
    }

    pub(super) async fn promote(self) {
        self.put().await;
        self.confirm().await;
    }

    pub(super) async fn put(&self) {
        self.platform.ok_or_log(self.platform.hot_cache.put(&self.key, &self.json, self.ttl).await);
    }

    /// A purge deletes from the database first. So one that was too early to delete this copy shows there now.
    pub(super) async fn confirm(self) {
        let rows = self.platform.ok_or_log(self.platform.database.query(self.select.clone()).await);
        if rows.is_some_and(|rows| rows.is_empty()) {
            self.delete().await;
        }
    }

    pub(super) async fn delete(&self) {
        self.platform.ok_or_log(self.platform.hot_cache.delete(&self.key).await);
    }
}
