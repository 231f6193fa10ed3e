//! How a job ends. Each way stores its webhook's event in the same transaction.

use serde_json::json;
use sitely_api::{ErrorBody, Time};
use sitely_kv_adapters::Statement;

use crate::base::sql;
use crate::context::Context;

/// Does nothing while it has a queue, unless it has all the results that it may.
pub(super) fn finish_if_done(cx: &Context<'_>, id: &str) -> [Statement; 2] {
    let finish = "UPDATE jobs SET state = 'done', ended_at = ?2, expires_at = ?2 + kept_for WHERE id = ?1 AND state = 'open'
         AND (succeeded + failed >= max_results OR NOT EXISTS (SELECT 1 FROM job_queues WHERE job_id = ?1))";
    [sql!(finish, id, cx.now()), announce(cx, id)]
}

/// `error` is why, if its owner did not ask for this.
pub(super) fn cancel(cx: &Context<'_>, id: &str, error: Option<&ErrorBody>) -> [Statement; 2] {
    let cancel = "UPDATE jobs SET state = 'cancelled', ended_at = ?2, expires_at = ?2 + kept_for, error = ?3 WHERE id = ?1 AND state = 'open'";
    [sql!(cancel, id, cx.now(), error.map(|error| json!(error).to_string())), announce(cx, id)]
}

fn announce(cx: &Context<'_>, id: &str) -> Statement {
    sql!(
        "INSERT OR IGNORE INTO deliveries (id, tenant_id, source_id, created_at, due_at, webhook, body)
         SELECT 'msg_' || id, tenant_id, id, ended_at, ended_at, webhook, json_object('type', 'job.' || state, 'timestamp', ?2, 'data',
             json_object('id', id, 'status', state, 'total', min(total, max_results), 'succeeded', succeeded, 'failed', failed, 'error', json(error)))
         FROM jobs WHERE id = ?1 AND state IN ('done', 'cancelled') AND webhook IS NOT NULL",
        id, Time(cx.now()).to_string()
    )
}
