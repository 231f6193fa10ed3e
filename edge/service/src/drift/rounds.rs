//! Rounds: a package's fixtures' URLs, fetched again. A package gets them once it has been used or installed.

use std::time::Duration;

use sitely_fetch::FailureKind;
use sitely_kv_adapters::{Statement, StoreError, after, elapsed};
use sitely_site::{Site, Target};

use super::{broken_field, is_suspected, observe, origin_of, suspect, webhook};
use crate::answer::ApiError;
use crate::call::Call;
use crate::extract::extract_live;

const EVERY: Duration = Duration::from_secs(24 * 3600);
/// However many reports there are.
const LEAST_TIME_BETWEEN: Duration = Duration::from_secs(600);
/// If whoever is doing a step dies, it is done again after this long.
const STEP_LEASE: Duration = Duration::from_secs(120);
const FIXTURES_PER_STEP: usize = 3;
/// Of a slice's fetches, no step is begun after this many. The rest are the sitemap walker's.
const FETCHES_PER_SLICE: usize = 10;
const SAMPLES_KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

fn schedule(tenant: &str, package: &str, sql: &'static str) -> Statement {
    Statement::new(sql).bind(tenant).bind(package)
}

pub(super) fn keep_up(call: &Call<'_>, site: &Site) -> Statement {
    let add = "INSERT OR IGNORE INTO drift_rounds (tenant_id, package, due_at) VALUES (?1, ?2, ?3)";
    schedule(&call.owner_of(site).id, &site.id, add).bind(after(call.now(), EVERY))
}

/// For a version that has just come into use.
pub(crate) fn start(call: &Call<'_>, package: &str) -> Statement {
    schedule(
        &call.tenant.id,
        package,
        "INSERT OR REPLACE INTO drift_rounds (tenant_id, package, due_at) VALUES (?1, ?2, ?3)",
    )
    .bind(after(call.now(), STEP_LEASE))
}

/// For a consumer's report.
pub(crate) fn bring_forward(call: &Call<'_>, site: &Site) -> Statement {
    let upsert = "INSERT INTO drift_rounds (tenant_id, package, due_at) VALUES (?1, ?2, ?3)
        ON CONFLICT DO UPDATE SET due_at = min(due_at, max(?3, ended_at + ?4)) WHERE position = 0";
    schedule(&call.owner_of(site).id, &site.id, upsert)
        .bind(call.now())
        .bind(LEAST_TIME_BETWEEN.as_millis() as i64)
}

/// The fixtures that should give data, by page and origin.
fn steps(site: &Site) -> Vec<Vec<Target<'_>>> {
    let mut steps: Vec<Vec<Target<'_>>> = Vec::new();
    let fixtures =
        site.pages.iter().flat_map(|page| page.fixtures.iter().map(move |fixture| (page, fixture)));
    for target in fixtures
        .filter(|(_, fixture)| !fixture.error_case)
        .filter_map(|(page, fixture)| site.fixture_target(page, fixture).ok())
    {
        match steps.iter_mut().find(|step| is_alike(&step[0], &target)) {
            Some(step) => step.extend((step.len() < FIXTURES_PER_STEP).then_some(target)),
            None => steps.push(vec![target]),
        }
    }
    steps
}

fn is_alike(one: &Target<'_>, other: &Target<'_>) -> bool {
    one.page.key == other.page.key && origin_of(one) == origin_of(other)
}

pub(super) async fn a_fixture_still_reads(call: &Call<'_>, like: &Target<'_>) -> bool {
    let Some(target) = steps(like.site).into_iter().flatten().find(|target| is_alike(target, like))
    else {
        return false;
    };
    // One that has to wait for its host has not failed either.
    extract_live(call, &target, None, true)
        .await
        .err()
        .is_none_or(|failed| failed.failure.kind == FailureKind::RateLimited)
}

