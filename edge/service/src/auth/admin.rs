//! Admin secrets: the operator's, and each tenant's.

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::answer::ApiError;
use crate::call::Call;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Authority {
    None,
    /// Over the request's tenant.
    Tenant,
    Operator,
}

pub(crate) fn secret_hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}

/// What `X-Admin-Secret` stands for. With no `ADMIN_SECRET` set, no secret stands for anything.
pub(crate) async fn authority(call: &Call<'_>) -> Result<Authority, ApiError> {
    let Some((own, given)) = call.settings.admin_secret.as_ref().zip(call.header("x-admin-secret"))
    else {
        return Ok(Authority::None);
    };
    // Hashing first hides the length too.
    let is_given = |hash: &String| bool::from(hash.as_bytes().ct_eq(secret_hash(given).as_bytes()));
    if is_given(&secret_hash(own)) {
        return Ok(Authority::Operator);
    }
    if call.tenant.is_root() {
        return Ok(Authority::None);
    }
    // From the database, so that a secret stops working everywhere the moment it is rotated.
    let snapshot = call.service.snapshot.current(&call.platform).await?;
    let tenant =
        snapshot.by_name.get(&call.tenant.name).filter(|tenant| tenant.id == call.tenant.id);
    Ok(if tenant.and_then(|tenant| tenant.secret_hash.as_ref()).is_some_and(is_given) {
        Authority::Tenant
    } else {
        Authority::None
    })
}

/// `why` says what the request is, that it needs a secret.
pub(crate) async fn require(call: &Call<'_>, least: Authority, why: &str) -> Result<(), ApiError> {
    if authority(call).await? >= least {
        return Ok(());
    }
    let secret = if least == Authority::Operator || call.tenant.is_root() {
        "the ADMIN_SECRET setting's value"
    } else {
        "the tenant's admin secret"
    };
    Err(ApiError::forbidden(
        "invalid_admin_secret",
        format_args!("{why}: it needs {secret} in `X-Admin-Secret`"),
    ))
}
