//! Background work: the tasks that fetch, and the sweep that deletes what has expired.

mod consumers;
mod drift_webhooks;
mod rounds;
mod slice;
mod sweep;

use sitely_api::WalkReport;

pub(crate) use self::consumers::Driver;
use self::drift_webhooks::DriftWebhooks;
use self::rounds::DriftRounds;
use self::slice::run_slice;
pub(crate) use self::sweep::sweep;
use crate::base::ApiError;
use crate::context::Context;
use crate::jobs;

/// Runs one slice of each task that is the driver's. The report is the walks', and its `more` is for them all.
pub(crate) async fn run(
    cx: &Context<'_>,
    driver: Driver,
    stop: &dyn Fn() -> bool,
) -> Result<WalkReport, ApiError> {
    let mut more = false;
    if driver != Driver::Queue {
        more |= run_slice(cx, &mut DriftWebhooks, stop).await?;
        more |= run_slice(cx, &mut DriftRounds, stop).await?;
        jobs::begin_due_walks(cx).await?;
    }
    let report = consumers::run(cx, driver, stop).await?;
    Ok(WalkReport { more: more || report.more, ..report })
}
