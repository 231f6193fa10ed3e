//! Keeps the cache within its budget of bytes.
//!
//! A running total would cost two more rows for each page. Instead each row's id is the count of bytes written
//! so far, which tells when the budget may have been passed. Only then is the cache measured.

use super::purges::forget;
use crate::{Platform, Row, Statement, StoreError};

/// A row's key, and its other short columns.
pub(super) const ROW_OVERHEAD_BYTES: i64 = 512;
/// D1 refuses a statement that changes gigabytes.
const MAX_BYTES_PER_DELETE: i64 = 32 << 20;
const MAX_ROWS_PER_DELETE: i64 = 1000;
/// Each takes from the share that is the largest by then.
const MAX_EVICTIONS_AT_ONCE: usize = 8;

/// SQL with a row's size where `$before` and `$after` meet.
macro_rules! sized {
    ($before:literal, $after:literal) => {
        Statement::new(concat!(
            $before,
            "octet_length(value) + 2 * octet_length(url) + 512",
            $after
        ))
    };
}

/// What one slice of deleting did.
#[derive(Debug, Clone, Copy, Default)]
pub struct Trimmed {
    pub rows: usize,
    /// Whether another slice would find more.
    pub more: bool,
}

/// Evicts rows if the cache is over `max_bytes`: from the tenant that has the most, those that expire first.
///
/// # Errors
/// The database fails.
pub async fn trim(platform: &Platform, max_bytes: u64) -> Result<Trimmed, StoreError> {
    let (database, max_bytes) = (&platform.database, max_bytes as i64);
    let at_most = Statement::new(
        "SELECT bytes + max(0, (SELECT coalesce(max(rowid), 0) FROM cache_rows) - position) FROM cache_size",
    );
    if first_integer(&database.query(at_most).await?)? <= max_bytes {
        return Ok(Trimmed::default());
    }
    // Some way under the budget, so that the next measuring is many writes away.
    let (target, mut trimmed) = (max_bytes - max_bytes / 16, Trimmed { rows: 0, more: true });
    for _ in 0..MAX_EVICTIONS_AT_ONCE {
        let measure = sized!(
            "UPDATE cache_size SET position = (SELECT coalesce(max(rowid), 0) FROM cache_rows), bytes = (SELECT coalesce(sum(",
            "), 0) FROM cache_rows INDEXED BY cache_rows_in_brief WHERE expires_at > 0) RETURNING bytes"
        );
        if first_integer(&database.query(measure).await?)? <= target {
            trimmed.more = false;
            break;
        }
        trimmed.rows += evict(platform, target).await?;
    }
    Ok(trimmed)
}

/// It measures for itself, so that several at once evict no more than one.
async fn evict(platform: &Platform, target: i64) -> Result<usize, StoreError> {
    let delete = sized!(
        "WITH sized AS NOT MATERIALIZED (SELECT rowid AS id, expires_at, share, ",
        " AS bytes FROM cache_rows INDEXED BY cache_rows_in_brief WHERE expires_at > 0),
         shares AS (SELECT share, sum(bytes) AS bytes FROM sized GROUP BY share),
         first AS (SELECT * FROM sized WHERE share = (SELECT share FROM shares ORDER BY bytes DESC LIMIT 1) ORDER BY expires_at LIMIT ?3),
         counted AS (SELECT id, sum(bytes) OVER (ORDER BY expires_at, id) - bytes AS freed FROM first)
         DELETE FROM cache_rows WHERE rowid IN (SELECT id FROM counted WHERE freed < min(?2, (SELECT sum(bytes) FROM shares) - ?1))
         RETURNING key"
    );
    let delete = delete.bind(target).bind(MAX_BYTES_PER_DELETE).bind(MAX_ROWS_PER_DELETE);
    let rows = platform.database.query(delete).await?;
    // Where a deletion costs, the hot cache keeps a row for an hour at most.
    if !platform.hot_cache.has_costly_writes() {
        let keys = rows.iter().filter_map(|row| row.text(0).ok());
        platform.ok_or_log(forget(platform.hot_cache.as_ref(), keys).await);
    }
    Ok(rows.len())
}

/// The bytes that count against the budget.
///
/// # Errors
/// The database fails.
pub async fn stored_bytes(platform: &Platform) -> Result<i64, StoreError> {
    let measure = sized!(
        "SELECT coalesce(sum(",
        "), 0) FROM cache_rows INDEXED BY cache_rows_in_brief WHERE expires_at > 0"
    );
    first_integer(&platform.database.query(measure).await?)
}

/// Deletes up to `limit` rows that have expired from the database, and fewer if they are large.
///
/// # Errors
/// The database fails.
pub async fn sweep_expired(platform: &Platform, limit: usize) -> Result<Trimmed, StoreError> {
    let delete = Statement::new(
        "WITH first AS (SELECT rowid AS id, octet_length(value) AS bytes FROM cache_rows WHERE expires_at <= ?1 LIMIT ?2),
         counted AS (SELECT id, sum(bytes) OVER (ORDER BY id) - bytes AS freed FROM first)
         DELETE FROM cache_rows WHERE rowid IN (SELECT id FROM counted WHERE freed < ?3) RETURNING octet_length(value)",
    );
    let delete = delete.bind(platform.runtime.now()).bind(limit as i64).bind(MAX_BYTES_PER_DELETE);
    let rows = platform.database.query(delete).await?;
    let bytes = rows.iter().map(|row| row.integer(0)).sum::<Result<i64, _>>()?;
    Ok(Trimmed { rows: rows.len(), more: rows.len() == limit || bytes >= MAX_BYTES_PER_DELETE })
}

/// As [`sweep_expired`], saying only how many.
///
/// # Errors
/// The database fails.
#[doc(hidden)]
pub async fn sweep_cache_rows(platform: &Platform, limit: usize) -> Result<usize, StoreError> {
    Ok(sweep_expired(platform, limit).await?.rows)
}

fn first_integer(rows: &[Row]) -> Result<i64, StoreError> {
    rows.first().map_or(Ok(0), |row| row.integer(0))
}
