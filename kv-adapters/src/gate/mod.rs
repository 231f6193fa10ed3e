//! State that every isolate must agree on.
//!
//! Each rule is a [`Machine`]: a pure step from state, event and time to a new state and a decision,
//! written once. A backend only keeps named cells of state, and steps one cell at a time.

mod account;
mod budget;
mod capacity;
mod flight;
mod host;
mod lanes;
#[cfg(any(feature = "native", feature = "worker"))]
pub(crate) mod memory;
#[cfg(any(feature = "native", feature = "spin"))]
pub(crate) mod table;

use async_trait::async_trait;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::account::{Account, AccountDecision, AccountEvent, DailyUsage, Usage};
pub use self::budget::{Budget, Spend, Spent, VOUCHED_FOR};
pub use self::capacity::{Capacity, CapacityEvent};
pub use self::flight::{Flight, FlightEvent, FlightStatus};
pub use self::host::{Admission, HostEvent, HostGate, HostLimits, HostState, Outcome};
pub use self::lanes::{HostInspection, LanedEvent, LanedHost};
use crate::StoreError;

/// How long a lease lasts unless it is renewed, and so how long a dead caller holds others up.
pub const LEASE: std::time::Duration = std::time::Duration::from_secs(4);

/// Steps cells atomically.
#[async_trait(?Send)]
pub trait Gate {
    /// Applies an event to the named cell, and returns the decision. Both are JSON.
    async fn step(&self, kind: Kind, name: &str, event: &str) -> Result<String, StoreError>;

    /// Deletes up to `limit` idle cells, and says how many, unless the backend does that by itself.
    async fn sweep(&self, limit: usize) -> Result<Option<usize>, StoreError>;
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
        let event = serde_json::to_string(event).map_err(StoreError::gate)?;
        let decision = self.step(M::KIND, &format!("{:?}:{name}", M::KIND), &event).await?;
        serde_json::from_str(&decision).map_err(StoreError::gate)
    }
}

/// One rule. Its state and events are stored and sent as JSON, so they may only gain fields.
pub trait Machine: Default + Serialize + DeserializeOwned {
    /// Its name to a backend.
    const KIND: Kind;
    /// What can happen.
    type Event: Serialize + DeserializeOwned;
    /// What the caller is told.
    type Decision: Serialize + DeserializeOwned;

    /// Applies an event.
    fn step(&mut self, event: Self::Event, now: Timestamp) -> Self::Decision;

    /// When, with no further event, the state can be forgotten.
    fn expires_at(&self) -> Timestamp;

    /// Whether the last step must outlive a restart, in a machine that may otherwise lose its last few seconds.
    fn must_be_stored_now(&self) -> bool {
        false
    }
}

/// The machines there are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// [`HostGate`] and [`LanedHost`]. Must outlive a restart.
    Host,
    /// [`Budget`] and [`Account`]. May lose its last few seconds.
    Budget,
    /// [`Flight`]. May be lost, at the cost of one more fetch.
    Flight,
    /// [`Capacity`]. Belongs to one server or isolate.
    Capacity,
}

/// A machine's state, as backends keep it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Cell {
    pub(crate) state: String,
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    pub(crate) expires_at: Timestamp,
    #[serde(skip)]
    pub(crate) is_urgent: bool,
}

impl Kind {
    /// Returns the decision, and the new cell unless it is unchanged.
    #[cfg_attr(
        not(any(feature = "native", feature = "spin", feature = "worker")),
        expect(dead_code)
    )]
    pub(crate) fn step(
        self,
        cell: Option<&Cell>,
        event: &str,
        now: Timestamp,
    ) -> Result<(String, Option<Cell>), StoreError> {
        fn step<M: Machine>(
            cell: Option<&Cell>,
            event: &str,
            now: Timestamp,
        ) -> serde_json::Result<(String, Cell)> {
            let live = cell.filter(|cell| now < cell.expires_at);
            let mut machine: M =
                live.map(|cell| serde_json::from_str(&cell.state)).transpose()?.unwrap_or_default();
            let decision = serde_json::to_string(&machine.step(serde_json::from_str(event)?, now))?;
            Ok((
                decision,
                Cell {
                    state: serde_json::to_string(&machine)?,
                    expires_at: machine.expires_at(),
                    is_urgent: machine.must_be_stored_now(),
                },
            ))
        }
        let stepped = match self {
            Self::Host if event == "null" => step::<HostInspection>(cell, event, now),
            Self::Host => step::<LanedHost>(cell, event, now),
            Self::Budget => step::<Account>(cell, event, now),
            Self::Flight => step::<Flight>(cell, event, now),
            Self::Capacity => step::<Capacity>(cell, event, now),
        };
        let (decision, next) = stepped.map_err(StoreError::gate)?;
        Ok((decision, Some(next).filter(|next| cell.is_none_or(|cell| cell.state != next.state))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As a Durable Object stores it. Hosts' cells are in the service's upgrade test.
    const ACCOUNT_IN_FORMAT_1: &str = r#"{"expiresAt": 1800003600000, "state": "{\"debt\":10.0,\"counted_at\":\"2027-01-15T08:00:00Z\",\"vouched\":[\"key\",\"2027-01-15T09:00:00Z\"],\"removed_until\":\"1970-01-01T00:00:00Z\",\"uncollected\":{\"2027-01-15\":{\"requests\":10,\"cacheHits\":7,\"liveFetches\":3,\"errors\":0}},\"counted_until\":\"2027-02-19T08:00:00Z\"}"}"#;

    #[test]
    fn an_account_in_format_1_keeps_its_key_budget_and_counts() {
        let cell = serde_json::from_str(ACCOUNT_IN_FORMAT_1).unwrap();
        let event = r#"{"units": 1, "per_minute": 60, "collect": true}"#;
        let (decision, _) =
            Kind::Budget.step(Some(&cell), event, Timestamp::constant(1_800_000_000, 0)).unwrap();
        let AccountDecision { spent, collected } = serde_json::from_str(&decision).unwrap();
        assert_eq!(
            spent.map(|spent| (spent.key_id, spent.remaining)),
            Some(("key".to_owned(), 49))
        );
        assert_eq!(collected["2027-01-15"].cache_hits, 7);
    }
}
