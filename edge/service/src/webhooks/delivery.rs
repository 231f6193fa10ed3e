//! Sends the events that are due, through the URL guard and the receiver's gate.

use std::time::Duration;

use futures_util::future::join_all;
use http::{Method, StatusCode};
use serde_json::json;
use sitely_fetch::{Failure, FailureKind, FetchPurpose, FetchRequest, Fetched, Submission};
use sitely_kv_adapters::{Row, StoreError, after, elapsed};
use url::Url;

use super::endpoint::Endpoint;
use super::signature::signed_headers;
use crate::base::{error_body, sql};
use crate::context::Context;

const AT_ONCE: i64 = 16;
/// The seconds before each further attempt. Together they are a day.
const RETRY_DELAYS: [u64; 11] = [5, 25, 90, 480, 1200, 1800, 3600, 7200, 14_400, 28_800, 28_800];
/// For one that our own gate has held back all along.
const MAX_AGE: Duration = Duration::from_secs(48 * 3600);

/// Sends some, with tenants taking turns, and says whether there were any.
pub(crate) async fn deliver_due(cx: &Context<'_>) -> Result<bool, StoreError> {
    let claim = sql!(
        "UPDATE deliveries SET due_at = ?2 WHERE id IN (SELECT id FROM deliveries WHERE due_at <= ?1
             ORDER BY row_number() OVER (PARTITION BY tenant_id ORDER BY due_at), due_at LIMIT ?3)
         RETURNING id, tenant_id, attempts, webhook, body, created_at",
        cx.now(), cx.deadline, AT_ONCE
    );
    let rows = cx.query(claim).await?;
    join_all(rows.iter().map(|row| deliver(cx, row)))
        .await
        .into_iter()
        .try_for_each(|done| done)?;
    Ok(!rows.is_empty())
}

async fn deliver(cx: &Context<'_>, row: &Row) -> Result<(), StoreError> {
    let (id, attempts, journal) = (row.text(0)?, row.integer(2)?, cx.journal.fork());
    let sent = send(&cx.fork(&journal, None), row.text(1)?, &row.json(3)?, id, row.text(4)?).await;
    let age = elapsed(sitely_api::Time::from_millisecond(row.integer(5)?).0, cx.now());
    let (is_attempt, delay) = match &sent {
        Ok(()) => (true, None),
        Err(failure)
            if matches!(failure.kind, FailureKind::UrlRefused | FailureKind::Permanent) =>
        {
            (true, None)
        }
        Err(failure) if failure.is_refusal() => (false, Some(Duration::from_secs(1))),
        Err(_) => (true, RETRY_DELAYS.get(attempts as usize).copied().map(Duration::from_secs)),
    };
    let asked = sent.as_ref().err().and_then(|failure| failure.retry_after).unwrap_or_default();
    let due_at = delay.filter(|_| age < MAX_AGE).map(|delay| after(cx.now(), delay.max(asked)));
    let error = sent
        .err()
        .filter(|_| is_attempt || due_at.is_none())
        .map(|own| json!(error_body(own)).to_string());
    let note = sql!(
        "UPDATE deliveries SET attempts = ?2, due_at = ?3, error = iif(?3 IS NULL, ?4, coalesce(?4, error)),
             body = iif(?3 IS NULL, NULL, body) WHERE id = ?1 AND due_at IS NOT NULL",
        id, attempts + i64::from(is_attempt), due_at, error
    );
    cx.query(note).await.map(drop)
}

async fn send(
    cx: &Context<'_>,
    tenant: &str,
    endpoint: &Endpoint,
    id: &str,
    body: &str,
) -> Result<(), Failure> {
    let submission = Submission {
        method: Method::POST,
        headers: signed_headers(&endpoint.secret, id, cx.now().as_second(), body),
        body: Some(body.to_owned()),
        ..Submission::default()
    };
    let lane = |url: &Url| cx.lane(&format!("webhooks:{tenant}"), url, None);
    let mut terms = cx.terms().with_purpose(FetchPurpose::Webhook).in_lane(&lane);
    // A receiver on a host that a job is reading need not wait for that job.
    (terms.submission, terms.is_bulk) = (Some(&submission), false);
    let check = async |fetched: Fetched| match fetched.status {
        StatusCode::GONE => {
            Err(Failure::new(FailureKind::Permanent, "the receiver answered 410 Gone"))
        }
        status if status.is_redirection() => {
            let message = format_args!(
                "the receiver answered {}, and no redirect is followed",
                status.as_u16()
            );
            Err(Failure::new(FailureKind::BadResponse, message))
        }
        _ => fetched.check_status(),
    };
    Box::pin(cx.fetcher().fetch(terms, &FetchRequest::new(&endpoint.url, "*/*"), check)).await
}
