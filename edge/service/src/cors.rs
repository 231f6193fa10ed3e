//! CORS. No answer depends on a cookie, so credentials are never allowed.

use http::{Response, StatusCode, header};

use crate::answer::{empty, set_header};
use crate::call::Call;

const EXPOSED: &str = "ETag, Retry-After, Server-Timing, X-RateLimit-Limit, X-RateLimit-Remaining, X-Request-Id, X-Sitely-Site-Version";

/// `*`, or an origin as browsers spell it.
pub(crate) fn parse_origin(text: &str) -> Option<String> {
    let text = text.trim();
    let url = sitely_site::parse_url(text)
        .ok()
        .filter(|url| url.path() == "/" && url.query().is_none() && !url.as_str().contains('*'));
    url.map(|url| url.origin().ascii_serialization()).or((text == "*").then(|| text.to_owned()))
}

/// It needs no key, and costs none of a budget.
pub(crate) fn preflight(methods: &str) -> Response<String> {
    let mut response = empty(StatusCode::NO_CONTENT);
    set_header(&mut response, header::ALLOW, methods);
    set_header(&mut response, header::ACCESS_CONTROL_ALLOW_METHODS, methods);
    set_header(
        &mut response,
        header::ACCESS_CONTROL_ALLOW_HEADERS,
        "Authorization, Content-Type, If-None-Match, X-Admin-Secret, X-Sitely-Site-Version",
    );
    set_header(&mut response, header::ACCESS_CONTROL_MAX_AGE, 7200);
    response
}

pub(crate) fn allow(call: &Call<'_>, response: &mut Response<String>) {
    let origins = call.tenant.settings.cors_origins.as_ref().unwrap_or(&call.settings.cors_origins);
    set_header(response, header::VARY, "Origin");
    let Some(caller) = call.header("origin") else { return };
    if let Some(allowed) = origins.iter().find(|origin| *origin == "*" || *origin == caller) {
        set_header(response, header::ACCESS_CONTROL_ALLOW_ORIGIN, allowed);
        set_header(response, header::ACCESS_CONTROL_EXPOSE_HEADERS, EXPOSED);
    }
}
