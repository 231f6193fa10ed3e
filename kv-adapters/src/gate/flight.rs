//! One piece of work that many callers want: the first does it, and the rest are handed its result.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Kind, LEASE, Machine};
use crate::{after, elapsed};

/// How long a result is kept for those who waited for it.
pub(crate) const RESULT_KEPT: Duration = Duration::from_secs(10);

/// Who is doing the work under one key.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Flight {
    leader: Option<Leader>,
    landed: Option<Landed>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Leader {
    caller: String,
    lease: Timestamp,
    awaited: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Landed {
    caller: String,
    result: String,
    until: Timestamp,
}

/// What a caller tells a [`Flight`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the variants describe their fields")]
pub enum FlightEvent {
    /// Wants the result. `awaiting` is the leader that it was last told to wait for.
    Join { caller: String, awaiting: Option<String> },
    /// The leader is still at work.
    Renew { caller: String },
    /// The leader has finished. A result can be large, so it is sent only once it is asked for.
    Land { caller: String, result: Option<String> },
}

/// A [`Flight`]'s decision.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum FlightStatus {
    /// Do the work, and renew the lease meanwhile.
    Lead,
    /// This leader is doing it. Join again soon.
    Await(String),
    /// The awaited leader's result.
    Landed(String),
    /// Others are waiting: land again, with the result.
    ResultWanted,
    /// Nothing more to do.
    Done,
}

impl Machine for Flight {
    const KIND: Kind = Kind::Flight;
    type Event = FlightEvent;
    type Decision = FlightStatus;

    fn step(&mut self, event: FlightEvent, now: Timestamp) -> FlightStatus {
        self.landed.take_if(|landed| landed.until <= now);
        match (event, &mut self.leader) {
            (FlightEvent::Join { awaiting, .. }, _)
                if let Some(landed) = &self.landed
                    && awaiting.as_ref() == Some(&landed.caller) =>
            {
                FlightStatus::Landed(landed.result.clone())
            }
            // The answer to its first call was lost.
            (FlightEvent::Join { caller, .. }, Some(leader)) if leader.caller == caller => {
                leader.lease = after(now, LEASE);
                FlightStatus::Lead
            }
            (FlightEvent::Join { .. }, Some(leader)) if now < leader.lease => {
                leader.awaited = true;
                FlightStatus::Await(leader.caller.clone())
            }
            (FlightEvent::Join { caller, awaiting }, leader) => {
                // Whoever takes over has company, which may not ask again before the work is done.
                *leader =
                    Some(Leader { caller, lease: after(now, LEASE), awaited: awaiting.is_some() });
                FlightStatus::Lead
            }
            (FlightEvent::Renew { caller }, Some(leader)) if leader.caller == caller => {
                leader.lease = after(now, LEASE);
                FlightStatus::Lead
            }
            (FlightEvent::Land { caller, result }, Some(leader)) if leader.caller == caller => {
                if leader.awaited && result.is_none() {
                    return FlightStatus::ResultWanted;
                }
                self.leader = None;
                self.landed = result
                    .map(|result| Landed { caller, result, until: after(now, RESULT_KEPT) })
                    .or(self.landed.take());
                FlightStatus::Done
            }
            // Its lease ran out, and another has taken over.
            (FlightEvent::Renew { .. } | FlightEvent::Land { .. }, _) => FlightStatus::Done,
        }
    }

    fn expires_at(&self) -> Timestamp {
        let lease = self.leader.as_ref().map(|leader| after(leader.lease, RESULT_KEPT));
        lease.max(self.landed.as_ref().map(|landed| landed.until)).unwrap_or_default()
    }
}

/// A [`Flight`] that also tells a caller what it may have missed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[doc(hidden)]
pub struct WatchedFlight {
    #[serde(flatten)]
    flight: Flight,
    /// When a leader last finished, or was replaced.
    ended_at: Timestamp,
    waiters: u32,
    #[serde(skip)]
    is_unchanged: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub enum FlightCall {
    /// A caller's first call.
    Arrive { caller: String },
    /// Wants any result but the one that it has `seen`, or else to lead.
    Poll { caller: String, seen: Option<String> },
    /// A leader's renewal or landing.
    Report(FlightEvent),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub struct FlightReport {
    pub status: FlightStatus,
    /// Names the result that the flight holds.
    pub latest: Option<String>,
    /// Whether another leader ended a moment ago, and so may have stored what this caller wants.
    pub follows_another: bool,
    /// Roughly how many are waiting.
    pub waiters: u32,
}

impl Machine for WatchedFlight {
    const KIND: Kind = Kind::Flight;
    const TAG: Option<&str> = Some("watched");
    type Event = FlightCall;
    type Decision = FlightReport;

    fn step(&mut self, call: FlightCall, now: Timestamp) -> FlightReport {
        let latest = |flight: &Flight| flight.landed.as_ref().map(|landed| landed.caller.clone());
        let leader =
            |flight: &Flight| flight.leader.as_ref().map(|own| (own.caller.clone(), own.awaited));
        let (before, is_poll) = (leader(&self.flight), matches!(call, FlightCall::Poll { .. }));
        let event = match call {
            FlightCall::Arrive { caller } => {
                self.waiters = if before.is_some() { self.waiters.saturating_add(1) } else { 0 };
                FlightEvent::Join { caller, awaiting: None }
            }
            FlightCall::Poll { caller, seen } => {
                let unseen = latest(&self.flight).filter(|latest| Some(latest) != seen.as_ref());
                FlightEvent::Join { caller, awaiting: Some(unseen.unwrap_or_default()) }
            }
            FlightCall::Report(event) => event,
        };
        let status = self.flight.step(event, now);
        let after = leader(&self.flight);
        self.is_unchanged = is_poll && before == after && status != FlightStatus::Lead;
        if before.is_some_and(|(before, _)| after.is_none_or(|(after, _)| before != after)) {
            self.ended_at = now;
        }
        let follows_another = elapsed(self.ended_at, now) < RESULT_KEPT;
        FlightReport {
            status,
            latest: latest(&self.flight),
            follows_another,
            waiters: self.waiters,
        }
    }

    fn expires_at(&self) -> Timestamp {
        self.flight.expires_at().max(after(self.ended_at, RESULT_KEPT))
    }

    fn may_have_changed(&self) -> bool {
        !self.is_unchanged
    }
}
