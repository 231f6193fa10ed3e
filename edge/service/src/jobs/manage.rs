//! A consumer's own jobs: looking at them, cancelling them and deleting them.

use std::time::Duration;

use sitely_api::{Job, JobList, JobStatus, Paging, Time};
use sitely_kv_adapters::{Row, StoreError, elapsed};
use sitely_site::quoted;

use super::spec::{Source, Spec};
use super::{ending, sweep};
use crate::base::{ApiError, sql};
use crate::context::Context;
use crate::owners::{Owner, Page};
use crate::webhooks::{self, webhook_columns};

/// Work that has been due for this long has lost its message, or never had one.
const OVERDUE: Duration = Duration::from_secs(3);

/// The jobs of the tenant `?1` and the consumer `?2` at the time `?3`.
macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT id, created_at, state, min(total, max_results), succeeded, failed, bytes, started_at, ended_at, expires_at, error, spec,
                 (SELECT min(due_at) FROM job_queues WHERE job_id = jobs.id), ",
            webhook_columns!("jobs"),
            " FROM jobs WHERE tenant_id = ?1 AND consumer_id = ?2 AND state != 'loading' AND coalesce(expires_at > ?3, 1) ",
            $rest
        )
    };
}

pub(crate) async fn show(cx: &Context<'_>, id: &str) -> Result<Job, ApiError> {
    Ok(find(cx, id).await?.0)
}

/// Whoever asks after a job wants it to go on, so one that is overdue is taken up.
pub(super) async fn find(cx: &Context<'_>, id: &str) -> Result<(Job, Spec), ApiError> {
    let row = row_of(cx, &Owner::of(cx).await?, id).await?;
    let job = describe(cx, &row, false)?;
    let due_at =
        row.integer(12).map(|due_at| Time::from_millisecond(due_at).0.max(job.created_at.0));
    if !job.status.has_ended() && due_at.is_ok_and(|due_at| due_at < cx.ago(OVERDUE)) {
        cx.platform.ok_or_log(cx.platform.runtime.request_slice(Duration::ZERO).await);
    }
    Ok((job, row.json(11)?))
}

/// With its webhook's secret.
pub(super) async fn describe_new(
    cx: &Context<'_>,
    owner: &Owner,
    id: &str,
) -> Result<Job, ApiError> {
    Ok(describe(cx, &row_of(cx, owner, id).await?, true)?)
}

pub(crate) async fn list(cx: &Context<'_>, paging: Paging) -> Result<JobList, ApiError> {
    let select =
        select!("AND (created_at, id) < (?4, ?5) ORDER BY created_at DESC, id DESC LIMIT ?6");
    let Page { rows, cursor } = Page::read(cx, select, paging).await?;
    Ok(JobList {
        jobs: rows.iter().map(|row| describe(cx, row, false)).collect::<Result<_, _>>()?,
        cursor,
    })
}

pub(crate) async fn unfinished_crawls(cx: &Context<'_>) -> Result<Vec<Job>, ApiError> {
    let select = select!("AND state = 'open' AND found > 0 ORDER BY created_at DESC LIMIT 1000");
    let rows =
        cx.query(sql!(select, &cx.tenant.id, Owner::of(cx).await?.consumer_id, cx.now())).await?;
    Ok(rows.iter().map(|row| describe(cx, row, false)).collect::<Result<_, _>>()?)
}

/// Its results so far stay. `None` if it had ended.
pub(crate) async fn cancel(cx: &Context<'_>, id: &str) -> Result<Option<Job>, ApiError> {
    if show(cx, id).await?.status.has_ended() {
        return Ok(None);
    }
    cx.batch(ending::cancel(cx, id, None).into()).await?;
    let job = show(cx, id).await?;
    if job.webhook.is_some() {
        cx.platform.ok_or_log(cx.platform.runtime.request_slice(Duration::ZERO).await);
    }
    Ok(Some(job))
}

/// `None` if it had ended, and so is deleted. What is too much to delete now is left to the sweep.
pub(crate) async fn cancel_or_delete(cx: &Context<'_>, id: &str) -> Result<Option<Job>, ApiError> {
    let cancelled = cancel(cx, id).await?;
    if cancelled.is_none() {
        cx.query(sql!("UPDATE jobs SET state = 'deleted', expires_at = 0 WHERE id = ?1", id))
            .await?;
        let has_time = || {
            elapsed(cx.started, cx.now()) < cx.settings.request_timeout / 3
                && !cx.platform.runtime.is_near_call_limit()
        };
        while cx.platform.ok_or_log(sweep::delete_some(cx, &[id]).await) == Some(true) && has_time()
        {
        }
    }
    Ok(cancelled)
}

async fn row_of(cx: &Context<'_>, owner: &Owner, id: &str) -> Result<Row, ApiError> {
    let rows = cx
        .query(sql!(select!("AND id = ?4"), &cx.tenant.id, &owner.consumer_id, cx.now(), id))
        .await?;
    rows.into_iter().next().ok_or_else(|| {
        ApiError::not_found("unknown_job", format_args!("you have no job {}", quoted(id)))
    })
}

fn describe(cx: &Context<'_>, row: &Row, shows_secret: bool) -> Result<Job, StoreError> {
    let time = |column| row.integer(column).ok().map(Time::from_millisecond);
    let count = |column| row.integer(column).map(i64::unsigned_abs);
    let Spec { reading, source } = row.json(11)?;
    let status = match (row.text(2)?, time(7)) {
        ("open", None) => JobStatus::Queued,
        ("open", Some(_)) => JobStatus::Running,
        ("done", _) => JobStatus::Done,
        _ => JobStatus::Cancelled,
    };
    let (total, succeeded, failed) = (count(3)?, count(4)?, count(5)?);
    let (done, left) = (succeeded + failed, total.saturating_sub(succeeded + failed));
    let running = time(7).map_or(0.0, |started| elapsed(started.0, cx.now()).as_secs_f64());
    let (url, by_rates) = match &source {
        Source::List { least_time } => (None, least_time.as_secs_f64() - running),
        Source::Crawl(crawl) => {
            let start = &crawl.scope.start;
            (Some(start.to_string()), left as f64 / reading.pace(cx, start).requests_per_second)
        }
        Source::Walk(_) => (None, 0.0),
    };
    // The rates give the least, and progress so far tells if the hosts are slower than that.
    let by_progress = if done == 0 { 0.0 } else { running * left as f64 / done as f64 };
    Ok(Job {
        id: row.text(0)?.to_owned(),
        status,
        reading: reading.kind,
        url,
        total,
        succeeded,
        failed,
        seconds_left: if status.has_ended() {
            0
        } else {
            by_rates.max(by_progress).max(1.0).ceil() as u64
        },
        bytes: count(6)?,
        created_at: Time::from_millisecond(row.integer(1)?),
        ended_at: time(8),
        expires_at: time(9),
        error: row.optional_json(10)?,
        webhook: webhooks::describe(row, 13, shows_secret)?,
    })
}
