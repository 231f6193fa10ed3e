//! One target host's gate: its rate, its slots, its queue and its breakers.
//!
//! A lane is a class of callers, such as one tenant's. Every request passes its lane and the whole host.

mod breaker;
mod lane;
mod protocol;
mod queue;
mod released;
mod shared;
mod urls;

pub use self::protocol::{
    Claim, HostCall, HostEvent, HostLimits, HostState, LanedEvent, Outcome, Turn, UrlOutcome,
};
pub use self::released::{Admission, HostGate, LanedHost};
pub use self::shared::{HostInspection, HostReset, SharedHost};
