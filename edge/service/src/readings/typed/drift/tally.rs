//! What one package's samples say today, for each origin and field.

use jiff::Timestamp;
use sitely_kv_adapters::{Row, StoreError};
use sitely_site::Site;

use crate::base::sql;
use crate::context::Context;

pub(crate) struct Tally {
    /// Empty outside a family.
    pub(crate) origin: String,
    /// An optional field, or a required one that has failed. Empty for the pages as a whole.
    pub(crate) field: String,
    pub(crate) good: i64,
    pub(crate) bad: i64,
    pub(crate) last_good: Option<Timestamp>,
    pub(crate) last_bad: Option<Timestamp>,
}

/// In the order of their origins. A required field's has no good pages of its own: those are the whole's.
pub(crate) async fn tallies(cx: &Context<'_>, site: &Site) -> Result<Vec<Tally>, StoreError> {
    let read = "WITH samples AS (SELECT origin, taken_at, failure, observed FROM drift_samples WHERE tenant_id = ?1 AND digest = ?2),
         seen (origin, field, taken_at, is_good) AS (
             SELECT origin, '', taken_at, failure IS NULL FROM samples
             UNION ALL SELECT origin, failure, taken_at, 0 FROM samples WHERE failure IS NOT NULL
             UNION ALL SELECT origin, field.key, taken_at, field.value = 1 FROM samples, json_each(observed) AS field)
         SELECT origin, field, sum(is_good), sum(NOT is_good), max(iif(is_good, taken_at, NULL)), max(iif(is_good, NULL, taken_at))
         FROM seen GROUP BY origin, field ORDER BY origin, field LIMIT 5000";
    let tally = |row: &Row| {
        let time = |column| Timestamp::from_millisecond(row.integer(column).ok()?).ok();
        let (origin, field) = (row.text(0)?.to_owned(), row.text(1)?.to_owned());
        Ok(Tally {
            origin,
            field,
            good: row.integer(2)?,
            bad: row.integer(3)?,
            last_good: time(4),
            last_bad: time(5),
        })
    };
    cx.query(sql!(read, &cx.owner_of(site).id, hex::encode(site.digest)))
        .await?
        .iter()
        .map(tally)
        .collect()
}
