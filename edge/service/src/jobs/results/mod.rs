//! A job's results: a page of them at a time, or all as one file.

mod csv;
mod export;
mod rows;

use serde_json::value::RawValue;
use sitely_api::{Job, JobResults};
use sitely_kv_adapters::StoreError;

pub(crate) use self::export::export;
pub(crate) use self::rows::Which;
pub(super) use self::rows::{add, add_columns, numbered};
use super::manage;
use crate::base::ApiError;
use crate::context::{Context, Seal};

/// The job, and up to `limit` of its results in the order that they came.
pub(crate) async fn page(
    cx: &Context<'_>,
    id: &str,
    which: Which,
    cursor: Option<&str>,
    limit: usize,
) -> Result<(Job, JobResults), ApiError> {
    // The job is read first, so that if it has ended no result is still to come.
    let (job, seal) = (manage::show(cx, id).await?, Seal::new(cx, "results", &[id.as_bytes()]));
    let after = seal.position(cursor)?.unwrap_or(0);
    let rows = cx.query(rows::as_they_came(id, which, after, limit)).await?;
    let last = rows.last().map_or(Ok(after), |row| row.integer(0))?;
    let has_more =
        !rows.is_empty() && !cx.query(rows::any_after(id, which, last)).await?.is_empty();
    let result = |row: &sitely_kv_adapters::Row| {
        RawValue::from_string(row.text(1)?.to_owned()).map_err(StoreError::database)
    };
    let cursor = (has_more || !job.status.has_ended()).then(|| seal.cursor(&last));
    Ok((
        job,
        JobResults {
            results: rows.iter().map(result).collect::<Result<_, _>>()?,
            cursor,
            has_more,
        },
    ))
}