/// Does the steps that are due, while there is room. Says whether there may be more.
pub(crate) async fn run_slice(call: &Call<'_>, stop: &dyn Fn() -> bool) -> Result<bool, ApiError> {
    webhook::deliver(call).await?;
    for _ in 0..FETCHES_PER_SLICE {
        if call.fetches() >= FETCHES_PER_SLICE
            || elapsed(call.started, call.now()) > call.settings.request_timeout / 6
            || stop()
        {
            break;
        }
        let claim = Statement::new(
            "UPDATE drift_rounds SET due_at = ?2 WHERE rowid = (SELECT rowid FROM drift_rounds WHERE due_at <= ?1 ORDER BY due_at LIMIT 1)
             RETURNING tenant_id, package, position",
        );
        let rows = call.query(claim.bind(call.now()).bind(after(call.now(), STEP_LEASE))).await?;
        let Some(row) = rows.first() else { return Ok(false) };
        let (tenant, package, position) = (row.text(0)?, row.text(1)?, row.integer(2)?);
        let owner = call.as_tenant(tenant).await?;
        let site = match &owner {
            Some(owner) => owner.in_use(package).await?.filter(|site| {
                owner.owner_of(site).id == tenant && !owner.standing(site).review.removed
            }),
            None => None,
        };
        let Some((owner, site)) = owner.as_ref().zip(site) else {
            call.query(schedule(
                tenant,
                package,
                "DELETE FROM drift_rounds WHERE tenant_id = ?1 AND package = ?2",
            ))
            .await?;
            continue;
        };
        let steps = steps(site);
        if let Some(step) = steps.get(position as usize) {
            check(owner, step).await?;
        }
        let next = if (position as usize) + 1 < steps.len() {
            schedule(tenant, package, "UPDATE drift_rounds SET position = position + 1, due_at = ?3 WHERE tenant_id = ?1 AND package = ?2").bind(call.now())
        } else {
            let end = "UPDATE drift_rounds SET position = 0, ended_at = ?3, due_at = ?4 WHERE tenant_id = ?1 AND package = ?2";
            schedule(tenant, package, end).bind(call.now()).bind(after(call.now(), EVERY))
        };
        call.query(next).await?;
    }
    Ok(true)
}

/// One page may have been taken down. If none that answers can be read, the package is suspected.
async fn check(call: &Call<'_>, step: &[Target<'_>]) -> Result<(), StoreError> {
    let (mut broken, mut reads) = (None, false);
    for target in step {
        let live = extract_live(call, target, None, true).await;
        observe(call, target, live.as_ref().map(|live| live.data.as_ref())).await;
        reads |= live.is_ok();
        broken = broken.or(live
            .err()
            .filter(|failed| broken_field(failed).is_some())
            .map(|failed| (target, failed)));
    }
    let Some((target, failed)) = broken.filter(|_| !reads) else { return Ok(()) };
    let message = format!("the fixtures' pages no longer read: {}", failed.failure.message);
    match broken_field(&failed).unwrap_or_default() {
        field if is_suspected(call, target, field) => Ok(()),
        field => suspect(call, target, field, "fixtures", message).await,
    }
}

/// Deletes up to `limit` old samples and as many reports, and says how many at most.
pub(crate) async fn sweep(call: &Call<'_>, limit: usize) -> Result<usize, StoreError> {
    let (horizon, mut most) = (call.now().checked_sub(SAMPLES_KEPT_FOR).unwrap_or_default(), 0);
    // The oldest rows have the lowest ids, so neither needs an index.
    for sql in [
        "DELETE FROM drift_samples WHERE taken_at < ?1 AND rowid IN (SELECT rowid FROM drift_samples ORDER BY rowid LIMIT ?2) RETURNING 1",
        "DELETE FROM drift_reports WHERE reported_at < ?1 AND rowid IN (SELECT rowid FROM drift_reports ORDER BY rowid LIMIT ?2) RETURNING 1",
    ] {
        most = most.max(
            call.platform
                .database
                .query(Statement::new(sql).bind(horizon).bind(limit as i64))
                .await?
                .len(),
        );
    }
    Ok(most)
}
