//! Tells the operator of each suspicion, at least once.

use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use http::{HeaderMap, HeaderName, HeaderValue, header};
use serde_json::{Value, json};
use sha2::Sha256;
use sitely_fetch::Outbound;
use sitely_kv_adapters::{Statement, StoreError, after};

use crate::call::Call;

const TIME: Duration = Duration::from_secs(4);
const RETRY_AFTER: Duration = Duration::from_secs(600);
const MAX_ATTEMPTS: i64 = 12;

/// Sends one that is due.
pub(super) async fn deliver(call: &Call<'_>) -> Result<(), StoreError> {
    let Some((url, secret)) = &call.settings.drift_webhook else { return Ok(()) };
    let claim = Statement::new(
        "UPDATE drift_suspicions SET attempts = attempts + 1, notify_at = CASE WHEN attempts + 1 < ?3 THEN ?2 END
         WHERE rowid = (SELECT rowid FROM drift_suspicions WHERE notify_at <= ?1 ORDER BY notify_at DESC LIMIT 1) RETURNING rowid, suspicion",
    );
    let platform = &call.platform;
    let rows = platform
        .database
        .query(claim.bind(call.now()).bind(after(call.now(), RETRY_AFTER)).bind(MAX_ATTEMPTS))
        .await?;
    let Some(row) = rows.first() else { return Ok(()) };
    let mut event: Value = serde_json::from_str(row.text(1)?).map_err(StoreError::database)?;
    event["event"] = "drift_suspected".into();
    let (body, time) = (event.to_string(), call.now().as_second());

    let mut headers = HeaderMap::from_iter([
        (header::CONTENT_TYPE, HeaderValue::from_static("application/json")),
        (header::CONTENT_LENGTH, body.len().into()),
    ]);
    let tag = Hmac::<Sha256>::new_from_slice(secret.as_bytes())
        .map(|mac| hex::encode(mac.chain_update(format!("{time}.{body}")).finalize().into_bytes()));
    let signature =
        tag.ok().and_then(|tag| HeaderValue::try_from(format!("t={time},v1={tag}")).ok());
    headers.extend(
        signature.map(|signature| (HeaderName::from_static("x-sitely-signature"), signature)),
    );
    let sent = call
        .fetcher()
        .transport
        .post(Outbound { url: url.clone(), headers, public_only: false }, body);
    match platform.runtime.within(TIME, sent).await {
        Some(Ok(status)) if status.is_success() => {
            platform.database.query(Statement::new("UPDATE drift_suspicions SET notify_at = NULL WHERE rowid = ?1").bind(row.integer(0)?)).await?;
        }
        failed => platform.runtime.log(&json!({"level": "warn", "requestId": *platform.request_id, "message": format!("the drift webhook failed: {failed:?}")}).to_string()),
    }
    Ok(())
}
