//! Background work: the tasks that fetch, and the sweep that deletes what has expired.

mod rounds;
mod slice;
mod sweep;
mod walker;
mod webhooks;

use sitely_api::WalkReport;

use self::rounds::DriftRounds;
use self::slice::run_slice;
pub(crate) use self::sweep::sweep;
use self::webhooks::WebhookRetries;
use crate::base::ApiError;
use crate::context::Context;

/// Runs one slice of each task. The report's `more` is for them all.
pub(crate) async fn run(cx: &Context<'_>, stop: &dyn Fn() -> bool) -> Result<WalkReport, ApiError> {
    let more_webhooks = run_slice(cx, &mut WebhookRetries, stop).await?;
    let more_rounds = run_slice(cx, &mut DriftRounds, stop).await?;
    let mut report = walker::walk(cx, stop).await?;
    report.more |= more_webhooks || more_rounds;
    Ok(report)
}
