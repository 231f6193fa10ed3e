//! A rate, its backoff and a breaker. A host has one of these for itself, and one for each lane.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::breaker::{Breaker, WINDOW};
use super::protocol::{HostLimits, HostState};
use crate::{after, elapsed};

pub(super) const MAX_PAUSE: Duration = Duration::from_secs(3600);
const MAX_SLOWDOWN: f64 = 64.0;
/// A lowered rate doubles in this time, until it is back.
const RECOVERY: Duration = Duration::from_secs(60);
/// How long a lane is remembered after its pause or its cooldown.
const AFTERMATH: Duration = Duration::from_secs(3600);
/// How early a caller that has waited its turn may go, so that late timers do not lower the rate.
const TOLERANCE: Duration = Duration::from_millis(20);

/// Its bucket holds one token, so requests are spaced evenly and never burst.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Lane {
    pub(super) next_token: Timestamp,
    paused_until: Timestamp,
    /// What the interval is multiplied by when the pause ends.
    slowdown: f64,
    #[serde(flatten)]
    pub(super) breaker: Breaker,
}

/// When a lane next lets a request go, and how far apart those after it are.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub(super) next: Timestamp,
    interval: Duration,
}

impl Pace {
    pub(super) fn after_turns(self, turns: usize) -> Timestamp {
        after(self.next, self.interval * turns as u32)
    }

    pub(super) fn is_due(self, has_waited: bool, now: Timestamp) -> bool {
        let tolerance = if has_waited { TOLERANCE.min(self.interval / 2) } else { Duration::ZERO };
        elapsed(now, self.next) <= tolerance
    }
}

impl Lane {
    pub(super) fn pace(&self, limits: HostLimits, now: Timestamp) -> Pace {
        let token = limits.interval.map_or(now, |_| self.next_token);
        let interval = limits.interval.unwrap_or_default().min(MAX_PAUSE);
        Pace {
            next: token.max(self.paused_until).max(now),
            interval: interval.mul_f64(self.slowdown_at(now)),
        }
    }

    pub(super) fn let_through(&mut self, caller: &str, limits: HostLimits, now: Timestamp) {
        if limits.interval.is_some() {
            self.next_token = self.pace(limits, now).after_turns(1);
        }
        self.breaker.let_through(caller);
    }

    /// Stops for a while, and then goes on at half the rate.
    pub(super) fn pause(&mut self, pause: Duration, now: Timestamp) {
        // Requests that were under way together are one warning, not several.
        if self.paused_until <= now {
            self.slowdown = (self.slowdown_at(now) * 2.0).min(MAX_SLOWDOWN);
        }
        self.paused_until = self.paused_until.max(after(now, pause.min(MAX_PAUSE)));
    }

    fn slowdown_at(&self, now: Timestamp) -> f64 {
        (self.slowdown / elapsed(self.paused_until, now).div_duration_f64(RECOVERY).exp2()).max(1.0)
    }

    /// The latest time that its state names.
    pub(super) fn busy_until(&self) -> Timestamp {
        let times = [self.breaker.last_call(), self.breaker.open_until()];
        times.into_iter().flatten().fold(self.next_token.max(self.paused_until), Timestamp::max)
    }

    /// Whether it would act as a new one does.
    pub(super) fn is_idle(&self, now: Timestamp) -> bool {
        let trouble_ended = self.breaker.open_until().unwrap_or_default().max(self.paused_until);
        elapsed(self.busy_until(), now) >= WINDOW && elapsed(trouble_ended, now) >= AFTERMATH
    }

    pub(super) fn state(&self, in_flight: usize, now: Timestamp) -> HostState {
        let to_come = |time: Timestamp| Some(time).filter(|time| now < *time);
        let open_until = self.breaker.open_until().map(to_come);
        let (recent_calls, recent_failures) = self.breaker.recent(now);
        HostState {
            breaker: open_until
                .map_or("closed", |until| until.map_or("probing", |_| "open"))
                .to_owned(),
            open_until: open_until.flatten(),
            recent_calls,
            recent_failures,
            in_flight,
            next_token_at: to_come(self.next_token),
            paused_until: to_come(self.paused_until),
            slowdown: self.slowdown_at(now),
        }
    }
}
