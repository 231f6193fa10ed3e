//! A task is background work whose queue is in the database. It runs in slices, each small enough for
//! one invocation on any host, so it goes on wherever the next slice runs.

use std::time::Duration;

use sitely_kv_adapters::elapsed;

use crate::base::{ApiError, Settings};
use crate::context::Context;

pub(super) trait Task {
    fn limits(settings: &Settings) -> Limits;

    /// Does the next piece of work that is due.
    async fn step(&mut self, cx: &Context<'_>) -> Result<Step, ApiError>;
}

#[derive(PartialEq, Eq)]
pub(super) enum Step {
    Done,
    /// Nothing was due.
    Idle,
}

/// A slice begins no step once it has reached one of these. Fetches and time count from the start of
/// the invocation, which its tasks share.
pub(super) struct Limits {
    pub(super) steps: usize,
    pub(super) fetches: usize,
    pub(super) time: Duration,
}

/// Runs steps until the task is idle, a limit is reached or `stop` says so. Says whether there may be more.
pub(super) async fn run_slice<T: Task>(
    cx: &Context<'_>,
    task: &mut T,
    stop: &dyn Fn() -> bool,
) -> Result<bool, ApiError> {
    let limits = T::limits(cx.settings);
    for _ in 0..limits.steps {
        let is_spent = cx.fetches() >= limits.fetches || cx.platform.runtime.is_near_call_limit();
        if is_spent || elapsed(cx.started, cx.now()) >= limits.time || stop() {
            break;
        }
        if Box::pin(task.step(cx)).await? == Step::Idle {
            return Ok(false);
        }
    }
    Ok(true)
}
