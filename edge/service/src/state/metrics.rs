//! Counts of what the deployment does. Each isolate gathers its own, and adds them to the gate's now and then.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::future::try_join_all;
use jiff::Timestamp;
use sitely_kv_adapters::gate::{Counters, CountersEvent, CountersReport};
use sitely_kv_adapters::{Platform, StoreError, elapsed};

const SENT_EVERY: Duration = Duration::from_secs(60);

pub(crate) const CACHE_HITS: &str = "cache_hits";
pub(crate) const LIVE_FETCHES: &str = "live_fetches";
/// The sum of the fetches' times.
pub(crate) const FETCH_MS: &str = "fetch_ms";
/// Followed by an outcome.
pub(crate) const REQUESTS: &str = "requests ";
/// The upper bounds of the fetch times' buckets, in milliseconds. The last has none.
pub(crate) const FETCH_BUCKETS: [u64; 9] = [50, 100, 250, 500, 1000, 2500, 5000, 15_000, u64::MAX];

pub(crate) fn fetch_bucket(bound: u64) -> String {
    format!("fetches {bound}")
}

#[derive(Default)]
pub(crate) struct Metrics(Mutex<Unsent>);

#[derive(Default)]
struct Unsent {
    counts: BTreeMap<String, u64>,
    last_sent: Timestamp,
}

impl Metrics {
    pub(crate) fn add(&self, series: impl Into<String>, count: u64) {
        if count > 0 {
            *self.unsent().counts.entry(series.into()).or_default() += count;
        }
    }

    pub(crate) fn add_fetch(&self, took: Duration) {
        let millis = took.as_millis() as u64;
        self.add(FETCH_MS, millis);
        FETCH_BUCKETS
            .iter()
            .find(|bound| millis <= **bound)
            .inspect(|bound| self.add(fetch_bucket(**bound), 1));
    }

    pub(crate) fn are_due(&self, platform: &Platform) -> bool {
        platform.runtime.is_short_lived()
            || elapsed(self.unsent().last_sent, platform.runtime.now()) >= SENT_EVERY
    }

    /// Counts that the gate fails to take are lost.
    pub(crate) fn send(&self, platform: &Platform) -> impl Future<Output = ()> + use<> {
        let last_sent = platform.runtime.now();
        let counts =
            std::mem::replace(&mut *self.unsent(), Unsent { counts: BTreeMap::new(), last_sent })
                .counts;
        let platform = platform.clone();
        async move {
            if !counts.is_empty() {
                let cell = Counters::CELLS
                    [usize::from(platform.runtime.random()[0]) % Counters::CELLS.len()];
                platform.ok_or_log(
                    platform.gate.ask::<Counters>(cell, &CountersEvent::Add(counts)).await,
                );
            }
        }
    }

    /// All that every isolate has sent, this one's included.
    pub(crate) async fn totals(&self, platform: &Platform) -> Result<CountersReport, StoreError> {
        self.send(platform).await;
        let (read, mut totals) = (CountersEvent::Add(BTreeMap::new()), CountersReport::default());
        for report in
            try_join_all(Counters::CELLS.map(|cell| platform.gate.ask::<Counters>(cell, &read)))
                .await?
        {
            totals.open_hosts += report.open_hosts;
            for (series, count) in report.values {
                *totals.values.entry(series).or_default() += count;
            }
        }
        Ok(totals)
    }

    fn unsent(&self) -> MutexGuard<'_, Unsent> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
