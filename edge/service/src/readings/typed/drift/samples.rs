//! Samples of what live pages gave, and the suspicions that they lead to.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::json;
use sha2::{Digest, Sha256};
use sitely_kv_adapters::{Row, Statement, StoreError};
use sitely_site::{PageData, ReadError, Target};

use super::evidence::{Evidence, LEAST_WATCHED_RATE};
use super::suspicion::{is_suspected, origin_of, suspect};
use super::{fixtures, rounds};
use crate::base::sql;
use crate::context::Context;
use crate::readings::typed::live::{self, Failed, Live};

/// The samples kept of one page of one origin.
const WINDOW: i64 = 200;
const RETENTION: Duration = Duration::from_secs(30 * 24 * 3600);
/// What stands for a field where the whole page is not recognised.
const VALIDATE: &str = "validate";

/// From each optional field that was tried to 1 (present), 0 (absent) or -1 (malformed).
type Observed = BTreeMap<String, i8>;

/// A statement whose `?1` to `?4` are the package's owner and digest, the origin and the page.
fn about_page(cx: &Context<'_>, target: &Target<'_>, text: &'static str) -> Statement {
    let (site, origin) = (target.site, origin_of(target).unwrap_or_default());
    sql!(text, &cx.owner_of(site).id, hex::encode(site.digest), origin, &target.page.key)
}

/// The field at fault. An outage, a block, a limit or half a page is not drift.
fn broken_field(failed: &Failed) -> Option<&str> {
    match failed.misread.as_ref()? {
        ReadError::MissingData { field, .. }
        | ReadError::MalformedData { field, .. }
        | ReadError::Validation { field } => Some(field),
        ReadError::UnexpectedPage { .. } | ReadError::NotJson(_) => Some(VALIDATE),
        _ => None,
    }
}

/// Takes a live extraction as its URL's sample. That can never fail the request.
pub(crate) async fn observe(cx: &Context<'_>, target: &Target<'_>, outcome: &Result<Live, Failed>) {
    cx.platform.ok_or_log(sample(cx, target, outcome).await);
}

async fn sample(
    cx: &Context<'_>,
    target: &Target<'_>,
    outcome: &Result<Live, Failed>,
) -> Result<(), StoreError> {
    let declared: BTreeMap<_, _> =
        target.page.resources.iter().flat_map(|resource| resource.optional_fields()).collect();
    let (failure, observed) = match outcome {
        Ok(Live { data: Some(page), .. }) => (None, observed_in(page, &declared)),
        Err(failed) if let Some(field) = broken_field(failed) => (Some(field), Observed::new()),
        _ => return Ok(()),
    };
    let add = about_page(
        cx,
        target,
        "INSERT OR REPLACE INTO drift_samples VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
    );
    let add = add
        .bind(hex::encode(&Sha256::digest(target.url.as_str())[..8]))
        .bind(cx.now())
        .bind(failure)
        .bind(json!(observed).to_string());
    let trim = about_page(
        cx,
        target,
        "DELETE FROM drift_samples WHERE rowid IN (
             SELECT rowid FROM drift_samples WHERE tenant_id = ?1 AND digest = ?2 AND origin = ?3 AND page = ?4 ORDER BY rowid DESC LIMIT -1 OFFSET ?5)",
    );
    cx.batch(vec![add, trim.bind(WINDOW), rounds::keep_up(cx, target.site)]).await?;

    // Only what is wrong with this sample can have tipped a test.
    let absent = observed
        .iter()
        .filter(|(field, seen)| **seen < 1 && declared[*field] >= LEAST_WATCHED_RATE);
    let doubted: Vec<_> = failure
        .into_iter()
        .chain(absent.map(|(field, _)| field.as_str()))
        .filter(|field| !is_suspected(cx, target, field))
        .collect();
    if doubted.is_empty() {
        return Ok(());
    }
    let read = about_page(
        cx,
        target,
        "SELECT failure, observed FROM drift_samples WHERE tenant_id = ?1 AND digest = ?2 AND origin = ?3 AND page = ?4 ORDER BY rowid",
    );
    let rows = cx.query(read).await?;
    let window: Vec<(_, Observed)> =
        rows.iter().map(|row: &Row| (row.text(0).ok(), row.json(1).unwrap_or_default())).collect();
    for field in doubted {
        let rate = declared.get(field).copied().filter(|_| failure.is_none());
        let mut evidence = Evidence::new(rate.unwrap_or(1.0), declared.len() + 1);
        for (failure, observed) in &window {
            let is_present = match (rate, failure) {
                (Some(_), _) => observed.get(field).map(|seen| *seen == 1),
                // A page that failed in another way says nothing of this one.
                (None, Some(broken)) => (*broken == field).then_some(false),
                (None, None) => Some(true),
            };
            is_present.inspect(|is_present| evidence.add(*is_present));
        }
        let (pages, present) = evidence.run;
        match rate {
            _ if !evidence.is_enough() => {}
            Some(rate) => {
                let signal = if observed[field] < 0 { "field_error" } else { "presence" };
                let message = format!(
                    "`{field}` is declared on {:.0}% of pages, and was on {present} of the last {pages}",
                    rate * 100.0
                );
                suspect(cx, target, field, signal, message).await?;
            }
            // Anyone can ask for URLs that are not this kind of page, so a known one has the last word.
            None if field == VALIDATE && fixtures::one_still_reads(cx, target).await => {
                let forget = "DELETE FROM drift_samples WHERE tenant_id = ?1 AND digest = ?2 AND origin = ?3 AND page = ?4 AND failure = 'validate'";
                cx.query(about_page(cx, target, forget)).await?;
            }
            None => {
                let signal = if field == VALIDATE { "validation" } else { "field_error" };
                let (failed, page) = (pages - present, &target.page.key);
                let message =
                    format!("`{field}` failed on {failed} of the last {pages} `{page}` pages");
                suspect(cx, target, field, signal, message).await?;
            }
        }
    }
    Ok(())
}

