//! One target host: its token bucket, concurrency slots, backoff and circuit breaker.
//!
//! ```text
//!           half of the recent calls fail            the cooldown passes
//!  Closed ────────────────────────────────▶ Open ────────────────────────▶ Probing
//!    ▲                                       ▲    the probe fails: twice      │ │
//!    │                                       └──────── the cooldown ──────────┘ │
//!    └─────────────────────────── the probe succeeds ───────────────────────────┘
//! ```

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Kind, LEASE, Machine};
use crate::{after, elapsed};

const WINDOW: Duration = Duration::from_secs(60);
const WINDOW_CALLS: usize = 20;
const MIN_CALLS: usize = 5;
const FIRST_COOLDOWN: Duration = Duration::from_secs(30);
const MAX_COOLDOWN: Duration = Duration::from_secs(300);

const MAX_PAUSE: Duration = Duration::from_secs(3600);
const MAX_SLOWDOWN: f64 = 64.0;
/// A lowered rate doubles in this time, until it is back.
const RECOVERY: Duration = Duration::from_secs(60);

/// How early a caller that has waited its turn may go, so that late timers do not lower the rate.
const TOLERANCE: Duration = Duration::from_millis(20);
/// Callers that find no slot try again this far apart, so a crowd of them costs the gate little.
const RETRY_SPACING: Duration = Duration::from_millis(20);
const IDLE: Duration = Duration::from_secs(24 * 3600);

/// How hard a host may be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostLimits {
    /// The time between two requests, or `None` for a request that takes no token.
    pub interval: Option<Duration>,
    /// Requests under way at once.
    pub max_concurrent: usize,
}

/// What a caller tells a [`HostGate`]. `caller` is a random id for one request to the host.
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

/// The state of one host. Its bucket holds one token, so requests are spaced evenly and never burst.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HostGate {
    next_token: Timestamp,
    /// The first turn that has not been promised to a waiting caller.
    next_turn: Timestamp,
    last_retry: Timestamp,
    /// When each caller's lease ends.
    slots: BTreeMap<String, Timestamp>,
    paused_until: Timestamp,
    /// What the interval is multiplied by when the pause ends.
    slowdown: f64,
    /// When each recent call ended, and whether it failed.
    calls: VecDeque<(Timestamp, bool)>,
    breaker: Option<OpenBreaker>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct OpenBreaker {
    until: Timestamp,
    cooldown: Duration,
    /// The caller that was last let through to probe. It is probing while it holds its slot.
    probe: Option<String>,
}

/// A [`HostGate`] as an operator sees it.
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

impl Machine for HostGate {
    const KIND: Kind = Kind::Host;
    type Event = HostEvent;
    type Decision = Admission;

    fn step(&mut self, event: HostEvent, now: Timestamp) -> Admission {
        self.slots.retain(|_, lease| now < *lease);
        match event {
            HostEvent::Acquire { caller, limits, patience: max_wait, queued } => {
                return self.acquire(caller, limits, max_wait, queued, now);
            }
            HostEvent::Renew { caller } => _ = self.slots.insert(caller, after(now, LEASE)),
            HostEvent::Release { caller, outcome } => {
                self.slots.remove(&caller);
                outcome.inspect(|outcome| self.record(&caller, *outcome, now));
            }
        }
        Admission::Granted
    }

    fn expires_at(&self) -> Timestamp {
        let times =
            [self.next_token, self.paused_until].into_iter().chain(self.slots.values().copied());
        let times = times
            .chain(self.calls.back().map(|call| call.0))
            .chain(self.breaker.as_ref().map(|open| open.until));
        after(times.max().unwrap_or_default(), IDLE)
    }
}

