//! What every rule of the gate has in common.

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// One rule. Its state and events are stored and sent as JSON, so they may only gain fields.
pub trait Machine: Default + Serialize + DeserializeOwned {
    /// Its name to a backend.
    const KIND: Kind;
    /// Tells it from the other machines of its kind. It is sent with each event.
    #[doc(hidden)]
    const TAG: Option<&'static str> = None;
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

    /// False if the last step is known to have changed nothing, which saves writing the state out.
    #[doc(hidden)]
    fn may_have_changed(&self) -> bool {
        true
    }
}

/// The machines there are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// [`HostGate`](super::HostGate) and [`LanedHost`](super::LanedHost). Its failures and pauses must outlive a restart.
    Host,
    /// [`Budget`](super::Budget) and [`Account`](super::Account). May lose its last few seconds.
    Budget,
    /// [`Flight`](super::Flight). May be lost, at the cost of one more fetch.
    Flight,
    /// [`Capacity`](super::Capacity). Belongs to one server or isolate.
    Capacity,
}
