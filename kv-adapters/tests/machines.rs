//! The gate's rules, on a clock that the tests move. The seed is fixed; `PROPTEST_RNG_SEED` changes it.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::time::Duration;

use jiff::Timestamp;
use proptest::prelude::*;
use sitely_kv_adapters::gate::{
    Admission, Budget, Flight, FlightEvent, FlightStatus, HostEvent, HostGate, HostLimits, LEASE,
    LanedEvent, LanedHost, Machine, Outcome, Spend,
};

const MAX_WAIT: Duration = Duration::from_secs(5);
const UNLIMITED: HostLimits = HostLimits { interval: None, max_concurrent: 100 };

fn config() -> ProptestConfig {
    ProptestConfig { failure_persistence: None, ..ProptestConfig::default() }
}

/// A machine as a backend keeps it: through JSON at every step, and forgotten once it expires.
#[derive(Default)]
struct Stored<M> {
    machine: M,
    now_ms: u64,
}

impl<M: Machine> Stored<M> {
    fn step(&mut self, event: M::Event) -> M::Decision {
        let now = Timestamp::from_millisecond(1_800_000_000_000 + self.now_ms as i64).unwrap();
        let json = serde_json::to_string(&self.machine).unwrap();
        self.machine = if now < self.machine.expires_at() {
            serde_json::from_str(&json).unwrap()
        } else {
            M::default()
        };
        self.machine.step(event, now)
    }
}

impl Stored<HostGate> {
    fn acquire(&mut self, caller: impl ToString, limits: HostLimits, queued: bool) -> Admission {
        self.step(HostEvent::Acquire {
            caller: caller.to_string(),
            limits,
            patience: MAX_WAIT,
            queued,
        })
    }

    fn release(&mut self, caller: impl ToString, failed: bool, pause: Option<Duration>) {
        self.step(HostEvent::Release {
            caller: caller.to_string(),
            outcome: Some(Outcome { failed, pause }),
        });
    }

    /// One whole call, if it is let through.
    fn call(&mut self, failed: bool) -> bool {
        let granted = self.acquire("call", UNLIMITED, false) == Admission::Granted;
        if granted {
            self.release("call", failed, None);
        }
        granted
    }
}

fn every(millis: u64, max_concurrent: usize) -> HostLimits {
    HostLimits { interval: Some(Duration::from_millis(millis)), max_concurrent }
}

