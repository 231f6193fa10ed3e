//! One check of a watch: it reads the page past the cache, and stores what has changed.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use sitely_api::{Change, ChangeKind, Time, WatchStatus};
use sitely_fetch::{Failure, FailureKind};
use sitely_kv_adapters::{Statement, after, elapsed};

use super::compare::truncate;
use super::stored::{Baseline, Standing, StoredWatch};
use crate::base::{ApiError, error_body, sql};
use crate::context::Context;
use crate::owners::usage_if;
use crate::readings::Outcome;

const AT_ONCE: i64 = 8;
const FAILURES_WHEN_UNREADABLE: u32 = 3;
/// A page that has failed is checked again within this time, until it counts as unreadable.
const RECHECK_WITHIN: Duration = Duration::from_secs(3600);
const KEPT_CHANGES: i64 = 100;
/// D1's 2,000,000, less the row's other columns.
const MAX_BASELINE_BYTES: usize = 1_900_000;
/// How long a check waits for a refusal that gives no time.
const PAUSE: Duration = Duration::from_secs(1);

/// Checks some that are due, with tenants taking turns, and says whether there were any.
pub(crate) async fn check_due(cx: &Context<'_>) -> Result<bool, ApiError> {
    let claim = sql!(
        "UPDATE watches SET due_at = ?2 WHERE id IN (SELECT id FROM watches WHERE due_at <= ?1
             ORDER BY row_number() OVER (PARTITION BY tenant_id ORDER BY due_at), due_at LIMIT ?3) RETURNING id",
        cx.now(), cx.deadline, AT_ONCE
    );
    let rows = cx.query(claim).await?;
    let checks = rows.iter().map(async |row| check_scheduled(cx, row.text(0)?).await);
    join_all(checks).await.into_iter().try_for_each(|checked| checked)?;
    Ok(!rows.is_empty())
}

async fn check_scheduled(cx: &Context<'_>, id: &str) -> Result<(), ApiError> {
    let Some(watch) = StoredWatch::load(cx, id).await? else { return Ok(()) };
    let Some(mut own) = watch.owner.context(cx, &watch.tenant_id).await? else {
        return Ok(cx.query(sql!("DELETE FROM watches WHERE id = ?1", id)).await.map(drop)?);
    };
    own.base_terms.is_bulk = true;
    if let Err(refusal) = check(&own, watch).await? {
        let due_at = after(cx.now(), refusal.retry_after.unwrap_or_default().max(PAUSE));
        cx.query(sql!("UPDATE watches SET due_at = ?2 WHERE id = ?1", id, due_at)).await?;
    }
    Ok(())
}

/// The same for a caller, who waits for the gate as long as its request can.
pub(super) async fn check_and_wait(
    cx: &Context<'_>,
    id: &str,
) -> Result<Result<Option<Change>, Failure>, ApiError> {
    loop {
        let Some(watch) = StoredWatch::load(cx, id).await? else { return Ok(Ok(None)) };
        let refusal = match check(cx, watch).await? {
            Err(refusal) => refusal,
            checked => return Ok(checked),
        };
        let wait = refusal.retry_after.unwrap_or_default().max(PAUSE);
        if wait > elapsed(cx.now(), cx.deadline) / 2 {
            return Ok(Err(refusal));
        }
        cx.platform.runtime.sleep(wait).await;
    }
}

/// The inner error is a refusal of our own gate's, which says nothing of the page.
async fn check(
    cx: &Context<'_>,
    mut watch: StoredWatch,
) -> Result<Result<Option<Change>, Failure>, ApiError> {
    let journal = cx.journal.fork();
    let cx = &cx.fork(&journal, Some(&watch.owner.key_hash));
    let outcome = watch.spec.reading.read(cx, watch.spec.url.as_str()).await?;
    cx.count(|usage| usage.requests = i64::from(cx.base_terms.is_bulk));
    cx.count_in_metrics();
    let is_wait = |failure: &&Failure| {
        failure.is_refusal()
            && failure.is_passing()
            && !(failure.kind == FailureKind::Timeout && cx.fetches() > 0)
    };
    if let Some(refusal) = outcome.failure.as_ref().filter(is_wait) {
        return Ok(Err(refusal.clone()));
    }
    // Another check may have been stored meanwhile, and then this one is compared with that.
    while watch.standing.checked_at <= Some(cx.started) {
        let (change, statements) = conclude(cx, &watch, &outcome);
        cx.batch(statements).await?;
        let Some(stored) = StoredWatch::load(cx, &watch.id).await? else { break };
        if stored.standing.check_id == *cx.platform.request_id {
            if change.is_some() {
                cx.platform.ok_or_log(cx.platform.runtime.request_slice(Duration::ZERO).await);
            }
            return Ok(Ok(change));
        }
        watch = stored;
    }
    Ok(Ok(None))
}

