//! Keys, the URLs that they sign, and their usage.

use sitely_api::{Days, KeyLabel, KeyList, NewKey, SignedUrl, Signup, UrlToSign, Usage};

use crate::base::ApiError;
use crate::http::request::Request;
use crate::operations::auth::{Authority, signed_url};
use crate::operations::{keys, usage::by_day};

pub(in crate::http) async fn signup(
    request: &Request<'_>,
    signup: Signup,
) -> Result<NewKey, ApiError> {
    keys::sign_up(request.cx, signup).await
}

pub(in crate::http) async fn list_keys(request: &Request<'_>) -> Result<KeyList, ApiError> {
    keys::list(request.cx, request.caller()?).await
}

pub(in crate::http) async fn create_key(
    request: &Request<'_>,
    label: KeyLabel,
) -> Result<NewKey, ApiError> {
    keys::create(request.cx, request.caller()?, label).await
}

pub(in crate::http) async fn remove_key(request: &Request<'_>) -> Result<(), ApiError> {
    keys::remove(request.cx, request.caller()?, &request.param("id")).await
}

pub(in crate::http) async fn sign(
    request: &Request<'_>,
    url: UrlToSign,
) -> Result<SignedUrl, ApiError> {
    signed_url::sign(request.cx, request.caller()?, url, request.can_be_signed)
}

pub(in crate::http) async fn usage(request: &Request<'_>, days: Days) -> Result<Usage, ApiError> {
    let cx = request.cx;
    if request.header("x-admin-secret").is_none() {
        return by_day(cx, Some(&request.caller()?.consumer_id(cx).await?), days).await;
    }
    request.authority().await?.require(
        cx,
        Authority::Tenant,
        "this asks for the tenant's usage",
    )?;
    by_day(cx, None, days).await
}
