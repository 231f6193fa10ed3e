//! Usage by key and day. It is counted in the key's account, by the call that takes from its budget, and
//! collected into the database now and then.

use std::time::Duration;

use futures_util::future::join_all;
use jiff::Timestamp;
use serde_json::json;
use sitely_kv_adapters::gate::{Account, AccountEvent, DailyUsage, Usage};
use sitely_kv_adapters::{Platform, Row, Statement, StoreError};

use crate::base::sql;

/// How often scheduled work collects an active key's counts.
pub(crate) const COLLECTED_EVERY: Duration = Duration::from_secs(300);
/// Each is a call to the gate, of which a Worker may make 1,000.
const KEYS_AT_ONCE: usize = 200;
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
    event.count = usage;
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
        "SELECT hash FROM api_keys WHERE collected_at < vouched_until AND collected_at <= ?1
         AND tenant_id = coalesce(?2, tenant_id) AND consumer_id = coalesce(?3, consumer_id) ORDER BY collected_at LIMIT ?4",
        since, tenant, consumer, KEYS_AT_ONCE as i64
    );
    let rows = platform.database.query(find).await?;
    let hashes = rows.iter().map(|row: &Row| row.text(0)).collect::<Result<Vec<_>, _>>()?;
    if !hashes.is_empty() {
        settle(platform, &hashes, false, None).await?;
    }
    Ok(hashes.len() == KEYS_AT_ONCE)
}

/// Moves these keys' counts to the database, in one batch with `then`. With `remove`, the gate refuses them from now on.
pub(crate) async fn settle(
    platform: &Platform,
    hashes: &[&str],
    remove: bool,
    then: Option<Statement>,
) -> Result<(), StoreError> {
    let (mut event, now) = (AccountEvent::default(), platform.runtime.now());
    (event.collect, event.remove) = (true, remove);
    let decisions =
        join_all(hashes.iter().map(|hash| platform.gate.ask::<Account>(hash, &event))).await;
    let mut collected = Vec::new();
    for (hash, decision) in hashes.iter().zip(decisions) {
        let decision = if remove { Some(decision?) } else { platform.ok_or_log(decision) };
        collected.extend(decision.flatten().map(|decision| (*hash, decision.collected)));
    }
    let rows = collected
        .iter()
        .flat_map(|(hash, days)| days.iter().map(move |(day, usage)| json!([hash, day, usage])));
    let upsert = sql!(
        "INSERT INTO usage (tenant_id, day, key_id, consumer_id, requests, cache_hits, live_fetches, errors)
         SELECT tenant_id, value ->> 1, api_keys.id, consumer_id, value ->> '$[2].requests', value ->> '$[2].cacheHits', value ->> '$[2].liveFetches', value ->> '$[2].errors'
         FROM json_each(?1) JOIN api_keys ON hash = value ->> 0 WHERE true
         ON CONFLICT DO UPDATE SET requests = requests + excluded.requests, cache_hits = cache_hits + excluded.cache_hits,
             live_fetches = live_fetches + excluded.live_fetches, errors = errors + excluded.errors", rows.collect::<serde_json::Value>().to_string()
    );
    let note = sql!(
        "UPDATE api_keys SET collected_at = ?2 WHERE hash IN (SELECT value FROM json_each(?1))",
        json!(collected.iter().map(|(hash, _)| hash).collect::<Vec<_>>()).to_string(),
        now
    );
    let written = platform.database.batch([upsert, note].into_iter().chain(then).collect()).await;
    if written.is_err() {
        join_all(collected.into_iter().map(|(hash, days)| add(platform, hash, days))).await;
    }
    written
}

/// Deletes up to `limit` rows that are past their retention, and says how many.
pub(crate) async fn sweep(platform: &Platform, limit: usize) -> Result<usize, StoreError> {
    let delete = sql!(
        "DELETE FROM usage WHERE rowid IN (SELECT rowid FROM usage WHERE tenant_id IN (SELECT id FROM tenants) AND day < ?1 LIMIT ?2) RETURNING 1",
    );
    let horizon = day(platform.runtime.now().checked_sub(RETENTION).unwrap_or_default());
    Ok(platform.database.query(delete.bind(horizon).bind(limit as i64)).await?.len())
}
