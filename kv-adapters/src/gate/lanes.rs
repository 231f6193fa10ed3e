//! A host's gate with its lanes. A lane is a class of callers that may be strangers: they use the
//! host's bucket and slots, but their failures, and the pauses that they earn, hold up only themselves.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Admission, HostEvent, HostGate, HostLimits, HostState, Kind, Machine};

/// A [`HostGate`], and one more for each lane. With no lanes, its state and events are a [`HostGate`]'s.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct LanedHost {
    #[serde(flatten)]
    shared: HostGate,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    lanes: BTreeMap<String, HostGate>,
}

/// What a caller tells a [`LanedHost`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LanedEvent {
    /// What happened. Its limits are the whole host's.
    #[serde(flatten)]
    pub event: HostEvent,
    /// The caller's lane, and the limits within it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lane: Option<(String, HostLimits)>,
}

impl Machine for LanedHost {
    const KIND: Kind = Kind::Host;
    type Event = LanedEvent;
    type Decision = Admission;

    fn step(&mut self, LanedEvent { event, lane }: LanedEvent, now: Timestamp) -> Admission {
        self.lanes.retain(|_, lane| now < lane.expires_at());
        let Some((name, lane_limits)) = lane else { return self.shared.step(event, now) };
        let (mut for_lane, mut for_host) = (event.clone(), event);
        if let HostEvent::Acquire { limits, .. } = &mut for_lane {
            *limits = lane_limits;
        }
        if let HostEvent::Release { outcome, .. } = &mut for_host {
            *outcome = None;
        }
        let mut lane = self.lanes.get(&name).cloned().unwrap_or_default();
        let admission = lane.step(for_lane, now);
        if admission == Admission::Granted {
            match self.shared.step_past_breaker(for_host, now) {
                Admission::Granted => {}
                // The lane keeps its token until the host has one too.
                held_up => return held_up,
            }
        }
        self.lanes.insert(name, lane);
        admission
    }

    fn expires_at(&self) -> Timestamp {
        self.lanes.values().map(Machine::expires_at).fold(self.shared.expires_at(), Timestamp::max)
    }
}

/// Looks at a [`LanedHost`], and changes nothing.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct HostInspection(LanedHost);

impl Machine for HostInspection {
    const KIND: Kind = Kind::Host;
    type Event = ();
    /// The host's state, and each lane's.
    type Decision = (HostState, BTreeMap<String, HostState>);

    fn step(&mut self, (): (), now: Timestamp) -> Self::Decision {
        (
            self.0.shared.state(now),
            self.0.lanes.iter().map(|(name, lane)| (name.clone(), lane.state(now))).collect(),
        )
    }

    fn expires_at(&self) -> Timestamp {
        self.0.expires_at()
    }
}
