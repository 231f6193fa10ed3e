//! Admits a request to its route, on the budget of its key or its address.

use std::pin::pin;

use futures_util::future::{Either, select};
use http::{Method, Response, StatusCode};
use sitely_api::Access;
use sitely_kv_adapters::gate::Usage;

use super::api::extract;
use super::body::Body;
use super::request::Request;
use super::router::Route;
use super::{cookie, firecrawl};
use crate::base::ApiError;
use crate::context::Sender;
use crate::operations::auth::{
    ApiKey, Authority, Caller, Grant, address_digest, signed_url, spend_for_address, spend_for_view,
};
use crate::readings::Extracted;

/// Returns the answer for a key whose budget is spent.
pub(super) async fn admit(
    request: &Request<'_>,
    route: &Route,
) -> Result<Option<Response<Body>>, ApiError> {
    if route.is_page && admit_to_page(request, route).await?
        || admit_without_key(request, route).await?
    {
        return Ok(None);
    }
    let cx = request.cx;
    let key_hash = match request.signature.filter(|_| route.takes_signature()) {
        Some(signature) => signed_url::verify(cx, signature, request.path, request.query)?,
        None => bearer(request)?.hash(),
    };
    if key_hash.is_empty() {
        return spend_for_view(cx, digest_of(request)).await.map(|()| None);
    }
    // A hit that is counted in advance needs no second call to the gate.
    let mut counted = Usage::default();
    (counted.requests, counted.cache_hits) = (1, route.ahead.is_some().into());
    let caller = Caller { key_hash, counted };
    let spending = cx.journal.timed("auth", caller.spend(cx, 1, counted));
    let grant = match route.ahead {
        Some(ahead) => beside(spending, ahead(request)).await?,
        None => spending.await?,
    };
    note(request, caller);
    let (least, why) = match (grant.granted, route.access) {
        (0, Access::Open | Access::Listing | Access::Index) => {
            return Err(grant.refusal(cx).into());
        }
        (0, _) if route.is_page || request.path.starts_with(firecrawl::PREFIX) => {
            return Err(grant.refusal(cx).into());
        }
        (0, _) => {
            let refusal = Extracted::unmatched(grant.refusal(cx), cx.now());
            return Ok(Some(extract::respond(cx, None, &refusal)));
        }
        (_, Access::Admin) => (Authority::Tenant, "this is an admin route"),
        (_, Access::Operator) => (Authority::Operator, "this is an admin route of the operator's"),
        _ => return Ok(None),
    };
    request.authority().await?.require(cx, least, why).map(|()| None)
}

/// False if nobody has signed in. Looking at a page is not usage, and takes nothing from the key's budget.
async fn admit_to_page(request: &Request<'_>, route: &Route) -> Result<bool, ApiError> {
    let (cx, is_form) = (request.cx, route.method == Method::POST);
    if is_form {
        cookie::require_own_form(request)?;
    }
    let takes_cookie =
        is_keyless(request) && !(is_form && matches!(route.access, Access::Free | Access::Signup));
    let Some(key_hash) = cookie::key_hash(request).filter(|_| takes_cookie) else {
        return Ok(false);
    };
    let mut counted = Usage::default();
    counted.requests = is_form.into();
    let caller = Caller { key_hash, counted };
    let grant = match cx.journal.timed("auth", caller.spend(cx, is_form.into(), counted)).await {
        // Its key has been removed.
        Err(error) if error.status == StatusCode::UNAUTHORIZED => return Ok(false),
        grant => grant?,
    };
    note(request, caller);
    match grant.granted {
        _ if !is_form => spend_for_view(cx, digest_of(request)).await.map(|()| true),
        0 => Err(grant.refusal(cx).into()),
        _ => Ok(true),
    }
}

fn note(request: &Request<'_>, caller: Caller) {
    request.cx.sender.get_or_init(|| Sender::Key(caller.key_hash.clone()));
    request.cx.count(|usage| usage.requests += caller.counted.requests);
    request.caller.get_or_init(|| caller);
}

fn is_keyless(request: &Request<'_>) -> bool {
    request.signature.is_none() && request.header("authorization").is_none()
}

fn digest_of(request: &Request<'_>) -> String {
    address_digest(request.cx, request.client_address(), request.header("cf-worker"))
}

/// False if the request needs a key.
async fn admit_without_key(request: &Request<'_>, route: &Route) -> Result<bool, ApiError> {
    let cx = request.cx;
    let is_public = cx.tenant.is_public();
    match route.access {
        Access::Free => return Ok(true),
        Access::Open => return Ok(is_public),
        Access::Signup => match request.authority().await? {
            Authority::None if cx.settings.signup_is_open => {}
            given => {
                return given
                    .require(cx, Authority::Tenant, "signup is closed (SIGNUP)")
                    .map(|()| true);
            }
        },
        Access::Index if cx.settings.opensite.needs_key => return Ok(false),
        Access::Listing | Access::Index if is_public && is_keyless(request) => {}
        _ => return Ok(false),
    }
    let spent = if route.is_page && route.method == Method::GET {
        cx.journal.timed("auth", spend_for_view(cx, digest_of(request))).await
    } else {
        cx.journal.timed("auth", spend_for_address(cx, digest_of(request))).await
    };
    spent.map(|()| true)
}

fn bearer(request: &Request<'_>) -> Result<ApiKey, ApiError> {
    let credentials = request.header("authorization").and_then(|value| value.split_once(' '));
    let Some((_, text)) = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
    else {
        let message = "send an API key as `Authorization: Bearer sitely_sk_…`; POST /v1/auth/signup makes one";
        return Err(ApiError::unauthorized("missing_api_key", message));
    };
    ApiKey::verified(request.cx, text.trim()).ok_or_else(ApiError::invalid_key)
}

/// The key's tag is right, so the cache may be read while its account is asked. A refusal does not wait for that.
async fn beside(
    spending: impl Future<Output = Result<Grant, ApiError>>,
    reading: impl Future<Output = ()>,
) -> Result<Grant, ApiError> {
    match select(pin!(spending), pin!(reading)).await {
        Either::Left((Ok(grant), reading)) if grant.granted > 0 => {
            reading.await;
            Ok(grant)
        }
        Either::Left((refusal, _)) => refusal,
        Either::Right(((), spending)) => spending.await,
    }
}
