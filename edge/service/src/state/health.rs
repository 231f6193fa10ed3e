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
/// More than the gaps that a full database still has.
const FILLER_BYTES: usize = 64 << 10;

/// Each store, and why it failed if it did.
pub(crate) async fn probe(platform: &Platform) -> Vec<(StoreName, Result<(), String>)> {
    let Platform { hot_cache, database, gate, runtime, .. } = platform;
    let write = vec![
        sql!("INSERT INTO probes VALUES (?1)", "0".repeat(FILLER_BYTES)),
        sql!("DELETE FROM probes"),
    ];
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

/// When the stores were last probed, and those that failed.
#[derive(Default)]
pub(crate) struct LastProbe(Mutex<(Timestamp, Vec<StoreName>)>);

impl LastProbe {
    pub(crate) async fn failing(&self, platform: &Platform) -> Vec<StoreName> {
        {
            let (mut last, now) = (self.last(), platform.runtime.now());
            if elapsed(last.0, now) < KNOWN_FOR {
                return last.1.clone();
            }
            last.0 = now;
        }
        let mut failing = Vec::new();
        for (store, outcome) in probe(platform).await {
            if let Err(cause) = outcome {
                let line = serde_json::json!({"level": "warn", "requestId": *platform.request_id, "store": store, "message": cause});
                platform.runtime.log(&line.to_string());
                failing.push(store);
            }
        }
        self.last().1.clone_from(&failing);
        failing
    }

    fn last(&self) -> MutexGuard<'_, (Timestamp, Vec<StoreName>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