/// The change, and the statements that store it unless the watch has moved on.
fn conclude(
    cx: &Context<'_>,
    watch: &StoredWatch,
    outcome: &Outcome,
) -> (Option<Change>, Vec<Statement>) {
    let (id, revision, before) = (&watch.id, watch.revision, &watch.standing);
    let mut standing = Standing {
        checked_at: Some(cx.started),
        check_id: cx.platform.request_id.to_string(),
        ..Standing::default()
    };
    let (kind, mut fields, baseline) = match read_baseline(watch, outcome) {
        Ok((baseline, json)) => {
            let fields =
                watch.baseline.as_ref().map(|old| old.changes_to(&baseline)).unwrap_or_default();
            let kind = match before.status {
                WatchStatus::Gone | WatchStatus::Unreadable => Some(ChangeKind::Restored),
                _ => (!fields.is_empty()).then_some(ChangeKind::Changed),
            };
            standing.status = WatchStatus::Live;
            (kind, fields, Some(json))
        }
        Err(error) => {
            let is_gone = error.kind == "not_found";
            standing.failures = if is_gone { 0 } else { before.failures + 1 };
            let (status, kind) = match standing.failures {
                0 => (WatchStatus::Gone, ChangeKind::Gone),
                FAILURES_WHEN_UNREADABLE.. => (WatchStatus::Unreadable, ChangeKind::Unreadable),
                _ => (before.status, ChangeKind::Unreadable),
            };
            (standing.status, standing.error) = (status, Some(error));
            // A page that is not there yet has not gone.
            let is_news = status != before.status
                && (before.status, status) != (WatchStatus::Pending, WatchStatus::Gone);
            (is_news.then_some(kind), Vec::new(), None)
        }
    };
    let change = kind.map(|kind| Change {
        id: format!("chg_{}_{revision}", id.trim_start_matches("watch_")),
        at: Time(cx.now()),
        kind,
        truncated: truncate(&mut fields),
        fields,
        error: standing.error.clone(),
    });
    let is_in_doubt = (1..FAILURES_WHEN_UNREADABLE).contains(&standing.failures);
    let due_at = after(
        cx.started,
        if is_in_doubt { watch.spec.every.min(RECHECK_WITHIN) } else { watch.spec.every },
    );
    let usage = watch.owner.count_usage(
        cx,
        usage_if!("EXISTS (SELECT 1 FROM watches WHERE id = ?9 AND revision = ?10)"),
    );
    let update = sql!(
        "UPDATE watches SET revision = revision + 1, due_at = ?3, standing = ?4, baseline = coalesce(?5, baseline),
             bytes = 1000 + coalesce(octet_length(?5), octet_length(baseline), 0)
                 + (SELECT coalesce(sum(octet_length(change)), 0) FROM watch_changes WHERE watch_id = ?1)
         WHERE id = ?1 AND revision = ?2",
        id, revision, due_at, json!(standing).to_string(), baseline
    );
    let statements = change
        .iter()
        .flat_map(|change| store(watch, change))
        .chain([usage.bind(id).bind(revision), update])
        .collect();
    (change, statements)
}

/// With its JSON.
fn read_baseline(
    watch: &StoredWatch,
    outcome: &Outcome,
) -> Result<(Baseline, String), sitely_api::ErrorBody> {
    if let Some(error) = outcome.error() {
        return Err(error);
    }
    let baseline = Baseline::of(&watch.spec, outcome);
    let json = json!(baseline).to_string();
    let message =
        format_args!("what is watched has more than the limit of {MAX_BASELINE_BYTES} bytes");
    (json.len() <= MAX_BASELINE_BYTES)
        .then_some((baseline, json))
        .ok_or_else(|| error_body(Failure::new(FailureKind::LimitExceeded, message)))
}

/// The change and its event, in place of the oldest.
fn store(StoredWatch { id, revision, spec, .. }: &StoredWatch, change: &Change) -> [Statement; 4] {
    let mut data = json!({"watchId": id, "url": spec.url});
    data.as_object_mut()
        .into_iter()
        .for_each(|data| data.extend(json!(change).as_object().cloned().unwrap_or_default()));
    let event = json!({"type": format!("watch.{}", data["kind"].as_str().unwrap_or_default()), "timestamp": change.at, "data": data});
    let add_change = "INSERT INTO watch_changes SELECT id, revision, tenant_id, ?3 FROM watches WHERE id = ?1 AND revision = ?2";
    let add_event = "INSERT INTO deliveries (id, tenant_id, source_id, created_at, due_at, webhook, body)
         SELECT ?3, tenant_id, id, ?4, ?4, webhook, ?5 FROM watches WHERE id = ?1 AND revision = ?2 AND webhook IS NOT NULL";
    let old_changes = "DELETE FROM watch_changes WHERE rowid IN (SELECT rowid FROM watch_changes WHERE watch_id = ?1 ORDER BY revision DESC LIMIT -1 OFFSET ?2)";
    // One that is still being tried has its day, as long as there are not ten times too many.
    let old_events = "DELETE FROM deliveries WHERE id IN (SELECT id FROM (SELECT id, due_at, row_number() OVER (ORDER BY created_at DESC) AS place
         FROM deliveries WHERE source_id = ?1) WHERE place > iif(due_at IS NULL, ?2, 10 * ?2))";
    [
        sql!(add_change, id, *revision, json!(change).to_string()),
        sql!(
            add_event,
            id,
            *revision,
            format!("msg_{}", change.id),
            change.at.0,
            event.to_string()
        ),
        sql!(old_changes, id, KEPT_CHANGES),
        sql!(old_events, id, KEPT_CHANGES),
    ]
}
