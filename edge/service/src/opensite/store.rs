//! Records in the database, behind the hot cache.

use std::time::Duration;

use futures_util::future::{join, join_all};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use sitely_fetch::Validators;
use sitely_kv_adapters::{Row, Statement, StoreError, elapsed};
use sitely_opensite::{Record, Status};
use sitely_site::parse_url;
use url::Url;

use super::Index;
use crate::call::Call;

/// What a walk or an eviction does to a record shows in the hot cache within this time.
const MAX_HOT: Duration = Duration::from_secs(3600);
/// A row's keys and index entries.
const ROW_OVERHEAD_BYTES: usize = 512;
/// Each also costs a deletion from the hot cache, of which a Worker may make 1,000.
const MAX_DELETED_AT_ONCE: usize = 500;

/// What both layers hold, as JSON. Fields may be added; none may change its meaning.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Kept {
    /// When the site was last asked. A declared record's `fetched_at` is its own.
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    pub(crate) checked_at: Timestamp,
    pub(super) refresh: Duration,
    pub(super) validators: Option<Validators>,
    /// False for a line of a site's records file, whose page has not been read.
    pub(crate) has_tags: bool,
    /// Stays JSON text, so a hit copies it into its answer.
    pub(crate) record: Box<RawValue>,
}

impl Kept {
    pub(super) fn is_fresh(&self, now: Timestamp) -> bool {
        elapsed(self.checked_at, now) < self.refresh
    }

    pub(crate) fn parse(&self) -> Result<Record, StoreError> {
        serde_json::from_str(self.record.get()).map_err(unreadable)
    }
}

/// A record on its way into the index.
pub(super) struct Entry {
    pub(super) record: Record,
    pub(super) kept: Kept,
}

impl Entry {
    pub(super) fn new(record: Record, checked_at: Timestamp, refresh: Duration) -> Self {
        let json = to_raw_value(&record).unwrap_or_default();
        Self {
            record,
            kept: Kept { checked_at, refresh, validators: None, has_tags: true, record: json },
        }
    }

    /// Whether listings show it: 0 never, 1 if a sitemap names it, 2 always.
    fn listing(&self) -> u8 {
        let record = &self.record;
        if record.sitely.noindex || matches!(record.status, Status::Gone | Status::Blocked) {
            return 0;
        }
        // A pasted link's query may hold a secret, unless the page publishes that very address.
        let published =
            record.canonical == record.url && record.sitely.sources.contains_key("canonical");
        if record.url.query().is_none() || published { 2 } else { 1 }
    }

    /// The record without its bulky keys, for listings.
    fn summary(&self) -> String {
        let mut summary = json!(self.record);
        if let Value::Object(keys) = &mut summary {
            keys.retain(|key, _| !["cards", "jsonld", "sitely"].contains(&key.as_str()));
        }
        summary.to_string()
    }
}

pub(super) fn unreadable(error: serde_json::Error) -> StoreError {
    StoreError::database(format_args!("a record cannot be read: {error}"))
}

fn kept_in(rows: &[Row]) -> Result<Option<Kept>, StoreError> {
    rows.first().map(|row| serde_json::from_str(row.text(0)?).map_err(unreadable)).transpose()
}

/// What was written before this is past its retention.
pub(super) fn horizon(call: &Call<'_>) -> Timestamp {
    call.now().checked_sub(call.settings.opensite.retention).unwrap_or_default()
}

