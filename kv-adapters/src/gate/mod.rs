//! State that every isolate must agree on.
//!
//! Each rule is a [`Machine`]: a pure step from state, event and time to a new state and a decision,
//! written once. A backend only keeps named cells of state, and steps one cell at a time.
//!
//! A call whose answer is lost is made again, so an event must do no harm when it comes twice.

mod account;
mod budget;
mod capacity;
mod cell;
mod counters;
mod flight;
mod host;
mod machine;
#[cfg(any(feature = "native", feature = "worker"))]
pub(crate) mod memory;
mod party;
mod pool;
mod sql;
mod table;

use async_trait::async_trait;

pub use self::account::{Account, AccountDecision, AccountEvent, DailyUsage, Usage, UsageBatch};
pub use self::budget::{Budget, KEY_VALIDITY, Spend, Spent, VOUCHED_FOR};
pub use self::capacity::{Capacity, CapacityEvent};
pub(crate) use self::cell::Cell;
pub use self::counters::{Counters, CountersEvent, CountersReport};
#[cfg(feature = "worker")]
pub(crate) use self::flight::RESULT_KEPT;
pub use self::flight::{
    Flight, FlightCall, FlightEvent, FlightReport, FlightStatus, WatchedFlight,
};
pub use self::host::{
    Admission, Claim, HostCall, HostEvent, HostGate, HostInspection, HostLimits, HostReset,
    HostState, LanedEvent, LanedHost, Outcome, SharedHost, Turn, UrlOutcome,
};
pub use self::machine::{Kind, Machine};
pub use self::party::Party;
pub use self::pool::{Pool, PoolEvent};
pub use self::sql::SqlGate;
use crate::StoreError;
pub use crate::runtime::LEASE;

/// Steps cells atomically.
#[async_trait(?Send)]
pub trait Gate {
    /// Applies an event to the named cell, and returns the decision. Both are JSON.
    async fn step(&self, kind: Kind, name: &str, event: &str) -> Result<String, StoreError>;

    /// Deletes up to `limit` idle cells, and says how many, unless the backend does that by itself.
    async fn sweep(&self, limit: usize) -> Result<Option<usize>, StoreError>;

    /// Whether a step may have to be tried many times while others contend for its cell.
    #[doc(hidden)]
    fn is_optimistic(&self) -> bool {
        false
    }
}

impl dyn Gate + '_ {
    /// Applies an event to the machine of this name.
    ///
    /// # Errors
    /// The backend fails.
    pub async fn ask<M: Machine>(
        &self,
        name: &str,
        event: &M::Event,
    ) -> Result<M::Decision, StoreError> {
        let event = match M::TAG {
            Some(tag) => serde_json::to_string(&(tag, event)),
            None => serde_json::to_string(event),
        };
        let event = event.map_err(StoreError::gate)?;
        let decision = self.step(M::KIND, &format!("{:?}:{name}", M::KIND), &event).await?;
        serde_json::from_str(&decision).map_err(StoreError::gate)
    }
}