proptest! {
    #![proptest_config(config())]

    /// Callers arrive, wait as they are told but wake late, hold their slot a while, and sometimes die.
    #[test]
    fn the_rate_and_the_concurrency_are_never_exceeded(
        interval in prop_oneof![10..200_u64, 1000..8000_u64],
        max_concurrent in 1..5_usize,
        callers in prop::collection::vec((0..6000_u64, 0..60_u64, 0..3000_u64, prop::bool::weighted(0.1)), 1..60),
    ) {
        #[derive(PartialEq, Eq, PartialOrd, Ord)]
        enum Next { Release, Arrive, Retry }
        let mut agenda: std::collections::BTreeSet<_> = callers.iter().zip(0..).map(|(caller, id)| (caller.0, Next::Arrive, id)).collect();
        let (mut host, mut requests) = (Stored::<HostGate>::default(), Vec::new());
        while let Some((time, next, id)) = agenda.pop_first() {
            host.now_ms = time;
            let (arrival, lateness, duration, dies) = callers[id];
            if next == Next::Release {
                host.release(id, false, None);
                continue;
            }
            let max_wait = MAX_WAIT.saturating_sub(Duration::from_millis(time - arrival));
            match host.step(HostEvent::Acquire { caller: id.to_string(), limits: every(interval, max_concurrent), patience: max_wait, queued: next == Next::Retry }) {
                Admission::Granted => {
                    requests.push((time, time + duration));
                    agenda.extend((!dies).then_some((time + duration, Next::Release, id)));
                }
                Admission::Wait(wait) => {
                    prop_assert!(!wait.is_zero() && wait <= max_wait);
                    agenda.insert((time + wait.as_millis().max(1) as u64 + lateness, Next::Retry, id));
                }
                refused => prop_assert!(matches!(refused, Admission::RateLimited(_))),
            }
        }
        prop_assert!(!requests.is_empty());
        for (index, &(start, _)) in requests.iter().enumerate() {
            prop_assert!(requests[..index].iter().filter(|(_, end)| *end > start).count() < max_concurrent);
            for (&(later, _), between) in requests[index..].iter().zip(0..) {
                prop_assert!(later - start + 20 >= between * interval, "{between} intervals in {} ms", later - start);
            }
        }
        host.now_ms += 20_000;
        prop_assert_eq!(host.acquire("after", every(interval, 1), false), Admission::Granted, "dead callers hold nothing");
    }

    /// Against the rule as the docs word it.
    #[test]
    fn the_breaker_opens_and_probes_by_the_rule(
        calls in prop::collection::vec((prop_oneof![9 => 0..4000_u64, 1 => 20_000..200_000_u64], prop::bool::weighted(0.45)), 1..200),
    ) {
        let (mut host, mut history, mut open) = (Stored::<HostGate>::default(), Vec::new(), None);
        for (pause, failed) in calls {
            host.now_ms += pause;
            let now = host.now_ms;
            prop_assert_eq!(host.call(failed), open.is_none_or(|(until, _)| until <= now));
            match open {
                Some((until, _)) if now < until => {}
                Some((_, cooldown)) => open = failed.then_some(u64::min(2 * cooldown, 300_000)).map(|cooldown| (now + cooldown, cooldown)),
                None => {
                    history.push((now, failed));
                    let recent: Vec<_> = history.iter().rev().take(20).filter(|(time, _)| now - time < 60_000).collect();
                    if failed && recent.len() >= 5 && 2 * recent.iter().filter(|(_, failed)| *failed).count() >= recent.len() {
                        (open, history) = (Some((now + 30_000, 30_000)), Vec::new());
                    }
                }
            }
        }
    }

    #[test]
    fn a_budget_grants_its_limit_and_its_refill_and_no_more(
        per_minute in 1..200_u32,
        spends in prop::collection::vec((prop_oneof![9 => 0..50_u64, 1 => 0..90_000_u64], 1..20_u32), 1..150),
    ) {
        let (mut budget, mut grants) = (Stored::<Budget>::default(), Vec::new());
        for (pause, units) in spends {
            budget.now_ms += pause;
            let spend = Spend::new(units, per_minute, Some("key".into()));
            let spent = budget.step(spend.clone()).unwrap();
            grants.push((budget.now_ms, spent.granted));
            if spent.granted < units {
                let mut later = Stored { machine: budget.machine.clone(), now_ms: budget.now_ms + spent.next_in.as_millis() as u64 + 1 };
                prop_assert!(later.step(spend).unwrap().granted >= 1, "Retry-After is long enough");
            }
        }
        for (index, (start, _)) in grants.iter().enumerate() {
            let mut total = 0;
            for (time, granted) in &grants[index..] {
                total += u64::from(*granted);
                prop_assert!(total <= u64::from(per_minute) * (60_001 + time - start) / 60_000);
            }
        }
    }
}

#[test]
fn callers_are_given_turns_until_their_patience_would_run_out() {
    let mut host = Stored::<HostGate>::default();
    let seconds = Duration::from_secs;
    let expected = [
        Admission::Granted,
        Admission::Wait(seconds(2)),
        Admission::Wait(seconds(4)),
        Admission::RateLimited(seconds(6)),
    ];
    assert_eq!([0, 1, 2, 3].map(|caller| host.acquire(caller, every(2000, 9), false)), expected);
    assert_eq!(host.acquire("robots", UNLIMITED, false), Admission::Granted, "it needs no token");
}

#[test]
fn a_pause_is_capped_and_halves_the_rate_for_a_while() {
    let mut host = Stored::<HostGate>::default();
    ["one", "two"].into_iter().for_each(|caller| host.release(caller, true, Some(Duration::MAX)));
    assert_eq!(
        host.acquire("early", UNLIMITED, false),
        Admission::RateLimited(Duration::from_secs(3600))
    );
    let mut interval_at = |now_ms| {
        host.now_ms = now_ms;
        assert_eq!(host.acquire(now_ms, every(1000, 9), false), Admission::Granted);
        host.acquire("next", every(1000, 9), false)
    };
    assert_eq!(interval_at(3_600_000), Admission::Wait(Duration::from_secs(2)));
    assert_eq!(interval_at(3_660_000), Admission::Wait(Duration::from_secs(1)));
}

