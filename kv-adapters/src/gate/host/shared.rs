//! The state of one host, and the rules by which its callers share it.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::breaker::{Call, WINDOW};
use super::lane::Lane;
use super::protocol::{
    Claim, HostCall, HostEvent, HostLimits, HostState, LanedEvent, Outcome, Turn, UrlOutcome,
};
use super::queue::{GRACE, Queue, Waiter};
use super::urls::BadUrls;
use crate::gate::machine::{Kind, Machine};
use crate::runtime::LEASE;
use crate::{after, elapsed};

const IDLE: Duration = Duration::from_secs(24 * 3600);
/// A stranger's 429 pauses everyone else for the first of these, once in the second.
const PAUSE_FOR_OTHERS: (Duration, Duration) = (Duration::from_secs(10), Duration::from_secs(60));
/// The least and the most that a waiter sleeps. Its turn can come sooner than it was told.
const SLEEP: (Duration, Duration) = (Duration::from_millis(20), Duration::from_secs(5));
/// A Durable Object keeps its memory for 10 idle seconds, so a token that is due sooner than this need not be stored.
const SOON: Duration = Duration::from_secs(5);

/// The gate of one host.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[doc(hidden)]
pub struct SharedHost {
    #[serde(flatten)]
    whole: Lane,
    lanes: BTreeMap<String, Lane>,
    /// By caller.
    held_slots: BTreeMap<String, Slot>,
    queue: Queue,
    bad_urls: BadUrls,
    last_granted_at: Timestamp,
    /// When a stranger's 429 last paused the others, and until when.
    paused_by_stranger: (Timestamp, Timestamp),
    /// When a URL that should answer last failed.
    doubted_at: Timestamp,
    #[serde(skip)]
    is_urgent: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Slot {
    until: Timestamp,
    lane: String,
    group: String,
    is_giving_way: bool,
}

/// What every event says of its request.
struct Request {
    lane: String,
    lane_limits: Option<HostLimits>,
    claim: Claim,
}

impl Machine for SharedHost {
    const KIND: Kind = Kind::Host;
    type Event = HostCall;
    type Decision = Turn;

    fn step(
        &mut self,
        HostCall { event, mut claim, url_outcome }: HostCall,
        now: Timestamp,
    ) -> Turn {
        self.held_slots.retain(|_, slot| now < slot.until);
        self.lanes.retain(|_, lane| !lane.is_idle(now));
        self.queue.forget_dead(now);
        self.bad_urls.forget_old(now);
        let LanedEvent { event, lane } = event;
        claim.is_trusted |= lane.is_none();
        let (lane, lane_limits) = lane.unzip();
        let request = Request { lane: lane.unwrap_or_default(), lane_limits, claim };
        let turn = match event {
            HostEvent::Acquire { caller, limits, patience: max_wait, .. } => {
                let turn = self.acquire(&caller, &request, limits, max_wait, now);
                if !matches!(turn, Turn::Wait(_)) {
                    self.queue.remove(&caller);
                }
                turn
            }
            HostEvent::Renew { caller } => self.renew(caller, &request, now),
            HostEvent::Release { caller, outcome } => {
                self.held_slots.remove(&caller);
                self.queue.remove(&caller);
                let was_bad = self.note_url(&request.claim, url_outcome, now);
                let opened = outcome
                    .and_then(|outcome| self.record(&caller, &request, outcome, was_bad, now));
                opened.map_or(Turn::Granted, Turn::Opened)
            }
        };
        match turn {
            // A caller of format 1 gives no URL, and knows only an `Admission`.
            Turn::GiveWay | Turn::Opened(_) if request.claim.url.is_none() => Turn::Granted,
            turn => turn,
        }
    }

    fn expires_at(&self) -> Timestamp {
        let times = (self.lanes.values().map(Lane::busy_until))
            .chain(self.held_slots.values().map(|slot| slot.until))
            .chain(self.queue.waiters().iter().map(|waiter| waiter.back_at))
            .chain(self.bad_urls.busy_until());
        after(times.fold(self.whole.busy_until(), Timestamp::max), IDLE)
    }