impl HostGate {
    pub(super) fn state(&self, now: Timestamp) -> HostState {
        let to_come = |time: Timestamp| Some(time).filter(|time| now < *time);
        let open_until = self.breaker.as_ref().map(|open| to_come(open.until));
        let recent = self.calls.iter().filter(|(ended, _)| elapsed(*ended, now) < WINDOW);
        HostState {
            breaker: open_until
                .map_or("closed", |until| until.map_or("probing", |_| "open"))
                .to_owned(),
            open_until: open_until.flatten(),
            recent_calls: recent.clone().count(),
            recent_failures: recent.filter(|(_, failed)| *failed).count(),
            in_flight: self.slots.values().filter(|lease| now < **lease).count(),
            next_token_at: to_come(self.next_token),
            paused_until: to_come(self.paused_until),
            slowdown: self.slowdown_at(now),
        }
    }

    /// For a caller that answers to another breaker.
    pub(super) fn step_past_breaker(&mut self, event: HostEvent, now: Timestamp) -> Admission {
        let breaker = self.breaker.take();
        let admission = self.step(event, now);
        self.breaker = breaker;
        admission
    }

    fn acquire(
        &mut self,
        caller: String,
        limits: HostLimits,
        max_wait: Duration,
        queued: bool,
        now: Timestamp,
    ) -> Admission {
        if let Some(open) = &self.breaker
            && (now < open.until
                || open.probe.as_ref().is_some_and(|probe| self.slots.contains_key(probe)))
        {
            return Admission::CircuitOpen(elapsed(now, open.until));
        }
        let interval =
            limits.interval.map(|interval| interval.min(MAX_PAUSE).mul_f64(self.slowdown_at(now)));
        let turn = match interval {
            None => now,
            Some(interval) if queued => {
                self.next_token.checked_sub(TOLERANCE.min(interval / 2)).unwrap_or_default()
            }
            Some(_) => self.next_token.max(self.next_turn),
        };
        let turn = turn.max(self.paused_until);

        if turn <= now && self.slots.len() < limits.max_concurrent {
            self.next_token = interval
                .map_or(self.next_token, |interval| after(self.next_token.max(now), interval));
            self.breaker.iter_mut().for_each(|open| open.probe = Some(caller.clone()));
            self.slots.insert(caller, after(now, LEASE));
            return Admission::Granted;
        }
        let wait = elapsed(now, turn);
        if wait > max_wait || max_wait.is_zero() {
            return Admission::RateLimited(wait);
        }
        if let Some(interval) = interval.filter(|_| !queued && now < turn) {
            self.next_turn = after(turn, interval);
            return Admission::Wait(wait);
        }
        self.last_retry = after(self.last_retry.max(now), RETRY_SPACING).min(after(now, max_wait));
        Admission::Wait(wait.max(elapsed(now, self.last_retry)))
    }

    fn slowdown_at(&self, now: Timestamp) -> f64 {
        (self.slowdown / elapsed(self.paused_until, now).div_duration_f64(RECOVERY).exp2()).max(1.0)
    }

    fn record(&mut self, caller: &str, Outcome { failed, pause }: Outcome, now: Timestamp) {
        if let Some(pause) = pause {
            // Requests that were under way together are one warning, not several.
            if self.paused_until <= now {
                self.slowdown = (self.slowdown_at(now) * 2.0).min(MAX_SLOWDOWN);
            }
            self.paused_until = self.paused_until.max(after(now, pause.min(MAX_PAUSE)));
        }
        let open_for =
            |cooldown| Some(OpenBreaker { until: after(now, cooldown), cooldown, probe: None });
        match &self.breaker {
            Some(open) if open.probe.as_deref() != Some(caller) => {}
            Some(open) => {
                self.breaker = open_for((open.cooldown * 2).min(MAX_COOLDOWN)).filter(|_| failed)
            }
            None => {
                self.calls.push_back((now, failed));
                self.calls.drain(..self.calls.len().saturating_sub(WINDOW_CALLS));
                self.calls.retain(|(ended, _)| elapsed(*ended, now) < WINDOW);
                let failures = self.calls.iter().filter(|(_, failed)| *failed).count();
                if failed && self.calls.len() >= MIN_CALLS && 2 * failures >= self.calls.len() {
                    self.calls.clear();
                    self.breaker = open_for(FIRST_COOLDOWN);
                }
            }
        }
    }
}
