//! Whether each store works, found by using it.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::future::join_all;
use futures_util::{FutureExt, TryFutureExt};
use jiff::Timestamp;
use sitely_api::StoreName;
use sitely_kv_adapters::gate::{Counters, CountersEvent};
use sitely_kv_adapters::{Platform, StoreError, elapsed};

use crate::base::sql;

const PROBE_TIME: Duration = Duration::from_secs(2);
/// Anyone may ask, so an isolate probes this often at most.
const KNOWN_FOR: Duration = Duration::from_secs(1);
/// Where written rows are billed, a database that had free space is taken to have it for this long.
const FREE_SPACE_KNOWN_FOR: Duration = Duration::from_secs(60);
/// More than the gaps that a full database still has.
const FILLER_BYTES: usize = 64 << 10;

/// Each store, and why it failed if it did.
pub(crate) async fn probe(platform: &Platform) -> Vec<(StoreName, Result<(), String>)> {
    probe_stores(platform, true).await
}

async fn probe_stores(
    platform: &Platform,
    checks_space: bool,
) -> Vec<(StoreName, Result<(), String>)> {
    let Platform { hot_cache, database, gate, runtime, .. } = platform;
    let fill = || sql!("INSERT INTO probes VALUES (?1)", "0".repeat(FILLER_BYTES));
    // Even with no row to delete, this fails on a database that is locked or read-only.
    let write = checks_space.then(fill).into_iter().chain([sql!("DELETE FROM probes")]).collect();
    let count_probe = CountersEvent::Add([("probes".to_owned(), 1)].into());
    let probes = [
        (StoreName::HotCache, hot_cache.get("probe").map_ok(drop).boxed_local()),
        (
            StoreName::DatabaseReads,
            database.query(sql!("SELECT number FROM revision")).map_ok(drop).boxed_local(),
        ),
        (StoreName::DatabaseWrites, database.batch(write)),
        (
            StoreName::Gate,
            gate.ask::<Counters>(Counters::CELLS[0], &count_probe).map_ok(drop).boxed_local(),
        ),
    ];
    let in_time = async |(store, probe)| {
        let outcome: Option<Result<(), StoreError>> = runtime.within(PROBE_TIME, probe).await;
        let late = || Err(format!("it did not answer within {} s", PROBE_TIME.as_secs()));
        (store, outcome.map_or_else(late, |outcome| outcome.map_err(|error| error.to_string())))
    };
    join_all(probes.map(in_time)).await
}

#[derive(Default)]
pub(crate) struct LastProbe(Mutex<Findings>);

#[derive(Default)]
struct Findings {
    probed_at: Timestamp,
    space_checked_at: Timestamp,
    failing: Vec<StoreName>,
}

impl LastProbe {
    pub(crate) async fn failing(&self, platform: &Platform) -> Vec<StoreName> {
        let now = platform.runtime.now();
        let checks_space = {
            let mut last = self.last();
            if elapsed(last.probed_at, now) < KNOWN_FOR {
                return last.failing.clone();
            }
            last.probed_at = now;
            !platform.hot_cache.has_costly_writes()
                || !last.failing.is_empty()
                || elapsed(last.space_checked_at, now) >= FREE_SPACE_KNOWN_FOR
        };
        let mut failing = Vec::new();
        for (store, outcome) in probe_stores(platform, checks_space).await {
            if let Err(cause) = outcome {
                let line = serde_json::json!({"level": "warn", "requestId": *platform.request_id, "store": store, "message": cause});
                platform.runtime.log(&line.to_string());
                failing.push(store);
            }
        }
        let mut last = self.last();
        last.failing.clone_from(&failing);
        if checks_space {
            last.space_checked_at = now;
        }
        failing
    }

    fn last(&self) -> MutexGuard<'_, Findings> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