    fn must_be_stored_now(&self) -> bool {
        self.is_urgent
    }
}

impl SharedHost {
    fn acquire(
        &mut self,
        caller: &str,
        request: &Request,
        limits: HostLimits,
        max_wait: Duration,
        now: Timestamp,
    ) -> Turn {
        // The answer to its first call was lost.
        if self.held_slots.contains_key(caller) {
            return Turn::Granted;
        }
        let mut lane = self.lanes.get(&request.lane).cloned().unwrap_or_default();
        if let Some(refusal) = self.refusal(&lane, &request.claim, now) {
            return refusal;
        }
        let lane_limits = request.lane_limits.unwrap_or(limits);
        let (mut pace, lane_pace) = (self.whole.pace(limits, now), lane.pace(lane_limits, now));
        pace.next = pace.next.max(self.paused_by_stranger.1);
        let free_slots = limits.max_concurrent.saturating_sub(self.held_slots.len());
        let lane_has_slot = self.slots_of(|slot| slot.lane == request.lane)
            < lane_limits.max_concurrent
            || lane_limits.max_concurrent >= limits.max_concurrent;

        let has_waited = self.queue.contains(caller);
        let mut waiter = Waiter::new(caller, &request.lane, &request.claim, now);
        (waiter.ready_at, waiter.lacks_slot) =
            (lane_has_slot.then_some(lane_pace.next), free_slots == 0);
        if !self.queue.put(waiter.clone()) {
            return Turn::RateLimited(SLEEP.1);
        }
        let ahead = self.queue.ahead_of(caller);
        let ready = || ahead.iter().filter(|other| other.is_ready_by(pace.next));
        // Among one party's own requests the order does not matter, and keeping it would leave turns unused.
        let is_kept_for_another = ready().any(|other| {
            let is_alike = other.party == waiter.party && other.is_bulk == waiter.is_bulk;
            other.is_about_to_ask(now) && !(has_waited && is_alike)
        });
        let is_due = pace.is_due(has_waited, now) && lane_pace.is_due(has_waited, now);
        let takes_nothing_scarce = limits.interval.is_none() && free_slots > 1;
        if is_due
            && free_slots > 0
            && lane_has_slot
            && (!is_kept_for_another || takes_nothing_scarce)
        {
            self.queue.serve(&waiter);
            self.whole.let_through(caller, limits, now);
            lane.let_through(caller, lane_limits, now);
            self.is_urgent = elapsed(now, self.whole.next_token.max(lane.next_token)) > SOON;
            self.lanes.insert(request.lane.clone(), lane);
            self.held_slots.insert(caller.to_owned(), Slot::new(request, now));
            self.last_granted_at = now;
            return Turn::Granted;
        }

        let (place, place_in_lane) =
            (ready().count(), ahead.iter().filter(|other| other.lane == request.lane).count());
        let wait = elapsed(now, pace.after_turns(place).max(lane_pace.after_turns(place_in_lane)));
        if wait > max_wait || max_wait.is_zero() {
            return Turn::RateLimited(wait);
        }
        // Nobody knows when a slot will be free. Those at the front ask often, and less so the longer it takes.
        let poll = match free_slots > 0 && lane_has_slot {
            true => SLEEP.0,
            false => {
                let at_front = (elapsed(self.last_granted_at, now) / 4).clamp(SLEEP.0, GRACE);
                at_front * (1 + place.max(place_in_lane) as u32 / 4)
            }
        };
        let sleep = wait.max(poll).min(SLEEP.1).min(max_wait);
        waiter.back_at = after(now, sleep);
        self.queue.put(waiter);
        Turn::Wait(sleep)
    }

    fn refusal(&self, lane: &Lane, claim: &Claim, now: Timestamp) -> Option<Turn> {
        let backoff = claim.url.as_ref().and_then(|url| self.bad_urls.backoff(url, now));
        let holds_slot = |caller: &String| self.held_slots.contains_key(caller);
        let open =
            [&self.whole, lane].map(|own| own.breaker.refusal(backoff.is_some(), holds_slot, now));
        match (open[0].max(open[1]), backoff) {
            (Some(wait), _) => Some(Turn::CircuitOpen(wait.max(backoff.unwrap_or_default()))),
            (None, backoff) => backoff.filter(|wait| !wait.is_zero()).map(Turn::UrlBackedOff),
        }
    }

    /// A slow request gives way to a waiter whose group has fewer slots, and a stranger's to any trusted one.
    fn renew(&mut self, caller: String, request: &Request, now: Timestamp) -> Turn {
        let held_by = |group: &str| self.slots_of(|slot| slot.group == group);
        let has_better_claim = |waiter: &Waiter| {
            waiter.lacks_slot
                && waiter.is_ready_by(now)
                && (waiter.is_trusted && !request.claim.is_trusted
                    || held_by(&waiter.party.group) + 1 < held_by(&request.claim.party.group))
        };
        let is_giving_way = match self.held_slots.iter().find(|(_, slot)| slot.is_giving_way) {
            Some((first, _)) => *first == caller,
            None => self.queue.waiters().iter().any(has_better_claim),
        };
        self.held_slots.insert(caller, Slot { is_giving_way, ..Slot::new(request, now) });
        if is_giving_way { Turn::GiveWay } else { Turn::Granted }
    }

