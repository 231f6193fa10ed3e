//! The two cache layers, as one store of JSON rows. Neither can fail a request: a fault is logged,
//! and counts as a miss.

use std::time::Duration;

use futures_util::future::{join, try_join_all};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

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
        let find = Statement::new(if self.url.is_empty() {
            "SELECT key FROM cache_rows WHERE tenant_id = ?1 AND package = ?2 AND url > ?3 LIMIT ?4"
        } else {
            "SELECT key FROM cache_rows WHERE tenant_id = ?1 AND package = ?2 AND url = ?3 LIMIT ?4"
        });
        let Platform { database, hot_cache, .. } = self.platform;
        let rows = database
            .query(find.bind(self.tenant).bind(self.package).bind(self.url).bind(limit as i64))
            .await?;
        let keys = rows.iter().map(|row| row.text(0)).collect::<Result<Vec<_>, _>>()?;
        // The hot layer first, since only the database can say what it holds. This key may be there alone.
        let own = Some(self.key.as_str()).filter(|key| !key.is_empty() && !keys.contains(key));
        try_join_all(keys.iter().copied().chain(own).map(|key| hot_cache.delete(key))).await?;
        let delete =
            Statement::new("DELETE FROM cache_rows WHERE key IN (SELECT value FROM json_each(?1))");
        database.query(delete.bind(serde_json::json!(keys).to_string())).await.map(|_| keys.len())
    }

    /// Writes both layers. It waits for both, since either may hold the row that this one replaces.
    pub async fn write(&self, row: &impl Serialize, retention: Retention) {
        let Ok(text) = serde_json::to_string(row) else { return };
        let upsert = self.platform.database.query(self.upsert(&text, retention));
        let ((), cold) = join(self.put_hot(text, retention), upsert).await;
        self.platform.ok_or_log(cold);
    }

    /// The statement that stores a row's JSON in the database, unless a later row is there.
    pub fn upsert(&self, json: &str, retention: Retention) -> Statement {
        let upsert = Statement::new(
            "INSERT INTO cache_rows (key, tenant_id, package, url, written_at, expires_at, value) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
             ON CONFLICT (key) DO UPDATE SET written_at = ?5, expires_at = ?6, value = ?7 WHERE written_at <= ?5",
        );
        let upsert = upsert.bind(&self.key).bind(self.tenant).bind(self.package).bind(self.url);
        upsert.bind(retention.since).bind(after(retention.since, retention.cold)).bind(json)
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

/// Deletes up to `limit` rows that have expired from the database, and says how many.
///
/// # Errors
/// The database fails.
#[doc(hidden)]
pub async fn sweep_cache_rows(platform: &Platform, limit: usize) -> Result<usize, StoreError> {
    let delete = "DELETE FROM cache_rows WHERE key IN (SELECT key FROM cache_rows WHERE expires_at <= ?1 LIMIT ?2) RETURNING 1";
    Ok(platform
        .database
        .query(Statement::new(delete).bind(platform.runtime.now()).bind(limit as i64))
        .await?
        .len())
}
