//! Capacity within one server or isolate: a place among the fetches in flight, and memory for large bodies.
//!
//! A reader keeps a page's text until it ends, so only a few fetches may grow large at once. The rest
//! wait, and their bytes wait on the network.

use std::cell::Cell;
use std::time::Duration;

use sitely_kv_adapters::gate::{Party, Pool, PoolEvent};
use sitely_kv_adapters::{Platform, elapsed};

use crate::{Failure, FetchSettings};

/// A size, and the percentage of the fetches in flight that may go past it. They are taken in this order, so no
/// two bodies can wait for each other.
const TIERS: [(usize, usize); 4] = [(0, 100), (256 << 10, 24), (1 << 20, 8), (4 << 20, 2)];
const POLL: (Duration, Duration) = (Duration::from_millis(25), Duration::from_millis(200));
/// A large body that gains less than this between two renewals has stalled.
const MIN_PROGRESS_BYTES: usize = 32 << 10;

/// One fetch's share. Its lease expires by itself if it dies.
pub(crate) struct FetchCapacity {
    platform: Platform,
    pub(crate) caller: String,
    party: Party,
    max_in_flight: usize,
    timeout: Duration,
    /// The highest tier that it holds.
    tier: Cell<Option<usize>>,
    /// What its body must have reached by the next renewal, unless it has been waiting here.
    expected_bytes: Cell<Option<usize>>,
    bytes: Cell<usize>,
}

impl FetchCapacity {
    pub(crate) fn new(platform: &Platform, settings: &FetchSettings, party: Party) -> Self {
        Self {
            platform: platform.clone(),
            caller: platform.runtime.random_id(),
            party,
            max_in_flight: settings.max_in_flight,
            timeout: settings.timeout,
            tier: Cell::new(None),
            expected_bytes: Cell::new(Some(MIN_PROGRESS_BYTES)),
            bytes: Cell::new(0),
        }
    }

    /// Waits for a place among the fetches in flight.
    pub(crate) async fn enter(&self, max_wait: Duration) -> Result<(), Failure> {
        self.wait_for(0, max_wait).await
    }

    /// Waits until a body of `bytes` may grow, for half of the fetch's time at most.
    pub(crate) async fn grow_past(&self, bytes: usize) -> Result<(), Failure> {
        self.bytes.set(bytes);
        while let tier = self.tier.get().map_or(0, |held| held + 1)
            && TIERS.get(tier).is_some_and(|(size, _)| bytes > *size)
        {
            self.wait_for(tier, self.timeout / 2).await?;
        }
        Ok(())
    }

    /// Fails if the fetch has to give way to another.
    pub(crate) async fn renew(&self) -> Result<(), Failure> {
        let (Some(tier), bytes) = (self.tier.get(), self.bytes.get()) else { return Ok(()) };
        let expected = self.expected_bytes.replace(Some(bytes + MIN_PROGRESS_BYTES));
        let is_stalled = tier > 0 && expected.is_some_and(|expected| bytes < expected);
        let (caller, party) = (self.caller.clone(), self.party.clone());
        match self.tell(&PoolEvent::Renew { caller, party, tier, is_stalled }).await {
            Some(false) => Err(Failure::overloaded(format_args!(
                "the service is full (SERVER_MAX_INFLIGHT_EXTRACTIONS), and this fetch gave way because {}",
                if is_stalled {
                    "its body had stalled"
                } else {
                    "its caller had more than its share"
                }
            ))),
            _ => Ok(()),
        }
    }

    pub(crate) async fn leave(&self) {
        if self.tier.take().is_some() {
            self.tell(&PoolEvent::Return { caller: self.caller.clone() }).await;
        }
    }

    async fn wait_for(&self, tier: usize, max_wait: Duration) -> Result<(), Failure> {
        let (runtime, (size, percent)) = (&self.platform.runtime, TIERS[tier]);
        let (limit, started) = ((self.max_in_flight * percent).div_ceil(100), runtime.now());
        let (caller, party) = (self.caller.clone(), self.party.clone());
        let take = PoolEvent::Take { caller, party, tier, limit };
        while !self.tell(&take).await.ok_or_else(Failure::gate_unavailable)? {
            let waited = elapsed(started, runtime.now());
            if waited >= max_wait {
                let what = if tier == 0 {
                    "extractions".into()
                } else {
                    format!("pages over {size} bytes")
                };
                return Err(Failure::overloaded(format_args!(
                    "the service is at its limit of {limit} {what} at once, or this caller at its share of that (SERVER_MAX_INFLIGHT_EXTRACTIONS)"
                )));
            }
            self.expected_bytes.set(None);
            runtime.sleep((waited / 8).clamp(POLL.0, POLL.1)).await;
        }
        self.tier.set(Some(tier));
        Ok(())
    }

    async fn tell(&self, event: &PoolEvent) -> Option<bool> {
        self.platform.ok_or_log(self.platform.gate.ask::<Pool>("pool", event).await)
    }
}
