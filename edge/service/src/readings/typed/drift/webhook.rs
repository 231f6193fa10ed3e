//! Tells the operator of each suspicion, at least once.

use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use http::{HeaderName, HeaderValue, header};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use sitely_fetch::Outbound;
use sitely_kv_adapters::{StoreError, after};

use crate::base::sql;
use crate::context::Context;
use crate::webhooks;

const TIME: Duration = Duration::from_secs(4);
const RETRY_AFTER: Duration = Duration::from_secs(600);
/// For a day.
const MAX_ATTEMPTS: i64 = 145;

/// Sends one that is due, and says whether there was one.
pub(crate) async fn deliver(cx: &Context<'_>) -> Result<bool, StoreError> {
    let Some((url, secret)) = &cx.settings.drift_webhook else { return Ok(false) };
    let claim = sql!(
        "UPDATE drift_suspicions SET attempts = attempts + 1, notify_at = CASE WHEN attempts + 1 < ?3 THEN ?2 END
         WHERE rowid = (SELECT rowid FROM drift_suspicions WHERE notify_at <= ?1 ORDER BY notify_at DESC LIMIT 1) RETURNING rowid, suspicion", cx.now(), after(cx.now(), RETRY_AFTER), MAX_ATTEMPTS
    );
    let (platform, rows) = (&cx.platform, cx.query(claim).await?);
    let Some(row) = rows.first() else { return Ok(false) };
    let mut event: Value = row.json(1)?;
    event["event"] = "drift_suspected".into();
    let (body, time) = (event.to_string(), cx.now().as_second());

    let id = format!("msg_{}", hex::encode(&Sha256::digest(&body)[..12]));
    let mut headers = webhooks::signed_headers(secret, &id, time, &body);
    headers.insert(header::CONTENT_LENGTH, body.len().into());
    let tag = Hmac::<Sha256>::new_from_slice(secret.as_bytes())
        .map(|mac| hex::encode(mac.chain_update(format!("{time}.{body}")).finalize().into_bytes()));
    let signature =
        tag.ok().and_then(|tag| HeaderValue::try_from(format!("t={time},v1={tag}")).ok());
    headers.extend(
        signature.map(|signature| (HeaderName::from_static("x-sitely-signature"), signature)),
    );
    let sent = cx
        .fetcher()
        .transport
        .post(Outbound { url: url.clone(), headers, public_only: false }, body);
    match platform.runtime.within(TIME, sent).await {
        Some(Ok(status)) if status.is_success() => {
            let done = "UPDATE drift_suspicions SET notify_at = NULL WHERE rowid = ?1";
            cx.query(sql!(done, row.integer(0)?)).await?;
        }
        failed => {
            let message = format!("the drift webhook failed: {failed:?}");
            let line =
                json!({"level": "warn", "requestId": *platform.request_id, "message": message});
            platform.runtime.log(&line.to_string());
        }
    }
    Ok(true)
}
