//! Usage by key and day. It is counted in the key's account, by the call that takes from its budget, and
//! collected into the database now and then.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use serde_json::json;
use sitely_kv_adapters::gate::{Account, AccountEvent, DailyUsage, Usage};
use sitely_kv_adapters::{Platform, Row, StoreError};

use crate::base::sql;

/// How often scheduled work collects an active key's counts.
pub(crate) const COLLECTED_EVERY: Duration = Duration::from_secs(300);
/// Each is a call to the gate, of which a Worker may make 1,000.
const KEYS_AT_ONCE: usize = 200;
/// A Worker has six connections. Calls that queued for one would use up their time waiting.
const CALLS_AT_ONCE: usize = 6;
const RETENTION: Duration = Duration::from_secs(400 * 24 * 3600);

pub(crate) fn day(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d").to_string()
}

pub(crate) fn on_day(time: Timestamp, usage: Usage) -> DailyUsage {
    (usage != Usage::default()).then(|| (day(time), usage)).into_iter().collect()
}

/// Adds to the counts in a key's account.
pub(crate) async fn add(platform: &Platform, key_hash: &str, usage: DailyUsage) {
    let mut event = AccountEvent::default();
    (event.count, event.id) = (usage, Some(platform.runtime.random_id()));
    platform.ok_or_log(platform.gate.ask::<Account>(key_hash, &event).await);
}

/// Collects from keys that have not been collected since `since`: all, a tenant's, or a consumer's. Says whether
/// there may be more.
pub(crate) async fn collect(
    platform: &Platform,
    since: Timestamp,
    tenant: Option<&str>,
    consumer: Option<&str>,
) -> Result<bool, StoreError> {
    // `vouched_until` is when the gate forgets the key, after which it has no new counts.
    let find = sql!(
        "SELECT hash, collected_batch FROM api_keys WHERE collected_at < vouched_until AND collected_at <= ?1
         AND tenant_id = coalesce(?2, tenant_id) AND consumer_id = coalesce(?3, consumer_id) ORDER BY collected_at LIMIT ?4",
        since, tenant, consumer, KEYS_AT_ONCE as i64
    );
    let rows = platform.database.query(find).await?;
    settle(platform, &rows, false).await?;
    Ok(rows.len() == KEYS_AT_ONCE)
}

/// Moves keys' counts to the database. Each row has a key's `hash` and `collected_batch`. With `remove`, the gate
/// refuses them from now on.
///
/// An account keeps a batch until it is told that the database has it, and the database takes each batch
/// once. So whatever fails, and whoever else is collecting, nothing is lost or counted twice.
pub(crate) async fn settle(
    platform: &Platform,
    keys: &[Row],
    remove: bool,
) -> Result<(), StoreError> {
    let key = |row| Ok((Row::text(row, 0)?, row.integer(1)?));
    let mut keys = keys.iter().map(key).collect::<Result<Vec<_>, StoreError>>()?;
    // The first batch may be one that an earlier collection failed to store.
    for _ in 0..2 {
        if !keys.is_empty() {
            keys = store_batches(platform, keys, remove).await?;
        }
    }
    Ok(())
}

/// Returns the keys that have more.
async fn store_batches<'k>(
    platform: &Platform,
    keys: Vec<(&'k str, i64)>,
    remove: bool,
) -> Result<Vec<(&'k str, i64)>, StoreError> {
    let ask = async |(hash, stored)| {
        let mut event = AccountEvent::default();
        (event.batch_after, event.remove) = (Some(stored), remove);
        (hash, stored, platform.gate.ask::<Account>(hash, &event).await)
    };
    let (now, mut counts, mut notes, mut unfinished) =
        (platform.runtime.now(), Vec::new(), Vec::new(), Vec::new());
    for (hash, stored, decision) in
        stream::iter(keys).map(ask).buffered(CALLS_AT_ONCE).collect::<Vec<_>>().await
    {
        let decision = if remove { Some(decision?) } else { platform.ok_or_log(decision) };
        let Some(decision) = decision.flatten() else { continue };
        let number = decision.batch.as_ref().map_or(stored, |batch| batch.number);
        let days = decision.batch.into_iter().flat_map(|batch| batch.counts);
        counts.extend(days.map(|(day, usage)| json!([hash, day, usage, number])));
        notes.push(json!([hash, number, if decision.has_more { 0 } else { now.as_millisecond() }]));
        unfinished.extend(decision.has_more.then_some((hash, number)));
    }
    let upsert = sql!(
        "INSERT INTO usage (tenant_id, day, key_id, consumer_id, requests, cache_hits, live_fetches, errors)
         SELECT tenant_id, value ->> 1, api_keys.id, consumer_id, value ->> '$[2].requests', value ->> '$[2].cacheHits', value ->> '$[2].liveFetches', value ->> '$[2].errors'
         FROM json_each(?1) JOIN api_keys ON hash = value ->> 0 WHERE collected_batch < value ->> 3
         ON CONFLICT DO UPDATE SET requests = requests + excluded.requests, cache_hits = cache_hits + excluded.cache_hits,
             live_fetches = live_fetches + excluded.live_fetches, errors = errors + excluded.errors",
        json!(counts).to_string()
    );
    let note = sql!(
        "UPDATE api_keys SET collected_batch = max(collected_batch, value ->> 1), collected_at = max(collected_at, value ->> 2)
         FROM json_each(?1) WHERE hash = value ->> 0",
        json!(notes).to_string()
    );
    platform.database.batch(vec![upsert, note]).await.map(|()| unfinished)
}

/// Deletes up to `limit` rows that are past their retention, and says how many.
pub(crate) async fn sweep(platform: &Platform, limit: usize) -> Result<usize, StoreError> {
    let delete = sql!(
        "DELETE FROM usage WHERE rowid IN (SELECT rowid FROM usage WHERE tenant_id IN (SELECT id FROM tenants) AND day < ?1 LIMIT ?2) RETURNING 1",
    );
    let horizon = day(platform.runtime.now().checked_sub(RETENTION).unwrap_or_default());
    Ok(platform.database.query(delete.bind(horizon).bind(limit as i64)).await?.len())
}
