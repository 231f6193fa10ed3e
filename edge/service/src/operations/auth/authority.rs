//! Admin secrets: the operator's, and each tenant's.

use http::StatusCode;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::base::ApiError;
use crate::context::Context;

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

impl Authority {
    /// What a secret stands for. With no `ADMIN_SECRET` set, none stands for anything.
    pub(crate) async fn of(cx: &Context<'_>, secret: Option<&str>) -> Result<Self, ApiError> {
        let Some((own, given)) = cx.settings.admin_secret.as_ref().zip(secret) else {
            return Ok(Self::None);
        };
        // Hashing first hides the length too.
        let is_given =
            |hash: &String| bool::from(hash.as_bytes().ct_eq(secret_hash(given).as_bytes()));
        if is_given(&secret_hash(own)) {
            return Ok(Self::Operator);
        }
        if cx.tenant.is_root() {
            return Ok(Self::None);
        }
        // From the database, so that a secret stops working everywhere the moment it is rotated.
        let snapshot = cx.current_snapshot().await?;
        let tenant =
            snapshot.by_name.get(&cx.tenant.name).filter(|tenant| tenant.id == cx.tenant.id);
        let is_tenants =
            tenant.and_then(|tenant| tenant.secret_hash.as_ref()).is_some_and(is_given);
        Ok(if is_tenants { Self::Tenant } else { Self::None })
    }

    /// `why` says what the request is, that it needs a secret.
    pub(crate) fn require(self, cx: &Context<'_>, least: Self, why: &str) -> Result<(), ApiError> {
        let secret = match least {
            _ if self >= least => return Ok(()),
            Self::Tenant if !cx.tenant.is_root() => "the tenant's admin secret",
            _ => "the ADMIN_SECRET setting's value",
        };
        let message = format_args!("{why}: it needs {secret} in `X-Admin-Secret`");
        Err(ApiError::new(StatusCode::FORBIDDEN, "invalid_admin_secret", message))
    }
}
