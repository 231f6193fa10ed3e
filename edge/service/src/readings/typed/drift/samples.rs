//! The stored samples of each page.
//!
//! Writing one costs as much as storing the page. So once a page has its fill, only one extraction in eight is
//! sampled, and every one that follows a doubtful sample. Neither rule looks at the sample itself, which would
//! bias the test.

use std::time::Duration;

use serde_json::json;
use sha2::{Digest, Sha256};
use sitely_kv_adapters::{Statement, StoreError};
use sitely_site::Target;

use super::rounds;
use super::sample::{Sample, declared_rates};
use super::suspicion::origin_of;
use crate::base::sql;
use crate::context::Context;

/// The samples kept of one page of one origin.
const WINDOW: i64 = 200;
const RETENTION: Duration = Duration::from_secs(30 * 24 * 3600);
const ONE_IN: u8 = 8;
/// The absence of a field that is declared this often makes a sample doubtful.
const USUAL_RATE: f64 = 0.8;

/// A row as a [`Sample`].
macro_rules! as_json {
    () => {
        "json_array(failure, json(observed), source, json_array(repeats, coalesce(same_since, taken_at), taken_at, json(earlier)))"
    };
}

/// A statement whose `?1` to `?4` are the package's owner and digest, the origin and the page.
fn about_page(cx: &Context<'_>, target: &Target<'_>, text: &'static str) -> Statement {
    let (site, origin) = (target.site, origin_of(target).unwrap_or_default());
    sql!(text, &cx.owner_of(site).id, hex::encode(site.digest), origin, &target.page.key)
}

/// Stores the sample as its URL's, unless it is passed over. Returns the page's samples if they are wanted, with
/// this one last.
pub(super) async fn add(
    cx: &Context<'_>,
    target: &Target<'_>,
    sample: &Sample,
    Keeping { always, with_window }: Keeping,
) -> Result<Option<Vec<Sample>>, StoreError> {
    let insert = about_page(
        cx,
        target,
        concat!(
            "INSERT OR REPLACE INTO drift_samples (tenant_id, digest, origin, page, url_hash, taken_at, failure, observed, is_doubtful, source, repeats, same_since, earlier)
             SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, coalesce((SELECT consumer_id FROM api_keys WHERE hash = ?10), ?10),
                 iif(is_same, repeats + 1, 1), iif(is_same, since, ?6), iif(is_same, earlier, last)
             FROM (SELECT 1) LEFT JOIN (
                 SELECT failure IS ?7 AND observed = ?8 AS is_same, repeats, coalesce(same_since, taken_at) AS since, earlier, json_array(failure, json(observed)) AS last
                 FROM drift_samples WHERE tenant_id = ?1 AND digest = ?2 AND origin = ?3 AND page = ?4 AND url_hash = ?5)
             WHERE ?11 OR (SELECT taken < ?12 OR is_doubtful FROM (
                 SELECT count(*) AS taken, max(rowid), is_doubtful FROM drift_samples WHERE tenant_id = ?1 AND digest = ?2 AND origin = ?3 AND page = ?4))
             RETURNING ", as_json!(), ", CASE WHEN ?13 THEN (SELECT json_group_array(", as_json!(), ") FROM (
                 SELECT * FROM drift_samples WHERE tenant_id = ?1 AND digest = ?2 AND origin = ?3 AND page = ?4 AND url_hash != ?5 ORDER BY rowid)) END"
        ),
    );
    let lacks = |(field, rate): (String, f64)| {
        rate >= USUAL_RATE && sample.has(&field, true) == Some(false)
    };
    let is_doubtful = sample.failure.is_some() || declared_rates(target).into_iter().any(lacks);
    // A tenant can make as many consumers as it likes.
    let source =
        if cx.tenant.is_root() { cx.key_hash().unwrap_or_default() } else { &cx.tenant.id };
    let insert = insert
        .bind(hex::encode(&Sha256::digest(target.url.as_str())[..8]))
        .bind(cx.now())
        .bind(sample.failure.as_ref())
        .bind(json!(sample.observed).to_string())
        .bind(is_doubtful)
        .bind(source)
        .bind(always || cx.platform.runtime.random()[0].is_multiple_of(ONE_IN))
        .bind(WINDOW)
        .bind(with_window);
    let rows = cx.query(insert).await?;
    let Some(row) = rows.first() else { return Ok(None) };

    let trim = about_page(
        cx,
        target,
        "DELETE FROM drift_samples WHERE rowid IN (
             SELECT rowid FROM drift_samples WHERE tenant_id = ?1 AND digest = ?2 AND origin = ?3 AND page = ?4 ORDER BY rowid DESC LIMIT -1 OFFSET ?5)",
    );
    let (platform, upkeep) =
        (cx.platform.clone(), vec![trim.bind(WINDOW), rounds::keep_up(cx, target.site)]);
    let upkeep = async move { _ = platform.ok_or_log(platform.database.batch(upkeep).await) };
    cx.platform.runtime.defer(Box::pin(upkeep)).await;

    let mut window: Vec<Sample> = if with_window { row.json(1)? } else { return Ok(None) };
    window.push(row.json(0)?);
    Ok(Some(window))
}

#[derive(Clone, Copy)]
pub(super) struct Keeping {
    /// Whether it must not be passed over.
    pub(super) always: bool,
    /// Whether the page's other samples are wanted.
    pub(super) with_window: bool,
}

/// The statement that deletes the page's samples that lack a field: all of them, or one source's.
pub(super) fn forget_lacking(
    cx: &Context<'_>,
    target: &Target<'_>,
    field: &str,
    source: Option<&str>,
) -> Statement {
    let delete = "DELETE FROM drift_samples WHERE tenant_id = ?1 AND digest = ?2 AND origin = ?3 AND page = ?4 AND source = coalesce(?6, source)
         AND (failure = ?5 OR EXISTS (SELECT 1 FROM json_each(observed) WHERE key = ?5 AND value < 1))";
    about_page(cx, target, delete).bind(field).bind(source)
}

/// The statement after which each of the page's URLs counts once again.
pub(super) fn end_streaks(cx: &Context<'_>, target: &Target<'_>) -> Statement {
    about_page(
        cx,
        target,
        "UPDATE drift_samples SET repeats = 1 WHERE tenant_id = ?1 AND digest = ?2 AND origin = ?3 AND page = ?4 AND repeats > 1",
    )
}

/// Deletes up to `limit` old samples and as many reports, and says how many at most.
pub(crate) async fn sweep(cx: &Context<'_>, limit: usize) -> Result<usize, StoreError> {
    let mut most = 0;
    // The oldest rows have the lowest ids, so neither needs an index. While the first is young, no other is read.
    for delete in [
        "DELETE FROM drift_samples WHERE taken_at < ?1 AND rowid IN (SELECT rowid FROM drift_samples ORDER BY rowid
             LIMIT coalesce((SELECT (taken_at < ?1) * ?2 FROM drift_samples ORDER BY rowid LIMIT 1), 0)) RETURNING 1",
        "DELETE FROM drift_reports WHERE reported_at < ?1 AND rowid IN (SELECT rowid FROM drift_reports ORDER BY rowid
             LIMIT coalesce((SELECT (reported_at < ?1) * ?2 FROM drift_reports ORDER BY rowid LIMIT 1), 0)) RETURNING 1",
    ] {
        most = most.max(cx.query(sql!(delete, cx.ago(RETENTION), limit as i64)).await?.len());
    }
    Ok(most)
}
