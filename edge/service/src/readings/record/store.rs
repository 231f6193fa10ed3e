//! Records in the database, behind the hot cache.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use sitely_api::{Deleted, ErrorBody, Time};
use sitely_fetch::{Failure, FailureKind, Validators};
use sitely_kv_adapters::cache::{forget, purge_note};
use sitely_kv_adapters::{Statement, StoreError};
use sitely_opensite::{Record, Status};
use sitely_site::parse_url;
use url::Url;

use crate::base::{error_body, sql};
use crate::context::Context;
use crate::readings::through::read_hot;

/// A row's keys and index entries.
const ROW_OVERHEAD_BYTES: usize = 512;
/// Each also costs a deletion from the hot cache, of which a Worker may make 1,000.
const MAX_DELETED_AT_ONCE: usize = 500;

/// What the hot cache and the database hold, as JSON. Fields may be added; none may change its meaning.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StoredRecord {
    /// When the site was last asked. A declared record's `fetched_at` is its own.
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    pub(crate) checked_at: Timestamp,
    pub(super) refresh: Duration,
    pub(super) validators: Option<Validators>,
    /// False for a line of a site's records file, whose page has not been read.
    pub(crate) has_tags: bool,
    /// False for a row from before records left out their pages' bodies.
    #[serde(default)]
    is_without_bodies: bool,
    /// When and why a later reading failed. Only the database has it.
    #[serde(default, skip_serializing)]
    pub(crate) last_failure: Option<(Time, ErrorBody)>,
    /// Stays JSON text, so a hit copies it into its answer.
    pub(crate) record: Box<RawValue>,
}

impl StoredRecord {
    pub(crate) fn parse(&self) -> Result<Record, StoreError> {
        serde_json::from_str(self.record.get()).map_err(unreadable)
    }

    /// The record as JSON, with the reason why it is `stale` if it is.
    pub(crate) fn answer(self, stale: Option<Failure>) -> String {
        if stale.is_none() && self.is_without_bodies {
            return Box::<str>::from(self.record).into();
        }
        self.to_json(stale).to_string()
    }

    /// The same, for a caller that goes on to change it.
    pub(crate) fn to_json(&self, stale: Option<Failure>) -> Value {
        let mut json: Value = serde_json::from_str(self.record.get()).unwrap_or_default();
        if !self.is_without_bodies
            && let Ok(mut record) = self.parse()
        {
            record.drop_bodies();
            for (place, lean) in
                [("/jsonld", json!(record.jsonld)), ("/sitely/tags", json!(record.sitely.tags))]
            {
                json.pointer_mut(place).into_iter().for_each(|own| own.clone_from(&lean));
            }
        }
        if let (Some(Value::Object(details)), Some(failure)) = (json.get_mut("sitely"), stale) {
            details.insert("stale".to_owned(), json!(error_body(failure)));
        }
        json
    }
}

/// A record on its way into the index.
pub(crate) struct Entry {
    pub(crate) record: Record,
    pub(crate) stored: StoredRecord,
}

impl Entry {
    pub(crate) fn new(record: Record, checked_at: Timestamp, refresh: Duration) -> Self {
        let json = to_raw_value(&record).unwrap_or_default();
        Self {
            record,
            stored: StoredRecord {
                checked_at,
                refresh,
                validators: None,
                has_tags: true,
                is_without_bodies: true,
                last_failure: None,
                record: json,
            },
        }
    }

    /// Whether listings show it: 0 never, 1 if a sitemap names it, 2 always, 3 in place of its canonical page.
    fn listing(&self) -> u8 {
        let record = &self.record;
        if record.sitely.noindex || matches!(record.status, Status::Gone | Status::Blocked) {
            return 0;
        }
        // A pasted link's query may hold a secret, unless the page publishes that very address.
        let published =
            record.sitely.sources.contains_key("canonical").then_some(&record.canonical);
        let is_this_page =
            |url: &Url| url.path().trim_end_matches('/') == record.url.path().trim_end_matches('/');
        match self.canonical() {
            _ if record.url.query().is_none() || published == Some(&record.url) => 2,
            Some(canonical) if published.is_some() && is_this_page(&canonical) => 3,
            _ => 1,
        }
    }

    /// Another address that the record answers for. A page can claim one only on its own origin.
    fn canonical(&self) -> Option<Url> {
        let record = &self.record;
        let on_own_origin = |url: &Url| url.origin() == record.url.origin();
        let canonical = parse_url(record.canonical.as_str()).ok();
        canonical.filter(|url| {
            on_own_origin(url) && on_own_origin(record.final_url()) && *url != record.url
        })
    }

    /// The record without its bulky keys, for listings.
    fn summary(&self) -> String {
        let mut summary = json!(self.record);
        if let Value::Object(keys) = &mut summary {
            keys.retain(|key, _| !["cards", "jsonld", "sitely"].contains(&key.as_str()));
        }
        if self.listing() == 3 {
            summary["url"] = json!(self.canonical());
        }
        summary.to_string()
    }
}

