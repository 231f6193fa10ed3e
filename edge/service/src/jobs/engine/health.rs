//! Whether a host has been down for so long that the rest of its queue is given up.
//!
//! Once a host's breaker is open, the gate lets through a request every few minutes. Without this, each of its
//! URLs would wait for several of those.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sitely_fetch::{Failure, FailureKind};
use sitely_kv_adapters::elapsed;

const MAX_OUTAGE: Duration = Duration::from_secs(15 * 60);
/// For a host that has never answered, which is most often a name that is misspelled or gone.
const MAX_SILENCE: Duration = Duration::from_secs(60);

/// A queue stores it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Health {
    has_answered: bool,
    failing_since: Option<Timestamp>,
    /// Whether the queue has had to wait since then. Otherwise its URLs get their own attempts soon enough.
    was_held_up: bool,
    pub(super) given_up: Option<Failure>,
}

impl Health {
    /// Takes in how a request to the host went, or why none was sent.
    pub(super) fn note(&mut self, failure: Option<&Failure>, now: Timestamp) {
        use FailureKind::{CircuitOpen, RateLimited, RobotsUnreachable};
        match failure {
            Some(refusal) if refusal.is_refusal() => {
                self.was_held_up |= matches!(refusal.kind, CircuitOpen | RobotsUnreachable);
            }
            Some(failure) if failure.kind.harms_host() || failure.kind == RobotsUnreachable => {
                self.has_answered |= failure.kind == RateLimited;
                self.was_held_up |= matches!(failure.kind, RateLimited | RobotsUnreachable);
                let failing_for = elapsed(*self.failing_since.get_or_insert(now), now);
                if self.was_held_up
                    && failing_for >= if self.has_answered { MAX_OUTAGE } else { MAX_SILENCE }
                {
                    let message = format!(
                        "it was not tried, since its host had failed for {} s: {failure}",
                        failing_for.as_secs()
                    );
                    self.given_up = Some(Failure::new(failure.kind, message));
                }
            }
            _ => *self = Self { has_answered: true, ..Self::default() },
        }
    }
}
