//! The work that consumers have asked for: jobs, watches and their webhooks, side by side. The walks are jobs too.

use std::time::Duration;

use futures_util::future::{join, join3};
use jiff::Timestamp;
use sitely_api::WalkReport;
use sitely_kv_adapters::{StoreError, elapsed};

use super::slice::{Limits, Step, Task, run_slice};
use crate::base::{ApiError, Settings, sql};
use crate::context::Context;
use crate::jobs::{self, SliceTerms, Wanted};
use crate::{watches, webhooks};

/// What is due later than this is left to the schedule.
const SCHEDULE_PERIOD: Duration = Duration::from_secs(60);

/// What has set a slice going.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Driver {
    /// A queue's message, or the native server's loop. It leaves the operator's own work to the schedule's pace.
    Queue,
    Schedule,
    /// The maintenance route, which on Spin is the only one.
    Call,
}

/// When each kind of work is next due.
#[derive(Clone, Copy)]
struct Due {
    jobs: Option<Timestamp>,
    watches: Option<Timestamp>,
    webhooks: Option<Timestamp>,
}

pub(super) async fn run(
    cx: &Context<'_>,
    driver: Driver,
    stop: &dyn Fn() -> bool,
) -> Result<WalkReport, ApiError> {
    let walks =
        if driver == Driver::Queue { &[][..] } else { &cx.settings.opensite.walked_origins };
    let (wanted, lingers) = (Wanted { walks, job_id: None }, driver == Driver::Call);
    let soon = if lingers { cx.settings.request_timeout / 3 } else { Duration::ZERO };
    let is_within =
        |due: Option<Timestamp>, time| due.is_some_and(|due| elapsed(cx.now(), due) <= time);
    let due = Due::read(cx, wanted).await?;
    let jobs = async {
        if !is_within(due.jobs, soon) {
            return Ok(None);
        }
        let report = jobs::run_slice(cx, SliceTerms { wanted, lingers, stop }).await?;
        // At once, so that the jobs do not wait for a slow watch or receiver.
        if report.is_some() {
            request_next_slice(cx).await?;
        }
        Ok::<_, ApiError>(report)
    };
    let (has_watches, has_webhooks) =
        (is_within(due.watches, Duration::ZERO), is_within(due.webhooks, Duration::ZERO));
    let watches =
        async { Ok::<_, ApiError>(has_watches && run_slice(cx, &mut WatchChecks, stop).await?) };
    let webhooks =
        async { Ok::<_, ApiError>(has_webhooks && run_slice(cx, &mut Deliveries, stop).await?) };
    let (report, watches, webhooks) = join3(jobs, watches, webhooks).await;
    let (report, _, _) = (report?, watches?, webhooks?);
    if has_watches
        || has_webhooks
        || driver == Driver::Schedule && report.is_none() && is_within(due.first(), SCHEDULE_PERIOD)
    {
        request_next_slice(cx).await?;
    }
    // Work that is due may be beyond this slice's reach, and then another would only spin.
    let could_go_on = report.is_some() || has_watches || has_webhooks || lingers;
    let more = could_go_on && is_within(Due::read(cx, wanted).await?.first(), soon);
    Ok(WalkReport { more, ..report.unwrap_or_default() })
}

/// Whoever has done work asks for the next slice, so one is always on its way while there is more.
async fn request_next_slice(cx: &Context<'_>) -> Result<(), StoreError> {
    let due = Due::read(cx, Wanted { walks: &[], job_id: None }).await?.first();
    if let Some(delay) =
        due.map(|due| elapsed(cx.now(), due)).filter(|delay| *delay <= SCHEDULE_PERIOD)
    {
        cx.platform.ok_or_log(cx.platform.runtime.request_slice(delay).await);
    }
    Ok(())
}

impl Due {
    async fn read(cx: &Context<'_>, wanted: Wanted<'_>) -> Result<Self, StoreError> {
        let others = sql!(
            "SELECT (SELECT min(due_at) FROM watches), (SELECT min(due_at) FROM deliveries WHERE due_at IS NOT NULL)"
        );
        let (jobs, others) = join(jobs::next_due(cx, wanted), cx.query(others)).await;
        let (jobs, others) = (jobs?, others?);
        let time = |column| others.first().and_then(|row| row.time(column));
        Ok(Self { jobs, watches: time(0), webhooks: time(1) })
    }

    fn first(self) -> Option<Timestamp> {
        [self.jobs, self.watches, self.webhooks].into_iter().flatten().min()
    }
}

struct WatchChecks;
struct Deliveries;

/// Each step is several at once, and has the rest of the invocation's time to finish.
fn limits(settings: &Settings) -> Limits {
    Limits { steps: 1000, fetches: usize::MAX, time: settings.request_timeout / 3 }
}

impl Task for WatchChecks {
    fn limits(settings: &Settings) -> Limits {
        limits(settings)
    }

    async fn step(&mut self, cx: &Context<'_>) -> Result<Step, ApiError> {
        Ok(if watches::check_due(cx).await? { Step::Done } else { Step::Idle })
    }
}

impl Task for Deliveries {
    fn limits(settings: &Settings) -> Limits {
        limits(settings)
    }

    async fn step(&mut self, cx: &Context<'_>) -> Result<Step, ApiError> {
        Ok(if webhooks::deliver_due(cx).await? { Step::Done } else { Step::Idle })
    }
}
