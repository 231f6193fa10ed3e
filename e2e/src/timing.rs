//! Waiting for something to happen, and measuring what did.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::origin::Visit;

/// The most visits that start within any one `window`.
pub fn most_within(visits: &[Visit], window: Duration) -> usize {
    let from = |first: &Visit| {
        visits
            .iter()
            .filter(|visit| (first.started..first.started + window).contains(&visit.started))
            .count()
    };
    visits.iter().map(from).max().unwrap_or(0)
}

/// For 20 s at most.
#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let held = (0..1000).any(|_| {
        sleep(Duration::from_millis(20));
        condition()
    });
    assert!(held, "it never happened");
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let started = Instant::now();
    (work(), started.elapsed())
}
