//! A circuit breaker, which only the failures of several URLs can open.
//!
//! ```text
//!           half of the recent calls fail            the cooldown passes
//!  Closed ────────────────────────────────▶ Open ────────────────────────▶ Probing
//!    ▲                                       ▲    the probe fails: twice      │ │
//!    │                                       └──────── the cooldown ──────────┘ │
//!    └─────────────────────────── the probe succeeds ───────────────────────────┘
//! ```

use std::collections::VecDeque;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{after, elapsed};

pub(super) const WINDOW: Duration = Duration::from_secs(60);
const WINDOW_CALLS: usize = 20;
const MIN_CALLS: usize = 5;
const MIN_FAILED_URLS: usize = 3;
const FIRST_COOLDOWN: Duration = Duration::from_secs(30);
const MAX_COOLDOWN: Duration = Duration::from_secs(300);
/// How long after the cooldown a URL that is known to be bad has to wait, in case a better probe comes.
const WAIT_FOR_A_GOOD_PROBE: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Breaker {
    /// When each recent call ended, and whether it failed.
    calls: VecDeque<(Timestamp, bool)>,
    /// The URLs that failed last.
    failed_urls: VecDeque<(Timestamp, String)>,
    #[serde(rename = "breaker")]
    open: Option<Open>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Open {
    until: Timestamp,
    cooldown: Duration,
    /// The caller that was last let through to probe. It is probing while it holds its slot.
    probe: Option<String>,
}

/// A request that has ended.
#[derive(Clone, Copy)]
pub(super) struct Call<'c> {
    pub(super) caller: &'c str,
    pub(super) url: &'c str,
    pub(super) failed: bool,
    /// Whether its URL had failed before.
    pub(super) was_bad: bool,
}

impl Breaker {
    /// For how long a request is refused, if it is.
    pub(super) fn refusal(
        &self,
        is_bad_url: bool,
        holds_slot: impl Fn(&String) -> bool,
        now: Timestamp,
    ) -> Option<Duration> {
        let open = self.open.as_ref()?;
        let until = if is_bad_url { after(open.until, WAIT_FOR_A_GOOD_PROBE) } else { open.until };
        (now < until || open.probe.as_ref().is_some_and(holds_slot)).then(|| elapsed(now, until))
    }

    pub(super) fn let_through(&mut self, caller: &str) {
        self.open.iter_mut().for_each(|open| open.probe = Some(caller.to_owned()));
    }

    /// Returns the cooldown, if this call opens the breaker. A closed one opens only if it `may_open`.
    pub(super) fn record(
        &mut self,
        call: Call<'_>,
        may_open: bool,
        now: Timestamp,
    ) -> Option<Duration> {
        let cooldown = match &self.open {
            None => (self.count(call, now) && may_open).then_some(FIRST_COOLDOWN)?,
            Some(open) if open.probe.as_deref() != Some(call.caller) => return None,
            Some(_) if !call.failed => {
                self.open = None;
                return None;
            }
            // That a bad URL is still bad says nothing of the host, and nor does what could not have opened it.
            Some(_) if call.was_bad || !may_open => return None,
            Some(open) => (open.cooldown * 2).min(MAX_COOLDOWN),
        };
        let open = Some(Open { until: after(now, cooldown), cooldown, probe: None });
        *self = Self { open, ..Self::default() };
        Some(cooldown)
    }

    /// Says whether the call is one failure too many.
    fn count(&mut self, Call { url, failed, .. }: Call<'_>, now: Timestamp) -> bool {
        self.calls.push_back((now, failed));
        self.calls.drain(..self.calls.len().saturating_sub(WINDOW_CALLS));
        self.calls.retain(|(ended, _)| elapsed(*ended, now) < WINDOW);
        self.failed_urls.retain(|(ended, own)| elapsed(*ended, now) < WINDOW && own != url);
        self.failed_urls.extend(failed.then(|| (now, url.to_owned())));
        self.failed_urls.drain(..self.failed_urls.len().saturating_sub(MIN_FAILED_URLS));
        let (calls, failures) = self.recent(now);
        failed
            && calls >= MIN_CALLS
            && 2 * failures >= calls
            && self.failed_urls.len() == MIN_FAILED_URLS
    }

    /// The calls in the window, and how many of them failed.
    pub(super) fn recent(&self, now: Timestamp) -> (usize, usize) {
        let recent = self.calls.iter().filter(|(ended, _)| elapsed(*ended, now) < WINDOW);
        (recent.clone().count(), recent.filter(|(_, failed)| *failed).count())
    }

    /// When its cooldown ends or ended, unless it is closed.
    pub(super) fn open_until(&self) -> Option<Timestamp> {
        self.open.as_ref().map(|open| open.until)
    }

    pub(super) fn last_call(&self) -> Option<Timestamp> {
        self.calls.back().map(|(ended, _)| *ended)
    }
}