    /// Says whether the URL was known to be bad.
    fn note_url(&mut self, claim: &Claim, outcome: Option<UrlOutcome>, now: Timestamp) -> bool {
        let Some((url, outcome)) = claim.url.as_ref().zip(outcome) else { return false };
        let was_bad = self.bad_urls.backoff(url, now).is_some();
        self.bad_urls.record(url, outcome, now);
        if claim.should_answer && matches!(outcome, UrlOutcome::Failed(_)) {
            self.doubted_at = now;
        }
        self.is_urgent |= was_bad || outcome != UrlOutcome::Answered;
        was_bad
    }

    /// Returns the cooldown, if a breaker has opened.
    fn record(
        &mut self,
        caller: &str,
        Request { lane, claim, .. }: &Request,
        Outcome { failed, pause }: Outcome,
        was_bad: bool,
        now: Timestamp,
    ) -> Option<Duration> {
        let lane = self.lanes.entry(lane.clone()).or_default();
        let is_troubled =
            |own: &Lane| own.breaker.open_until().is_some() || own.breaker.recent(now).1 > 0;
        self.is_urgent |=
            failed || pause.is_some() || is_troubled(&self.whole) || is_troubled(lane);
        match pause {
            Some(pause) if claim.is_trusted => self.whole.pause(pause, now),
            Some(pause) => {
                lane.pause(pause, now);
                let (longest, period) = PAUSE_FOR_OTHERS;
                if elapsed(self.paused_by_stranger.0, now) >= period {
                    self.paused_by_stranger = (now, after(now, pause.min(longest)));
                }
            }
            None => {}
        }
        // Without its URL, each call counts as being for another.
        let unknown = format!("{caller}{now}{:?}", lane.breaker.recent(now));
        let call = Call { caller, url: claim.url.as_ref().unwrap_or(&unknown), failed, was_bad };
        let is_doubted = elapsed(self.doubted_at, now) < WINDOW;
        lane.breaker.record(call, true, now).max(self.whole.breaker.record(call, is_doubted, now))
    }

    fn slots_of(&self, counts: impl Fn(&Slot) -> bool) -> usize {
        self.held_slots.values().filter(|slot| counts(slot)).count()
    }
}

impl Slot {
    fn new(request: &Request, now: Timestamp) -> Self {
        let (lane, group) = (request.lane.clone(), request.claim.party.group.clone());
        Self { until: after(now, LEASE), lane, group, is_giving_way: false }
    }
}

/// Looks at a host's gate, and changes nothing.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct HostInspection(SharedHost);

impl Machine for HostInspection {
    const KIND: Kind = Kind::Host;
    type Event = ();
    /// The host's state, and each lane's.
    type Decision = (HostState, BTreeMap<String, HostState>);

    fn step(&mut self, (): (), now: Timestamp) -> Self::Decision {
        let host = &self.0;
        let state_of = |(name, lane): (&String, &Lane)| {
            let in_flight = host.slots_of(|slot| slot.lane == *name && now < slot.until);
            (name.clone(), lane.state(in_flight, now))
        };
        let mut lanes: BTreeMap<_, _> = host.lanes.iter().map(state_of).collect();
        let mut whole = host.whole.state(host.slots_of(|slot| now < slot.until), now);
        let paused_until = Some(host.paused_by_stranger.1).filter(|until| now < *until);
        whole.paused_until = whole.paused_until.max(paused_until);
        (whole.as_met_in(lanes.remove("").as_ref()), lanes)
    }

    fn expires_at(&self) -> Timestamp {
        self.0.expires_at()
    }
}

/// Clears a host's breakers, pauses and backoffs. Its rate and the requests under way still count.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
#[doc(hidden)]
pub struct HostReset(SharedHost);

impl Machine for HostReset {
    const KIND: Kind = Kind::Host;
    const TAG: Option<&str> = Some("reset");
    type Event = ();
    type Decision = ();

    fn step(&mut self, (): (), now: Timestamp) {
        let SharedHost { whole, held_slots, queue, .. } = std::mem::take(&mut self.0);
        self.0 = SharedHost { held_slots, queue, ..SharedHost::default() };
        // A token that a slowdown has put far off is part of the backoff.
        self.0.whole.next_token = whole.next_token.clamp(now, after(now, SOON));
    }

    fn expires_at(&self) -> Timestamp {
        self.0.expires_at()
    }

    fn must_be_stored_now(&self) -> bool {
        true
    }
}
