//! Leases on queues. A slice that dies holds its queues only until they run out.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;
use sitely_kv_adapters::{Row, Statement, StoreError, after};
use url::Url;

use super::health::Health;
use crate::base::sql;
use crate::context::Context;

pub(super) const LEASE: Duration = Duration::from_secs(9);

/// The open jobs that a slice may take: not a walk, unless `?1` lists its origin, and only `?2` if that is given.
macro_rules! wanted_jobs {
    () => {
        "FROM jobs WHERE state = 'open' AND id = coalesce(?2, id)
         AND (consumer_id != '' OR idempotency_key IN (SELECT value FROM json_each(?1)))"
    };
}

/// Which jobs a slice takes.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'w> {
    /// The origins whose walks it takes.
    pub(crate) walks: &'w [Url],
    /// The only job that it takes.
    pub(crate) job_id: Option<&'w str>,
}

pub(super) struct Lease {
    pub(super) job_id: String,
    pub(super) host: String,
    pub(super) is_walk: bool,
    /// Whether the last holder never gave it back.
    pub(super) had_lapsed: bool,
    pub(super) health: Health,
}

impl Wanted<'_> {
    fn bound_to(self, text: &'static str) -> Statement {
        sql!(text, json!(self.walks).to_string(), self.job_id)
    }
}

/// When a queue is next due, or its lease runs out.
pub(crate) async fn next_due(
    cx: &Context<'_>,
    wanted: Wanted<'_>,
) -> Result<Option<Timestamp>, StoreError> {
    let select = concat!(
        "SELECT min((SELECT min(due_at) FROM job_queues WHERE job_id = jobs.id)) ",
        wanted_jobs!()
    );
    Ok(cx.query(wanted.bound_to(select)).await?.first().and_then(|row| row.time(0)))
}

/// Takes up to `limit` queues that are due, as long as fewer than `in_all` are held. Tenants take turns, and so do
/// each one's jobs. It takes one walk at most.
pub(super) async fn claim(
    cx: &Context<'_>,
    holder: &str,
    wanted: Wanted<'_>,
    (limit, in_all): (usize, usize),
) -> Result<Vec<Lease>, StoreError> {
    let select = concat!(
        "SELECT job_id, host, consumer_id = '', holder IS NOT NULL, health FROM (
             SELECT id, tenant_id, consumer_id, served_at, max(served_at) OVER (PARTITION BY tenant_id) AS tenant_served_at ",
        wanted_jobs!(),
        ") AS job CROSS JOIN job_queues ON job_id = job.id AND holder IS NOT ?4
             AND host IN (SELECT host FROM job_queues WHERE job_id = job.id AND due_at <= ?3 ORDER BY due_at LIMIT ?5)
         ORDER BY row_number() OVER (PARTITION BY tenant_id ORDER BY served_at, due_at), tenant_served_at
         LIMIT max(0, min(?5, ?6 - (SELECT count(*) FROM job_queues INDEXED BY job_queues_held WHERE holder IS NOT NULL AND due_at > ?3)))"
    );
    let select =
        wanted.bound_to(select).bind(cx.now()).bind(holder).bind(limit as i64).bind(in_all as i64);
    let mut leases = cx.query(select).await?.iter().map(lease).collect::<Result<Vec<_>, _>>()?;
    let mut has_walk = false;
    leases.retain(|lease| !lease.is_walk || !std::mem::replace(&mut has_walk, true));
    if leases.is_empty() {
        return Ok(leases);
    }
    let keys: Vec<_> = leases.iter().map(|lease| [&lease.job_id, &lease.host]).collect();
    let take = sql!(
        "UPDATE job_queues SET holder = ?1, due_at = ?3 WHERE (job_id, host) IN (SELECT value ->> 0, value ->> 1 FROM json_each(?4))
         AND (due_at <= ?2 OR holder = ?1) RETURNING job_id, host",
        holder, cx.now(), after(cx.now(), LEASE), json!(keys).to_string()
    );
    let taken = cx.query(take).await?;
    leases.retain(|lease| {
        taken.iter().any(|row| (row.text(0), row.text(1)) == (Ok(&lease.job_id), Ok(&lease.host)))
    });
    Ok(leases)
}

pub(super) fn renew(cx: &Context<'_>, holder: &str) -> Statement {
    sql!("UPDATE job_queues SET due_at = ?2 WHERE holder = ?1", holder, after(cx.now(), LEASE))
}

impl Lease {
    /// The queue is due again with its first item, and no sooner than `resume_at`. An empty one is deleted.
    pub(super) fn release(&self, holder: &str, resume_at: Timestamp) -> [Statement; 2] {
        let delete = "DELETE FROM job_queues WHERE job_id = ?1 AND host = ?2
             AND NOT EXISTS (SELECT 1 FROM job_items WHERE job_id = ?1 AND host = ?2)";
        let release = "UPDATE job_queues SET holder = NULL, health = ?5,
                 due_at = max(?4, (SELECT min(due_at) FROM job_items WHERE job_id = ?1 AND host = ?2))
             WHERE job_id = ?1 AND host = ?2 AND holder = ?3";
        let health = json!(self.health).to_string();
        [
            sql!(delete, &self.job_id, &self.host),
            sql!(release, &self.job_id, &self.host, holder, resume_at, health),
        ]
    }
}

fn lease(row: &Row) -> Result<Lease, StoreError> {
    Ok(Lease {
        job_id: row.text(0)?.to_owned(),
        host: row.text(1)?.to_owned(),
        is_walk: row.integer(2)? != 0,
        had_lapsed: row.integer(3)? != 0,
        health: row.json(4)?,
    })
}
