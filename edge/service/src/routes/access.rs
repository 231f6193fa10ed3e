//! Who may call a route, and on whose budget.

use std::pin::pin;

use futures_util::future::{Either, select};
use http::{Method, Response};
use sitely_kv_adapters::gate::Usage;

use super::table::Route;
use super::{Input, extract};
use crate::answer::ApiError;
use crate::auth::{self, Authority, Caller, Grant, signed_url, spend_for_address};
use crate::call::Call;
use crate::extract::Envelope;

/// In a tenant that is not public, `Open`, `Listing` and `Index` need a key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// Anyone, in any tenant, uncounted.
    Free,
    /// Anyone, uncounted. The answer costs no more than counting would.
    Open,
    /// Anyone, by address.
    Listing,
    /// The same, while `OPENSITE_ACCESS` is public.
    Index,
    /// Anyone, by address, while `SIGNUP` is open. Otherwise an admin secret.
    Signup,
    /// A key, or a URL that it signed.
    Extract,
    /// The same.
    Discovery,
    Key,
    /// A key and an admin secret.
    Admin,
    /// A key and the operator's admin secret.
    Operator,
}

impl Route {
    pub(super) fn can_be_signed(&self) -> bool {
        self.method == Method::GET
            && matches!(self.access, Access::Extract | Access::Discovery | Access::Index)
    }
}

/// Returns the answer for a key whose budget is spent.
pub(super) async fn admit(
    call: &Call<'_>,
    route: &Route,
    input: &Input<'_>,
    signature: Option<&str>,
) -> Result<Option<Response<String>>, ApiError> {
    let is_public = call.tenant.is_root() || call.tenant.settings.public;
    let is_keyless = signature.is_none() && call.header("authorization").is_none();
    match route.access {
        Access::Free => return Ok(None),
        Access::Open if is_public => return Ok(None),
        Access::Signup
            if call.settings.signup_is_open && auth::authority(call).await? == Authority::None =>
        {
            return spend_for_address(call).await.map(|()| None);
        }
        Access::Signup => {
            return auth::require(call, Authority::Tenant, "signup is closed (SIGNUP)")
                .await
                .map(|()| None);
        }
        Access::Index if call.settings.opensite.needs_key => {}
        Access::Listing | Access::Index if is_public && is_keyless => {
            return call.journal.timed("auth", spend_for_address(call)).await.map(|()| None);
        }
        _ => {}
    }
    let key_hash = match signature.filter(|_| route.can_be_signed()) {
        Some(signature) => signed_url::verify(call, signature, input.path, input.query)?,
        None => auth::bearer(call)?,
    };
    // Most extractions are hits, which then need no second call to the gate.
    let mut counted = Usage::default();
    (counted.requests, counted.cache_hits) = (1, (route.access == Access::Extract).into());
    let caller = Caller { key_hash, counted };
    let spending = call.journal.timed("auth", caller.spend(call, 1, counted));
    let grant = match route.access {
        Access::Extract if route.method == Method::GET => {
            reading_ahead(call, input, spending).await?
        }
        _ => spending.await?,
    };
    call.caller.get_or_init(|| caller);
    call.count(|usage| usage.requests += 1);
    match (grant.granted, route.access) {
        (0, Access::Open | Access::Listing | Access::Index) => {
            return Err(grant.refusal(call).into());
        }
        (0, _) => {
            return Ok(Some(extract::respond(
                call,
                &Envelope::unmatched(grant.refusal(call), call.now()),
            )));
        }
        (_, Access::Admin) => {
            auth::require(call, Authority::Tenant, "this is an admin route").await?
        }
        (_, Access::Operator) => {
            auth::require(call, Authority::Operator, "this is an admin route of the operator's")
                .await?
        }
        _ => {}
    }
    Ok(None)
}

/// The key's tag is right, so the cache may be read while its account is asked. A refusal does not wait for that.
async fn reading_ahead(
    call: &Call<'_>,
    input: &Input<'_>,
    spending: impl Future<Output = Result<Grant, ApiError>>,
) -> Result<Grant, ApiError> {
    match select(pin!(spending), pin!(extract::read_ahead(call, input))).await {
        Either::Left((Ok(grant), reading)) if grant.granted > 0 => {
            reading.await;
            Ok(grant)
        }
        Either::Left((refusal, _)) => refusal,
        Either::Right(((), spending)) => spending.await,
    }
}