pub(super) fn unreadable(error: serde_json::Error) -> StoreError {
    StoreError::database(format_args!("a record cannot be read: {error}"))
}

/// What was written before this is past its retention.
pub(crate) fn horizon(cx: &Context<'_>) -> Timestamp {
    cx.ago(cx.settings.opensite.retention)
}

pub(crate) fn key(cx: &Context<'_>, url: &Url) -> String {
    hex::encode(&Sha256::digest([&cx.tenant.id, url.as_str()].join("\n"))[..20])
}

/// What a caller without a key reads is public, and it is shown only what is. The operator's walks have none.
pub(super) fn is_public_caller(cx: &Context<'_>) -> bool {
    cx.key_hash().is_none()
}

/// Lets a record that was read with a key be listed to people without one.
pub(crate) async fn make_public(cx: &Context<'_>, url: &Url) -> Result<(), StoreError> {
    let update = "UPDATE records SET is_public = 1 WHERE key = ?1 AND NOT is_public";
    cx.query(sql!(update, key(cx, url))).await.map(drop)
}

/// Notes on a kept record that its page could not be read again. Having to wait says nothing of the page.
pub(super) async fn mark_failed(
    cx: &Context<'_>,
    url: &Url,
    failure: &Failure,
) -> Result<(), StoreError> {
    use FailureKind::{CircuitOpen, GateUnavailable, Overloaded, RateLimited};
    if matches!(failure.kind, CircuitOpen | GateUnavailable | Overloaded | RateLimited) {
        return Ok(());
    }
    let mark = json!((Time(cx.now()), error_body(failure.clone()))).to_string();
    let update = "UPDATE records SET value = json_set(value, '$.lastFailure', json(?2)) WHERE key = ?1 AND fetched_at <= ?3";
    cx.query(sql!(update, key(cx, url), mark, cx.started)).await.map(drop)
}

pub(super) fn hot_key(key: &str) -> String {
    format!("record:{key}")
}

pub(super) fn select(cx: &Context<'_>, url: &Url) -> Statement {
    sql!("SELECT value FROM records WHERE key = ?1 AND written_at > ?2", key(cx, url), horizon(cx))
}

async fn first(cx: &Context<'_>, select: Statement) -> Result<Option<StoredRecord>, StoreError> {
    cx.query(select).await?.first().map(|row| row.json(0)).transpose()
}

/// The record that was asked for under exactly this URL.
pub(crate) async fn get(cx: &Context<'_>, url: &Url) -> Result<Option<StoredRecord>, StoreError> {
    first(cx, select(cx, url)).await
}

/// The record of the first of `urls` that has one, or else the newest that names one as canonical.
/// It asks the database, so that a page that was just read again shows at once.
pub(crate) async fn find(
    cx: &Context<'_>,
    urls: &[Url],
) -> Result<Option<StoredRecord>, StoreError> {
    for url in urls {
        if let Some(stored) = get(cx, url).await? {
            return Ok(Some(stored));
        }
    }
    let newest = "SELECT value FROM records WHERE canonical_key = ?1 AND written_at > ?2 AND is_public >= ?3 ORDER BY fetched_at DESC LIMIT 1";
    for url in urls {
        let newest = sql!(newest, key(cx, url), horizon(cx), is_public_caller(cx));
        if let Some(stored) = first(cx, newest).await? {
            return without_query(stored, url).map(Some);
        }
    }
    Ok(None)
}

/// As [`find`], but the hot cache's copy will do.
pub(crate) async fn find_cached(
    cx: &Context<'_>,
    urls: &[Url],
) -> Result<Option<StoredRecord>, StoreError> {
    let Some(url) = urls.first() else { return Ok(None) };
    match read_hot(cx, &hot_key(&key(cx, url))).await {
        None => find(cx, urls).await,
        hot => Ok(hot),
    }
}

