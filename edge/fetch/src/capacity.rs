//! Capacity within one server or isolate: a place among the fetches in flight, and memory for large bodies.
//!
//! A reader keeps a page's text until it ends, so only a few fetches may grow large at once. The rest
//! wait, and their bytes wait on the network.

use std::cell::Cell;
use std::time::Duration;

use sitely_kv_adapters::gate::{Capacity, CapacityEvent, LEASE};
use sitely_kv_adapters::{Platform, after};

use crate::{Failure, FailureKind, FetchSettings};

/// The [`Capacity`] that every fetch needs.
const IN_FLIGHT: &str = "fetches";
/// A name, a size, and the percentage of the fetches in flight that may go past it. They are taken in
/// this order, so no two bodies can wait for each other.
const TIERS: [(&str, usize, usize); 3] =
    [("large", 256 << 10, 24), ("larger", 1 << 20, 8), ("largest", 4 << 20, 2)];
const POLL: Duration = Duration::from_millis(25);

/// One fetch's share. Its leases expire by themselves if it dies.
pub(crate) struct FetchCapacity {
    platform: Platform,
    pub(crate) caller: String,
    max_in_flight: usize,
    timeout: Duration,
    tiers_held: Cell<usize>,
}

impl FetchCapacity {
    pub(crate) fn new(platform: &Platform, settings: &FetchSettings) -> Self {
        Self {
            platform: platform.clone(),
            caller: platform.runtime.random_id(),
            max_in_flight: settings.max_in_flight,
            timeout: settings.timeout,
            tiers_held: Cell::new(0),
        }
    }

    /// Whether there was a place among the fetches in flight. `None` if the gate is down.
    pub(crate) async fn enter(&self) -> Option<bool> {
        self.take(IN_FLIGHT, self.max_in_flight).await
    }

    /// Waits until a body of `bytes` may grow. It gives up before the fetch would time out, which counts against the host.
    pub(crate) async fn grow_past(&self, bytes: usize) -> Result<(), Failure> {
        let runtime = &self.platform.runtime;
        for &(name, size, percent) in
            TIERS.iter().skip(self.tiers_held.get()).filter(|tier| bytes > tier.1)
        {
            let limit = (self.max_in_flight * percent).div_ceil(100);
            let give_up_at = after(runtime.now(), self.timeout / 2);
            while self.take(name, limit).await == Some(false) {
                if runtime.now() >= give_up_at {
                    let message = format_args!(
                        "the service is at its limit of {limit} pages over {size} bytes at once (SERVER_MAX_INFLIGHT_EXTRACTIONS)"
                    );
                    return Err(Failure::new(FailureKind::Overloaded, message)
                        .retry_after(Duration::from_secs(1)));
                }
                runtime.sleep(POLL).await;
            }
            self.tiers_held.update(|held| held + 1);
        }
        Ok(())
    }

    pub(crate) async fn leave(&self) {
        let tiers = TIERS.iter().take(self.tiers_held.take()).map(|tier| tier.0);
        for name in tiers.chain([IN_FLIGHT]) {
            self.tell(name, &CapacityEvent::Return { caller: self.caller.clone() }).await;
        }
    }

    async fn take(&self, name: &str, limit: usize) -> Option<bool> {
        let (caller, duration) = (self.caller.clone(), self.timeout + LEASE);
        self.tell(name, &CapacityEvent::Take { caller, limit, duration }).await
    }

    async fn tell(&self, name: &str, event: &CapacityEvent) -> Option<bool> {
        self.platform.ok_or_log(self.platform.gate.ask::<Capacity>(name, event).await)
    }
}