impl Index<'_> {
    pub(super) fn key(&self, url: &Url) -> String {
        hex::encode(&Sha256::digest([self.tenant, url.as_str()].join("\n"))[..20])
    }

    pub(super) async fn hot(&self, url: &Url) -> Option<Kept> {
        let platform = &self.call.platform;
        let text = platform.forgive(platform.hot_cache.get(&hot_key(&self.key(url))).await)??;
        platform.forgive(serde_json::from_str(&text).map_err(unreadable))
    }

    pub(super) fn keep_hot(&self, url: &Url, kept: &Kept) -> impl Future<Output = ()> + use<> {
        let (platform, key) = (self.call.platform.clone(), hot_key(&self.key(url)));
        let ttl =
            kept.refresh.saturating_sub(elapsed(kept.checked_at, self.call.now())).min(MAX_HOT);
        let text = serde_json::to_string(kept).unwrap_or_default();
        async move { _ = platform.forgive(platform.hot_cache.put(&key, &text, ttl).await) }
    }

    /// The reading that was asked for under exactly this URL.
    pub(super) async fn stored(&self, url: &Url) -> Result<Option<Kept>, StoreError> {
        let read = Statement::new("SELECT value FROM records WHERE key = ?1 AND written_at > ?2");
        kept_in(
            &self
                .call
                .platform
                .database
                .query(read.bind(self.key(url)).bind(horizon(self.call)))
                .await?,
        )
    }

    /// The reading of the first of `urls` that has one, or else the newest that names one as canonical.
    /// It asks the database, so that a page that was just read again shows at once.
    pub(crate) async fn find(&self, urls: &[Url]) -> Result<Option<Kept>, StoreError> {
        for url in urls {
            if let Some(kept) = self.stored(url).await? {
                return Ok(Some(kept));
            }
        }
        for url in urls {
            let read = Statement::new(
                "SELECT value FROM records WHERE canonical_key = ?1 AND written_at > ?2 ORDER BY fetched_at DESC LIMIT 1",
            );
            let rows = self
                .call
                .platform
                .database
                .query(read.bind(self.key(url)).bind(horizon(self.call)))
                .await?;
            if let Some(kept) = kept_in(&rows)? {
                return without_query(kept, url).map(Some);
            }
        }
        Ok(None)
    }

    /// The hot copy, where there is one, of a record that [`find`](Self::find) would give first.
    pub(crate) async fn find_hot(&self, urls: &[Url]) -> Option<Kept> {
        self.hot(urls.first()?).await
    }

    pub(super) async fn keep(&self, entry: &Entry) -> Result<(), StoreError> {
        let write =
            self.call.platform.database.batch(self.upsert(std::slice::from_ref(entry), false));
        join(self.keep_hot(&entry.record.url, &entry.kept), write).await.1
    }

    /// Writes entries over any older ones, and then evicts the oldest of the largest index until all fit.
    pub(super) fn upsert(&self, entries: &[Entry], in_sitemap: bool) -> Vec<Statement> {
        let row = |entry: &Entry| {
            let Entry { record, kept } = entry;
            let (summary, value) = (entry.summary(), json!(kept).to_string());
            let on_own_origin = |url: &Url| url.origin() == record.url.origin();
            let canonical = parse_url(record.canonical.as_str()).ok();
            let canonical = canonical.filter(|url| {
                on_own_origin(url) && on_own_origin(record.final_url()) && *url != record.url
            });
            let fetched_at = if kept.has_tags { kept.checked_at } else { record.fetched_at };
            json!([
                self.key(&record.url),
                record.url.authority(),
                canonical.map(|url| self.key(&url)),
                entry.listing(),
                fetched_at.as_millisecond(),
                summary.len() + value.len() + ROW_OVERHEAD_BYTES,
                summary,
                value,
            ])
        };
        let upsert = Statement::new(
            "INSERT INTO records (tenant_id, in_sitemap, written_at, key, host, canonical_key, listing, fetched_at, bytes, summary, value)
             SELECT ?1, ?2, ?3, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, value ->> 6, value ->> 7
             FROM json_each(?4) WHERE true
             ON CONFLICT (key) DO UPDATE SET in_sitemap = max(in_sitemap, ?2), written_at = ?3, canonical_key = excluded.canonical_key,
                 listing = excluded.listing, fetched_at = excluded.fetched_at, bytes = excluded.bytes, summary = excluded.summary, value = excluded.value
             WHERE fetched_at <= excluded.fetched_at",
        );
        // No row is under 512 bytes, so the limit looks at just enough of them, and at none while all fit.
        let evict = Statement::new(
            "WITH excess (bytes) AS (SELECT coalesce(sum(bytes), 0) - CAST(?1 AS INTEGER) FROM index_sizes),
             oldest AS (
                 SELECT key, bytes, written_at FROM records WHERE tenant_id = (SELECT tenant_id FROM index_sizes ORDER BY bytes DESC LIMIT 1)
                 ORDER BY written_at, key LIMIT (SELECT max(0, bytes + 511) / 512 FROM excess)),
             counted AS (SELECT key, sum(bytes) OVER (ORDER BY written_at, key) - bytes AS freed FROM oldest)
             DELETE FROM records WHERE key IN (SELECT key FROM counted WHERE freed < (SELECT bytes FROM excess))",
        );
        let rows = entries.iter().map(row).collect::<Value>().to_string();
        vec![
            upsert.bind(self.tenant).bind(in_sitemap).bind(self.call.now()).bind(rows),
            evict.bind(self.call.settings.opensite.max_bytes as i64),
        ]
    }

    /// Deletes one URL's record, or some of one host's. Says how many, and whether there may be more.
    pub(crate) async fn delete(
        &self,
        url: Option<&Url>,
        host: Option<&str>,
    ) -> Result<(usize, bool), StoreError> {
        let delete = Statement::new(
            "DELETE FROM records WHERE key = ?1 OR key IN (SELECT key FROM records WHERE tenant_id = ?2 AND host = ?3 LIMIT ?4) RETURNING key",
        );
        let delete = delete.bind(url.map(|url| self.key(url))).bind(self.tenant).bind(host);
        let platform = &self.call.platform;
        let rows = platform.database.query(delete.bind(MAX_DELETED_AT_ONCE as i64)).await?;
        let forget = async |row: &Row| platform.hot_cache.delete(&hot_key(row.text(0)?)).await;
        join_all(rows.iter().map(forget)).await.into_iter().try_for_each(|deleted| deleted)?;
        Ok((rows.len(), rows.len() == MAX_DELETED_AT_ONCE))
    }
}

fn hot_key(key: &str) -> String {
    format!("record:{key}")
}

/// Whoever asks by the canonical address must not learn the query of the link that someone pasted.
fn without_query(kept: Kept, canonical: &Url) -> Result<Kept, StoreError> {
    let mut record = kept.parse()?;
    if record.url.query().is_none()
        && record.sitely.redirects.iter().all(|url| url.query().is_none())
    {
        return Ok(kept);
    }
    record.url = canonical.clone();
    (record.sitely.redirects, record.sitely.problems) = Default::default();
    record.conclude(None);
    Ok(Kept { record: to_raw_value(&record).map_err(unreadable)?, ..kept })
}

/// Deletes up to `limit` records that are past their retention, and says how many.
pub(crate) async fn sweep(call: &Call<'_>, limit: usize) -> Result<usize, StoreError> {
    let delete = Statement::new(
        "DELETE FROM records WHERE key IN (
             SELECT key FROM records WHERE tenant_id IN (SELECT tenant_id FROM index_sizes) AND written_at <= ?1 LIMIT ?2) RETURNING 1",
    );
    Ok(call.platform.database.query(delete.bind(horizon(call)).bind(limit as i64)).await?.len())
}
