//! What a host's gate is told, and what it answers. During a deploy, a new Worker may call an old
//! Durable Object and the other way round, so the JSON only gains keys.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::gate::party::Party;

/// How hard a host may be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostLimits {
    /// The time between two requests, or `None` for a request that takes no token.
    pub interval: Option<Duration>,
    /// Requests under way at once.
    pub max_concurrent: usize,
}

/// What a caller tells a host's gate. `caller` is a random id for one request to the host.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the variants describe their fields")]
pub enum HostEvent {
    /// Asks to send a request, and can wait for `patience` at most. `queued` says that it has been told to wait before.
    Acquire { caller: String, limits: HostLimits, patience: Duration, queued: bool },
    /// The request is still under way.
    Renew { caller: String },
    /// The request is over. It has no outcome if it was never sent.
    Release { caller: String, outcome: Option<Outcome> },
}

/// How a request went, as far as the host's health goes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// Whether it was throttled, blocked or failed in passing.
    pub failed: bool,
    /// How long the host wants to be left alone. This also halves the rate.
    pub pause: Option<Duration>,
}

/// A [`HostEvent`] in a lane.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LanedEvent {
    /// What happened. Its limits are the whole host's.
    #[serde(flatten)]
    pub event: HostEvent,
    /// The caller's lane, and the limits within it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lane: Option<(String, HostLimits)>,
}

/// A [`LanedEvent`], with what the gate needs to be fair.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub struct HostCall {
    #[serde(flatten)]
    pub event: LanedEvent,
    #[serde(default)]
    pub claim: Claim,
    /// With a release, how the URL fared.
    #[serde(default)]
    pub url_outcome: Option<UrlOutcome>,
}

/// What a request to a host is, and whose.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[doc(hidden)]
pub struct Claim {
    pub party: Party,
    /// A digest of the URL.
    pub url: Option<String>,
    /// Whether it is for one of the operator's packages. Any other caller may be a stranger.
    pub is_trusted: bool,
    /// Whether it is part of a batch, a walk or background work.
    pub is_bulk: bool,
    /// Whether it finishes work that has had a turn already, as a redirect does.
    pub continues: bool,
    /// Whether the URL should answer, so that its failure speaks of the whole host.
    pub should_answer: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[doc(hidden)]
pub enum UrlOutcome {
    Answered,
    /// It was blocked or throttled.
    Refused,
    /// It failed, and perhaps said for how long it will.
    Failed(Option<Duration>),
}

/// The gate's answer to a [`HostCall`]. The first four are an [`Admission`](super::Admission)'s.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[doc(hidden)]
pub enum Turn {
    Granted,
    Wait(Duration),
    RateLimited(Duration),
    CircuitOpen(Duration),
    /// This URL is left alone for so long.
    UrlBackedOff(Duration),
    /// To a renewal: end the request, since another caller has a better claim to its slot.
    GiveWay,
    /// To a release: it has opened a breaker for so long.
    Opened(Duration),
}

/// A host or a lane, as an operator sees it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HostState {
    /// `closed`, `open` or `probing`.
    pub breaker: String,
    /// When an open breaker lets a probe through.
    pub open_until: Option<Timestamp>,
    /// The calls in the breaker's window.
    pub recent_calls: usize,
    /// Those of them that failed.
    pub recent_failures: usize,
    /// The requests under way.
    pub in_flight: usize,
    /// When the bucket has its token again, if it has none now.
    pub next_token_at: Option<Timestamp>,
    /// When a pause that the host asked for ends.
    pub paused_until: Option<Timestamp>,
    /// What the rate is divided by.
    pub slowdown: f64,
}

impl HostState {
    /// The host's state as the callers in `lane` meet it.
    #[must_use]
    #[doc(hidden)]
    pub fn as_met_in(self, lane: Option<&Self>) -> Self {
        let (recent_calls, recent_failures) =
            lane.map_or((0, 0), |lane| (lane.recent_calls, lane.recent_failures));
        let (breaker, open_until) = match lane {
            Some(lane) if lane.breaker != "closed" && lane.open_until >= self.open_until => {
                (lane.breaker.clone(), lane.open_until)
            }
            _ => (self.breaker, self.open_until),
        };
        Self { breaker, open_until, recent_calls, recent_failures, ..self }
    }
}