#[test]
fn one_probe_goes_out_and_a_dead_one_is_replaced() {
    let mut host = Stored::<HostGate>::default();
    assert_eq!([true; 6].map(|failed| host.call(failed)), [true, true, true, true, true, false]);
    host.now_ms += 30_000;
    assert_eq!(host.acquire("probe", UNLIMITED, false), Admission::Granted);
    host.release("from before it opened", false, None);
    assert!(!host.call(false));
    host.now_ms += LEASE.as_millis() as u64;
    assert!(host.call(false) && host.call(true) && host.call(true));
}

#[test]
fn an_idle_host_is_forgotten() {
    let mut host = Stored::<HostGate>::default();
    host.call(true);
    assert_eq!(host.machine.expires_at().as_second(), 1_800_000_000 + 24 * 3600);
}

#[test]
fn a_waiter_takes_over_from_a_leader_that_stops_renewing() {
    let mut flight = Stored::<Flight>::default();
    let join =
        |caller: &str| FlightEvent::Join { caller: caller.into(), awaiting: Some("first".into()) };
    assert_eq!(flight.step(join("first")), FlightStatus::Lead);
    for (pause, event, expected) in [
        (3000, FlightEvent::Renew { caller: "first".into() }, FlightStatus::Lead),
        (3000, join("second"), FlightStatus::Await("first".into())),
        (1000, join("second"), FlightStatus::Lead),
        (
            0,
            FlightEvent::Land { caller: "first".into(), result: Some("late".into()) },
            FlightStatus::Done,
        ),
        (0, join("third"), FlightStatus::Await("second".into())),
    ] {
        flight.now_ms += pause;
        assert_eq!(flight.step(event), expected);
    }
}

#[test]
fn a_lane_shares_the_bucket_but_not_the_breaker() {
    let every = |millis| HostLimits { interval: Some(Duration::from_millis(millis)), ..UNLIMITED };
    let call = |host: &mut Stored<LanedHost>, lane: Option<&str>, failed| {
        let (lane, caller) =
            (lane.map(|name| (name.to_owned(), every(200))), host.now_ms.to_string());
        let acquire = HostEvent::Acquire {
            caller: caller.clone(),
            limits: every(100),
            patience: Duration::ZERO,
            queued: false,
        };
        let admission = host.step(LanedEvent { event: acquire, lane: lane.clone() });
        if admission == Admission::Granted {
            host.step(LanedEvent {
                event: HostEvent::Release {
                    caller,
                    outcome: Some(Outcome { failed, pause: None }),
                },
                lane,
            });
        }
        admission
    };
    let (mut host, mut granted) = (Stored::<LanedHost>::default(), [0, 0]);
    for now_ms in (0..2000).step_by(10) {
        host.now_ms = now_ms;
        for (count, lane) in granted.iter_mut().zip([Some("greedy"), None]) {
            *count += usize::from(call(&mut host, lane, false) == Admission::Granted);
        }
    }
    assert_eq!(
        granted,
        [10, 10],
        "the lane gets half of the host's twenty, although it always asks first"
    );

    for (failing, others) in
        [(Some("strangers"), [None, Some("other")]), (None, [Some("strangers"), Some("other")])]
    {
        let mut host = Stored::<LanedHost>::default();
        let mut later = |lane, failed| {
            host.now_ms += 200;
            call(&mut host, lane, failed)
        };
        (0..5).for_each(|_| assert_eq!(later(failing, true), Admission::Granted));
        assert!(matches!(later(failing, false), Admission::CircuitOpen(_)));
        assert_eq!(others.map(|lane| later(lane, false)), [Admission::Granted; 2]);
    }
}

#[test]
fn a_host_without_lanes_is_stored_as_its_gate_alone() {
    let mut gate = Stored::<HostGate>::default();
    let acquire = HostEvent::Acquire {
        caller: "a".to_owned(),
        limits: UNLIMITED,
        patience: MAX_WAIT,
        queued: false,
    };
    gate.step(acquire.clone());
    let [state, event] =
        [serde_json::to_string(&gate.machine).unwrap(), serde_json::to_string(&acquire).unwrap()];
    assert_eq!(
        serde_json::to_string(&serde_json::from_str::<LanedHost>(&state).unwrap()).unwrap(),
        state
    );
    assert_eq!(
        serde_json::to_string(&serde_json::from_str::<LanedEvent>(&event).unwrap()).unwrap(),
        event
    );
}