/// Within a list, a field counts as present if any item has it.
fn observed_in(page: &PageData, declared: &BTreeMap<String, f64>) -> Observed {
    let was_cut_off = |report: &sitely_site::FieldReport| {
        report.reason.as_ref().is_some_and(|reason| reason.starts_with("the follow-up request"))
    };
    let tried = page
        .fields
        .iter()
        .filter(|(path, report)| declared.contains_key(path) && !was_cut_off(report));
    tried
        .map(|(path, report)| {
            (path.clone(), if report.present > 0 { 1 } else { -i8::from(report.malformed > 0) })
        })
        .collect()
}

/// Fetches a group of fixtures again. One page may have been taken down. If none that answers can be read, the package is suspected.
pub(crate) async fn check_fixtures(
    cx: &Context<'_>,
    group: &[Target<'_>],
) -> Result<(), StoreError> {
    let (mut broken, mut reads) = (None, false);
    for target in group {
        let live = live::extract(cx, target, None, true).await;
        observe(cx, target, &live).await;
        reads |= live.is_ok();
        broken = broken.or(live
            .err()
            .filter(|failed| broken_field(failed).is_some())
            .map(|failed| (target, failed)));
    }
    let Some((target, failed)) = broken.filter(|_| !reads) else { return Ok(()) };
    let message = format!("the fixtures' pages no longer read: {}", failed.failure.message);
    match broken_field(&failed).unwrap_or_default() {
        field if is_suspected(cx, target, field) => Ok(()),
        field => suspect(cx, target, field, "fixtures", message).await,
    }
}

/// Deletes up to `limit` old samples and as many reports, and says how many at most.
pub(crate) async fn sweep(cx: &Context<'_>, limit: usize) -> Result<usize, StoreError> {
    let mut most = 0;
    // The oldest rows have the lowest ids, so neither needs an index.
    for delete in [
        "DELETE FROM drift_samples WHERE taken_at < ?1 AND rowid IN (SELECT rowid FROM drift_samples ORDER BY rowid LIMIT ?2) RETURNING 1",
        "DELETE FROM drift_reports WHERE reported_at < ?1 AND rowid IN (SELECT rowid FROM drift_reports ORDER BY rowid LIMIT ?2) RETURNING 1",
    ] {
        most = most.max(cx.query(sql!(delete, cx.ago(RETENTION), limit as i64)).await?.len());
    }
    Ok(most)
}
