//! The released faces of a host's gate, for callers that say nothing of their party or their URL.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::protocol::{Claim, HostCall, HostEvent, LanedEvent, Turn};
use super::shared::SharedHost;
use crate::gate::machine::{Kind, Machine};

/// A [`HostGate`]'s decision.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Admission {
    /// Go ahead.
    Granted,
    /// Ask again after this long.
    Wait(Duration),
    /// The caller's turn would come too late, in about this long.
    RateLimited(Duration),
    /// The breaker is open, for about this long.
    CircuitOpen(Duration),
}

/// The state of one host, for callers in no lane.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct HostGate(LanedHost);

impl Machine for HostGate {
    const KIND: Kind = Kind::Host;
    type Event = HostEvent;
    type Decision = Admission;

    fn step(&mut self, event: HostEvent, now: Timestamp) -> Admission {
        self.0.step(LanedEvent { event, lane: None }, now)
    }

    fn expires_at(&self) -> Timestamp {
        self.0.expires_at()
    }
}

/// The state of one host, with a breaker and a pace for each lane.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct LanedHost(SharedHost);

impl Machine for LanedHost {
    const KIND: Kind = Kind::Host;
    type Event = LanedEvent;
    type Decision = Admission;

    fn step(&mut self, event: LanedEvent, now: Timestamp) -> Admission {
        match self.0.step(HostCall { event, claim: Claim::default(), url_outcome: None }, now) {
            Turn::Granted | Turn::GiveWay | Turn::Opened(_) => Admission::Granted,
            Turn::Wait(wait) => Admission::Wait(wait),
            Turn::RateLimited(wait) => Admission::RateLimited(wait),
            Turn::CircuitOpen(wait) | Turn::UrlBackedOff(wait) => Admission::CircuitOpen(wait),
        }
    }

    fn expires_at(&self) -> Timestamp {
        self.0.expires_at()
    }
}
