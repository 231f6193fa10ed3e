//! Verifying or removing a version, or going back to one.

use serde_json::json;
use sitely_api::{PackageStatus as Status, Version, VersionChanges};

use super::versions::{StoredVersion, activate, afresh, check_hostnames, find};
use crate::base::input::one_line;
use crate::base::{ApiError, sql};
use crate::context::Context;
use crate::readings::typed::drift;

pub(crate) async fn review(
    cx: &Context<'_>,
    id: &str,
    version: &str,
    changes: VersionChanges,
) -> Result<Version, ApiError> {
    let cx = &afresh(cx).await?;
    let StoredVersion { mut review, summary, active, .. } = find(cx, id, version).await?;
    let wrong = |message: &str| Err(ApiError::bad_request("invalid_review", message));
    let origin = changes.origin.map(|given| {
        summary.origins.iter().find(|own| **own == given || own.ends_with(&format!("://{given}")))
    });
    let Some(origins) =
        origin.map_or(Some(&summary.origins[..]), |origin| origin.map(std::slice::from_ref))
    else {
        return wrong("`origin` is not one of the package's");
    };
    let reason =
        one_line(changes.reason, "reason", "invalid_review")?.filter(|reason| !reason.is_empty());
    review.identity_bucket = changes.identity_bucket.or(review.identity_bucket);
    let mut statements = Vec::new();
    match changes.status {
        None => {}
        Some(Status::DriftSuspected) => return wrong("only live pages can raise a suspicion"),
        Some(Status::Removed) if reason.is_none() || origin.is_some() => {
            return wrong("a version is removed whole, and with a `reason`");
        }
        Some(Status::Removed) => review.removed = true,
        Some(Status::Verified) if !summary.passes_checks => {
            return wrong("the version was built with checks that fail");
        }
        Some(Status::Verified) if review.identity_bucket.or(summary.identity_bucket).is_none() => {
            return wrong("a review records an `identityBucket`: reputable, gray or hostile");
        }
        Some(status) => {
            (review.removed, review.reason) = (false, None);
            review.verified_origins.retain(|own| !origins.contains(own));
            review
                .verified_origins
                .extend(origins.iter().filter(|_| status == Status::Verified).cloned());
            statements.extend(drift::clear(
                &cx.tenant.id,
                &summary.digest,
                origin.flatten().map(String::as_str),
            ));
        }
    }
    review.reason = reason.or(review.reason);
    let upsert = "INSERT INTO packages (tenant_id, id, version, active, installed_at, review) VALUES (?1, ?2, ?3, 0, ?4, ?5) ON CONFLICT DO UPDATE SET review = ?5";
    statements.push(sql!(upsert, &cx.tenant.id, id, version, cx.now(), json!(review).to_string()));
    match changes.active {
        Some(true) if review.removed => {
            return wrong("a version that is removed cannot be made active");
        }
        Some(true) => {
            check_hostnames(cx, id, &summary)?;
            statements.extend(activate(cx, id, version));
        }
        Some(false) if active => statements.extend(activate(cx, id, "")),
        _ => {}
    }
    cx.change_snapshot(statements).await?;
    let cx = &afresh(cx).await?;
    Ok(find(cx, id, version).await?.describe(cx, &cx.tenant.id, id))
}
