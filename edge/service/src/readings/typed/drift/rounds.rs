//! The schedule of rounds. A round fetches the live pages behind a package's fixtures, one group of them
//! in each step. A package gets rounds once it has been used or installed.

use std::time::Duration;

use sitely_kv_adapters::{Statement, StoreError, after};
use sitely_site::Site;

use crate::base::sql;
use crate::context::Context;

const EVERY: Duration = Duration::from_secs(24 * 3600);
/// However many reports there are.
const LEAST_TIME_BETWEEN: Duration = Duration::from_secs(600);
/// If whoever is doing a step dies, it is done again after this long.
const STEP_LEASE: Duration = Duration::from_secs(120);

pub(super) fn keep_up(cx: &Context<'_>, site: &Site) -> Statement {
    let add = "INSERT OR IGNORE INTO drift_rounds (tenant_id, package, due_at) VALUES (?1, ?2, ?3)";
    sql!(add, &cx.owner_of(site).id, &site.id, after(cx.now(), EVERY))
}

/// For a version that has just come into use.
pub(crate) fn start(cx: &Context<'_>, package: &str) -> Statement {
    let add =
        "INSERT OR REPLACE INTO drift_rounds (tenant_id, package, due_at) VALUES (?1, ?2, ?3)";
    sql!(add, &cx.tenant.id, package, after(cx.now(), STEP_LEASE))
}

/// For a consumer's report.
pub(crate) fn bring_forward(cx: &Context<'_>, site: &Site) -> Statement {
    let upsert = "INSERT INTO drift_rounds (tenant_id, package, due_at) VALUES (?1, ?2, ?3)
        ON CONFLICT DO UPDATE SET due_at = min(due_at, max(?3, ended_at + ?4)) WHERE position = 0";
    sql!(upsert, &cx.owner_of(site).id, &site.id, cx.now(), LEAST_TIME_BETWEEN.as_millis() as i64)
}

/// A round whose next step this caller has a lease on.
pub(crate) struct Round {
    pub(crate) tenant: String,
    pub(crate) package: String,
    pub(crate) position: usize,
}

impl Round {
    /// The one that has been due longest.
    pub(crate) async fn claim(cx: &Context<'_>) -> Result<Option<Self>, StoreError> {
        let claim = "UPDATE drift_rounds SET due_at = ?2 WHERE rowid = (SELECT rowid FROM drift_rounds WHERE due_at <= ?1 ORDER BY due_at LIMIT 1)
             RETURNING tenant_id, package, position";
        let rows = cx.query(sql!(claim, cx.now(), after(cx.now(), STEP_LEASE))).await?;
        let Some(row) = rows.first() else { return Ok(None) };
        let (tenant, package) = (row.text(0)?.to_owned(), row.text(1)?.to_owned());
        Ok(Some(Self { tenant, package, position: row.integer(2)? as usize }))
    }

    /// Schedules the next of its `steps`, or the next round.
    pub(crate) fn advance(&self, cx: &Context<'_>, steps: usize) -> Statement {
        if self.position + 1 < steps {
            let next = "UPDATE drift_rounds SET position = ?4, due_at = ?3 WHERE tenant_id = ?1 AND package = ?2";
            return sql!(next, &self.tenant, &self.package, cx.now(), self.position as i64 + 1);
        }
        let end = "UPDATE drift_rounds SET position = 0, ended_at = ?3, due_at = ?4 WHERE tenant_id = ?1 AND package = ?2";
        sql!(end, &self.tenant, &self.package, cx.now(), after(cx.now(), EVERY))
    }

    pub(crate) fn cancel(&self) -> Statement {
        let delete = "DELETE FROM drift_rounds WHERE tenant_id = ?1 AND package = ?2";
        sql!(delete, &self.tenant, &self.package)
    }
}
