//! The cookie that holds a session, and the check that a form was sent from the service's own page.

use http::{Response, StatusCode, header};
use url::Url;

use super::body::Body;
use super::request::Request;
use super::response::set_header;
use crate::base::ApiError;
use crate::operations::auth::session;

const NAME: &str = "sitely_session";

/// The hash of the key that the browser signed in to this tenant with. It sends the root's cookie to a tenant's paths too.
pub(super) fn key_hash(request: &Request<'_>) -> Option<String> {
    let lines = request.head.headers.get_all(header::COOKIE).into_iter();
    let pairs = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    let pairs = pairs.filter_map(|pair| str::from_utf8(pair).ok()?.trim().split_once('='));
    pairs
        .filter(|(name, _)| *name == NAME)
        .find_map(|(_, token)| session::key_hash(request.cx, token))
}

/// Without a token, the browser forgets the cookie.
pub(super) fn set(request: &Request<'_>, response: &mut Response<Body>, token: Option<&str>) {
    let (cx, seconds) = (request.cx, token.map_or(0, |_| session::LIFETIME.as_secs()));
    let path = Some(cx.link("")).filter(|path| !path.is_empty()).unwrap_or("/".to_owned());
    // Behind a proxy that ends TLS, only the browser may know of it.
    let is_https = [request.header("origin").unwrap_or_default(), &cx.url("")]
        .iter()
        .any(|own| own.starts_with("https:"));
    let (token, secure) = (token.unwrap_or_default(), if is_https { "; Secure" } else { "" });
    let cookie = format_args!(
        "{NAME}={token}; Path={path}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}"
    );
    set_header(response, header::SET_COOKIE, cookie);
}

/// `SameSite` alone would let in a sibling subdomain's form. Every browser sends one of these headers with a POST,
/// and a program that sends neither has no cookie but its own.
pub(super) fn require_own_form(request: &Request<'_>) -> Result<(), ApiError> {
    let cx = request.cx;
    let is_own = |origin: Url| {
        cx.origin
            .iter()
            .chain(&cx.settings.public_url)
            .any(|own| own.authority() == origin.authority())
    };
    let is_allowed = match (request.header("sec-fetch-site"), request.header("origin")) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        (None, origin) => origin.is_none_or(|origin| origin.parse().is_ok_and(is_own)),
    };
    let message = "the form was sent from another site, so nothing was done";
    is_allowed
        .then_some(())
        .ok_or_else(|| ApiError::new(StatusCode::FORBIDDEN, "cross_site_form", message))
}