/// Writes entries over any older ones, and then evicts the oldest of the largest index until all fit. An entry
/// is left out if it has been deleted since its reading `began`.
pub(crate) fn upsert(
    cx: &Context<'_>,
    entries: &[Entry],
    in_sitemap: bool,
    began: Timestamp,
) -> [Statement; 2] {
    let row = |entry: &Entry| {
        let Entry { record, stored } = entry;
        let (summary, value) = (entry.summary(), json!(stored).to_string());
        let fetched_at = if stored.has_tags { stored.checked_at } else { record.fetched_at };
        json!([
            key(cx, &record.url),
            record.url.authority(),
            entry.canonical().map(|url| key(cx, &url)),
            entry.listing(),
            fetched_at.as_millisecond(),
            summary.len() + value.len() + ROW_OVERHEAD_BYTES,
            summary,
            value,
        ])
    };
    let upsert = sql!(
            "INSERT INTO records (is_public, tenant_id, in_sitemap, written_at, key, host, canonical_key, listing, fetched_at, bytes, summary, value)
             SELECT ?6, ?1, ?2, ?3, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, value ->> 6, value ->> 7
             FROM json_each(?4) WHERE NOT EXISTS (SELECT 1 FROM purges WHERE tenant_id = ?1
                 AND scope = 'records of ' || (value ->> 1) AND url IN ('', value ->> 0) AND purged_at > ?5)
             ON CONFLICT (key) DO UPDATE SET is_public = max(is_public, ?6), in_sitemap = max(in_sitemap, ?2), written_at = ?3, canonical_key = excluded.canonical_key,
                 listing = excluded.listing, fetched_at = excluded.fetched_at, bytes = excluded.bytes, summary = excluded.summary, value = excluded.value
             WHERE fetched_at <= excluded.fetched_at RETURNING 1",
        );
    // No row is under 512 bytes, so the limit looks at just enough of them, and at none while all fit.
    let evict = sql!(
            "WITH excess (bytes) AS (SELECT coalesce(sum(bytes), 0) - CAST(?1 AS INTEGER) FROM index_sizes),
             oldest AS (
                 SELECT key, bytes, written_at FROM records WHERE tenant_id = (SELECT tenant_id FROM index_sizes ORDER BY bytes DESC LIMIT 1)
                 ORDER BY written_at, key LIMIT (SELECT max(0, bytes + 511) / 512 FROM excess)),
             counted AS (SELECT key, sum(bytes) OVER (ORDER BY written_at, key) - bytes AS freed FROM oldest)
             DELETE FROM records WHERE key IN (SELECT key FROM counted WHERE freed < (SELECT bytes FROM excess))",
        );
    let rows = entries.iter().map(row).collect::<Value>().to_string();
    let upsert = upsert.bind(&cx.tenant.id).bind(in_sitemap).bind(cx.now()).bind(rows);
    [
        upsert.bind(began).bind(is_public_caller(cx)),
        evict.bind(cx.settings.opensite.max_bytes as i64),
    ]
}

/// Deletes some of a host's records, or that of one of its URLs.
pub(crate) async fn delete(
    cx: &Context<'_>,
    host: &str,
    url: Option<&Url>,
) -> Result<Deleted, StoreError> {
    let (tenant, own) = (&cx.tenant.id, url.map(|url| key(cx, url)));
    let scope = format!("records of {host}");
    cx.query(purge_note(&cx.platform, tenant, &scope, own.as_deref().unwrap_or_default())).await?;
    let find = match &own {
        Some(key) => sql!("SELECT key FROM records WHERE key = ?1", key),
        None => sql!(
            "SELECT key FROM records WHERE tenant_id = ?1 AND host = ?2 LIMIT ?3",
            tenant,
            host,
            MAX_DELETED_AT_ONCE as i64
        ),
    };
    let rows = cx.query(find).await?;
    let keys = rows.iter().map(|row| row.text(0)).collect::<Result<Vec<_>, _>>()?;
    let on_found = |sql: &'static str| sql!(sql, json!(keys).to_string());
    // As with a purge, they expire first and go last, so that a deletion that fails in between can be repeated.
    let expire = "UPDATE records SET written_at = 0 WHERE key IN (SELECT value FROM json_each(?1))";
    let delete =
        "DELETE FROM records WHERE key IN (SELECT value FROM json_each(?1)) AND +written_at = 0";
    cx.query(on_found(expire)).await?;
    // This key may be in the hot cache alone.
    let hot = own.as_deref().map_or_else(|| keys.clone(), |own| vec![own]);
    forget(cx.platform.hot_cache.as_ref(), hot.into_iter().map(hot_key)).await?;
    cx.query(on_found(delete)).await?;
    Ok(Deleted { deleted: keys.len(), more: keys.len() == MAX_DELETED_AT_ONCE })
}

/// Whoever asks by the canonical address must not learn the query of the link that someone pasted.
fn without_query(stored: StoredRecord, canonical: &Url) -> Result<StoredRecord, StoreError> {
    let mut record = stored.parse()?;
    if record.url.query().is_none()
        && record.sitely.redirects.iter().all(|url| url.query().is_none())
    {
        return Ok(stored);
    }
    record.url = canonical.clone();
    (record.sitely.redirects, record.sitely.problems) = Default::default();
    record.conclude(None);
    Ok(StoredRecord { record: to_raw_value(&record).map_err(unreadable)?, ..stored })
}

/// Deletes up to `limit` records that are past their retention, and says how many.
pub(crate) async fn sweep(cx: &Context<'_>, limit: usize) -> Result<usize, StoreError> {
    let delete = sql!(
        "DELETE FROM records WHERE key IN (
             SELECT key FROM records WHERE tenant_id IN (SELECT tenant_id FROM index_sizes) AND written_at <= ?1 LIMIT ?2) RETURNING 1",
    );
    Ok(cx.query(delete.bind(horizon(cx)).bind(limit as i64)).await?.len())
}
