//! Results in the database.

use serde_json::json;
use sitely_kv_adapters::Statement;

use crate::base::sql;
use crate::readings::columns::Column;

/// A query takes no further row once it has this much.
const BYTES_PER_QUERY: i64 = 2 << 20;

#[derive(Clone, Copy)]
pub(crate) enum Which {
    All,
    Succeeded,
    Failed,
}

impl Which {
    fn is_success(self) -> Option<bool> {
        match self {
            Self::All => None,
            Self::Succeeded => Some(true),
            Self::Failed => Some(false),
        }
    }
}

/// A reading's answer, which is an object, with the two keys that a job adds.
pub(in crate::jobs) fn numbered(number: i64, input: &str, answer: &str) -> String {
    format!(
        r#"{{"number":{number},"input":{},{}"#,
        json!(input),
        answer.strip_prefix('{').unwrap_or(answer)
    )
}

pub(in crate::jobs) fn add(
    job_id: &str,
    number: i64,
    is_success: bool,
    result: String,
) -> Statement {
    let add = "INSERT OR IGNORE INTO job_results (job_id, number, is_success, value) SELECT ?1, ?2, ?3, ?4
         FROM jobs WHERE id = ?1 AND state = 'open' AND succeeded + failed < max_results";
    sql!(add, job_id, number, is_success, result)
}

pub(in crate::jobs) fn add_columns(job_id: &str, columns: &[Column]) -> Statement {
    let add = "INSERT OR IGNORE INTO job_columns SELECT id, ?2 FROM jobs WHERE id = ?1 AND state = 'open'";
    sql!(add, job_id, json!(columns).to_string())
}

/// The position and the value of the results of `?1` after the position `?2`: at most `?3`, and about `?4` bytes.
macro_rules! select {
    ($position:literal, $condition:literal) => {
        concat!(
            "SELECT position, value FROM (SELECT id, position, sum(bytes) OVER (ORDER BY position) - bytes AS earlier FROM (
                 SELECT rowid AS id, ", $position, " AS position, octet_length(value) AS bytes FROM job_results
                 WHERE job_id = ?1 AND ", $position, " > ?2 AND ", $condition, " ORDER BY ", $position, " LIMIT ?3))
             CROSS JOIN job_results ON job_results.rowid = id WHERE earlier < ?4 ORDER BY position"
        )
    };
}

pub(super) fn as_they_came(job_id: &str, which: Which, after: i64, limit: usize) -> Statement {
    let select = select!("rowid", "is_success = coalesce(?5, is_success)");
    sql!(select, job_id, after, limit as i64, BYTES_PER_QUERY, which.is_success())
}

pub(super) fn any_after(job_id: &str, which: Which, after: i64) -> Statement {
    let select = "SELECT 1 FROM job_results WHERE job_id = ?1 AND rowid > ?2 AND is_success = coalesce(?3, is_success) LIMIT 1";
    sql!(select, job_id, after, which.is_success())
}

/// Of those that came no later than `latest`.
pub(super) fn by_number(job_id: &str, after: i64, latest: i64, limit: usize) -> Statement {
    sql!(select!("number", "+rowid <= ?5"), job_id, after, limit as i64, BYTES_PER_QUERY, latest)
}
