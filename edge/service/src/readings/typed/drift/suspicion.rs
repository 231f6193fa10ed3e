//! Suspicions: raising one, and clearing them.

use serde_json::json;
use sitely_api::{Suspicion, Time};
use sitely_kv_adapters::{Statement, StoreError};
use sitely_site::Target;

use super::webhook;
use crate::base::sql;
use crate::context::Context;

const MAX_MESSAGE_BYTES: usize = 400;

/// `None` outside a family.
pub(crate) fn origin_of(target: &Target<'_>) -> Option<String> {
    target.site.family.then(|| target.site.origin_for(&target.url)).flatten()
}

pub(super) fn suspected_fields<'c>(cx: &'c Context<'_>, target: &Target<'_>) -> Vec<&'c str> {
    let (standing, origin) = (cx.standing(target.site), origin_of(target));
    standing.suspicions_of(origin.as_deref()).map(|known| known.field.as_str()).collect()
}

/// Ends the suspicion of a field that is healthy again. `forget` deletes the samples that raised it.
pub(super) async fn lapse(
    cx: &Context<'_>,
    target: &Target<'_>,
    field: &str,
    forget: Statement,
) -> Result<(), StoreError> {
    let (site, origin) = (target.site, origin_of(target).unwrap_or_default());
    let delete = "DELETE FROM drift_suspicions WHERE tenant_id = ?1 AND digest = ?2 AND origin = ?3 AND field = ?4";
    let delete = sql!(delete, &cx.owner_of(site).id, hex::encode(site.digest), origin, field);
    cx.change_snapshot(vec![delete, forget]).await?;
    let lapsed = json!({"package": site.id, "field": field});
    let line =
        json!({"level": "info", "requestId": *cx.platform.request_id, "driftLapsed": lapsed});
    cx.platform.runtime.log(&line.to_string());
    Ok(())
}

/// For a field that is not suspected yet.
pub(super) async fn suspect(
    cx: &Context<'_>,
    target: &Target<'_>,
    field: &str,
    signal: &str,
    mut message: String,
) -> Result<(), StoreError> {
    message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
    let (site, owner, origin) = (target.site, cx.owner_of(target.site), origin_of(target));
    let (signal, since) = (signal.to_owned(), Time(cx.now()));
    let mut event =
        json!(Suspicion { origin: origin.clone(), field: field.into(), signal, message, since });
    (event["package"], event["version"]) = (json!(site.id), json!(site.version));
    event["tenant"] = json!((!owner.is_root()).then_some(&owner.name));
    let add = sql!(
        "INSERT OR IGNORE INTO drift_suspicions (tenant_id, digest, origin, field, suspicion, notify_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
        &owner.id,
        hex::encode(site.digest),
        origin.unwrap_or_default(),
        field,
        event.to_string(),
        cx.settings.drift_webhook.as_ref().map(|_| cx.now())
    );
    cx.change_snapshot(vec![add]).await?;
    let line = json!({"level": "warn", "requestId": *cx.platform.request_id, "drift": event});
    cx.platform.runtime.log(&line.to_string());
    webhook::deliver(cx).await.map(drop)
}

/// The statements that clear a version's suspicions, and the samples behind them. `origin` is one of a family's.
pub(crate) fn clear(tenant: &str, digest: &str, origin: Option<&str>) -> [Statement; 2] {
    [
        "DELETE FROM drift_suspicions WHERE tenant_id = ?1 AND digest = ?2 AND origin IN ('', coalesce(?3, origin))",
        "DELETE FROM drift_samples WHERE tenant_id = ?1 AND digest = ?2 AND origin IN ('', coalesce(?3, origin))",
    ]
    .map(|delete| sql!(delete, tenant, digest, origin))
}
