//! Deletes the jobs that are past their retention, and ends those that have run for too long.

use std::time::Duration;

use serde_json::json;
use sitely_kv_adapters::{Row, StoreError};

use super::ending;
use crate::base::{ApiError, sql};
use crate::context::Context;
use crate::state::ROWS_PER_DELETE;

const MAX_DAYS: u64 = 30;
const JOBS_AT_ONCE: usize = 200;

macro_rules! deletion {
    ($table:literal, $key:literal) => {
        concat!(
            "DELETE FROM ",
            $table,
            " WHERE (",
            $key,
            ") IN (SELECT ",
            $key,
            " FROM ",
            $table,
            " WHERE job_id IN (SELECT value FROM json_each(?1)) LIMIT ?2) RETURNING 1"
        )
    };
}

const DELETIONS: [&str; 5] = [
    // D1 refuses a statement that changes gigabytes.
    "DELETE FROM job_results WHERE rowid IN (SELECT id FROM (SELECT id, sum(bytes) OVER (ORDER BY id) - bytes AS freed FROM (
         SELECT rowid AS id, octet_length(value) AS bytes FROM job_results WHERE job_id IN (SELECT value FROM json_each(?1)) LIMIT ?2))
     WHERE freed < 32 << 20) RETURNING 1",
    deletion!("job_items", "job_id, host, due_at, number"),
    deletion!("job_queues", "job_id, host"),
    deletion!("job_seen", "job_id, key"),
    deletion!("job_columns", "rowid"),
];

/// One slice of it. Says whether there may be more.
pub(crate) async fn sweep(cx: &Context<'_>) -> Result<bool, StoreError> {
    let too_old = "SELECT id FROM jobs WHERE state = 'open' AND created_at < ?1 LIMIT 20";
    let too_old =
        cx.query(sql!(too_old, cx.ago(Duration::from_secs(MAX_DAYS * 24 * 3600)))).await?;
    let why = ApiError::conflict(
        "limit_exceeded",
        format_args!("the job had not ended after {MAX_DAYS} days"),
    )
    .body;
    for id in ids_in(&too_old)? {
        cx.batch(ending::cancel(cx, id, Some(&why)).into()).await?;
    }
    // A webhook has its day of retries, however short the retention.
    let expired = "SELECT id FROM jobs WHERE expires_at <= ?1
         AND (state = 'deleted' OR NOT EXISTS (SELECT 1 FROM deliveries WHERE source_id = jobs.id AND due_at IS NOT NULL)) LIMIT ?2";
    let expired = cx.query(sql!(expired, cx.now(), JOBS_AT_ONCE as i64)).await?;
    Ok(!expired.is_empty()
        && (delete_some(cx, &ids_in(&expired)?).await? || expired.len() == JOBS_AT_ONCE))
}

/// Deletes some of these jobs' rows, and says whether they may have more. If not, they are gone.
pub(super) async fn delete_some(cx: &Context<'_>, ids: &[&str]) -> Result<bool, StoreError> {
    let (ids, mut has_more) = (json!(ids).to_string(), false);
    for delete in DELETIONS {
        has_more |= !cx.query(sql!(delete, &ids, ROWS_PER_DELETE as i64)).await?.is_empty();
    }
    if !has_more {
        let last = [
            "DELETE FROM deliveries WHERE source_id IN (SELECT value FROM json_each(?1))",
            "DELETE FROM jobs WHERE id IN (SELECT value FROM json_each(?1))",
        ];
        cx.batch(last.map(|delete| sql!(delete, &ids)).into()).await?;
    }
    Ok(has_more)
}

fn ids_in(rows: &[Row]) -> Result<Vec<&str>, StoreError> {
    rows.iter().map(|row| row.text(0)).collect()
}
