//! One row, in both layers. Neither can fail a request: a fault is logged, and counts as a miss.

use std::time::Duration;

use futures_util::future::join;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::purges::{forget, purge_note};
use super::size::ROW_OVERHEAD_BYTES;
use crate::{Platform, Statement, StoreError, after, elapsed};

/// One row's place in both layers.
#[doc(hidden)]
pub struct CacheEntry<'e> {
    /// The backends.
    pub platform: &'e Platform,
    /// The key in both layers.
    pub key: String,
    /// Whose row it is, or empty if everyone's. This and the next two are for purging.
    pub tenant: &'e str,
    /// The package that made it, if one did.
    pub package: &'e str,
    /// The URL that it is about.
    pub url: &'e str,
}

/// When a row was made, and how long from then each layer keeps it.
#[derive(Debug, Clone, Copy)]
#[doc(hidden)]
pub struct Retention {
    /// When it was made.
    pub since: Timestamp,
    /// As long as it can be fresh.
    pub hot: Duration,
    /// As long as it can be served at all.
    pub cold: Duration,
}

impl CacheEntry<'_> {
    /// The row in the hot layer, which may lag.
    pub async fn read_hot<T: DeserializeOwned>(&self) -> Option<T> {
        self.parse(&self.platform.ok_or_log(self.platform.hot_cache.get(&self.key).await)??)
    }

    /// The row in the database.
    pub async fn read_cold<T: DeserializeOwned>(&self) -> Option<T> {
        let rows = self.platform.database.query(self.select()).await;
        self.parse(self.platform.ok_or_log(rows)?.first()?.text(0).ok()?)
    }

    /// The statement that reads the row's JSON from the database.
    pub fn select(&self) -> Statement {
        let read =
            Statement::new("SELECT value FROM cache_rows WHERE key = ?1 AND expires_at > ?2");
        read.bind(&self.key).bind(self.platform.runtime.now())
    }

    /// Deletes up to `limit` of the tenant's rows for this package from both layers: those about this URL, or
    /// with an empty one any. Says how many.
    ///
    /// # Errors
    /// A layer fails, and may still hold a row.
    pub async fn purge(&self, limit: usize) -> Result<usize, StoreError> {
        let Platform { database, hot_cache, .. } = self.platform;
        database.query(purge_note(self.platform, self.tenant, self.package, self.url)).await?;
        let find = Statement::new(
            "SELECT key FROM cache_rows INDEXED BY cache_rows_in_brief
             WHERE expires_at > 0 AND tenant_id = ?1 AND package = ?2 AND ?3 IN ('', url) LIMIT ?4",
        );
        let rows = database
            .query(find.bind(self.tenant).bind(self.package).bind(self.url).bind(limit as i64))
            .await?;
        let keys = rows.iter().map(|row| row.text(0)).collect::<Result<Vec<_>, _>>()?;
        let on_found =
            |sql: &'static str| Statement::new(sql).bind(serde_json::json!(keys).to_string());
        // They expire first, or a read in between would copy its row to the hot layer again. They are deleted last,
        // so that a purge that fails there finds them when it is repeated.
        let expire =
            "UPDATE cache_rows SET expires_at = 1 WHERE key IN (SELECT value FROM json_each(?1))";
        let delete = "DELETE FROM cache_rows WHERE key IN (SELECT value FROM json_each(?1)) AND +expires_at = 1";
        database.query(on_found(expire)).await?;
        // This key may be in the hot layer alone.
        let own = Some(self.key.as_str()).filter(|key| !key.is_empty() && !keys.contains(key));
        forget(hot_cache.as_ref(), keys.iter().copied().chain(own)).await?;
        database.query(on_found(delete)).await.map(|_| keys.len())
    }

    /// Writes both layers. It waits for both, since either may hold the row that this one replaces.
    pub async fn write(&self, row: &impl Serialize, retention: Retention) {
        let Ok(text) = serde_json::to_string(row) else { return };
        let stored = self.store(&text, retention, "", retention.since);
        let ((), stored) = join(self.put_hot(text.clone(), retention), stored).await;
        self.platform.ok_or_log(stored);
    }

    /// Stores a row's JSON in the database, in this tenant's `share`. False if a later row is there, or the
    /// page has been purged since its fetch `began`.
    ///
    /// # Errors
    /// The database fails.
    pub async fn store(
        &self,
        json: &str,
        retention: Retention,
        share: &str,
        began: Timestamp,
    ) -> Result<bool, StoreError> {
        let insert = Statement::new(
            "INSERT OR REPLACE INTO cache_rows (rowid, key, tenant_id, package, url, written_at, expires_at, value, share)
             SELECT max(position, (SELECT coalesce(max(rowid), 0) FROM cache_rows)) + CAST(?9 AS INTEGER), ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8
             FROM cache_size
             WHERE NOT EXISTS (SELECT 1 FROM cache_rows WHERE key = ?1 AND written_at > ?5)
             AND NOT EXISTS (SELECT 1 FROM purges WHERE tenant_id = ?2 AND scope = ?3 AND url IN ('', ?4) AND purged_at > ?10)
             RETURNING 1",
        );
        let bytes = (json.len() + 2 * self.url.len()) as i64 + ROW_OVERHEAD_BYTES;
        let insert = insert.bind(&self.key).bind(self.tenant).bind(self.package).bind(self.url);
        let insert = insert.bind(retention.since).bind(after(retention.since, retention.cold));
        let insert = insert.bind(json).bind(share).bind(bytes).bind(began);
        Ok(!self.platform.database.query(insert).await?.is_empty())
    }

    /// Copies a row from the database to the hot layer, in the background where there is one.
    pub async fn promote(&self, row: &impl Serialize, retention: Retention) {
        let Ok(text) = serde_json::to_string(row) else { return };
        self.platform.runtime.defer(Box::pin(self.put_hot(text, retention))).await;
    }

    fn put_hot(&self, text: String, retention: Retention) -> impl Future<Output = ()> + use<> {
        let (platform, key) = (self.platform.clone(), self.key.clone());
        let ttl = retention.hot.saturating_sub(elapsed(retention.since, platform.runtime.now()));
        async move { _ = platform.ok_or_log(platform.hot_cache.put(&key, &text, ttl).await) }
    }

    fn parse<T: DeserializeOwned>(&self, text: &str) -> Option<T> {
        let unreadable =
            |error| StoreError::database(format_args!("a cache row cannot be read: {error}"));
        self.platform.ok_or_log(serde_json::from_str(text).map_err(unreadable))
    }
}
