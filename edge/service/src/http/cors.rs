//! CORS. Credentials are never allowed, so no other site can read a page that a cookie opened.

use http::{HeaderValue, Response, StatusCode, header};

use super::body::Body;
use super::request::Request;
use super::response::{empty, set_header};

const EXPOSED: &str = "Content-Signal, ETag, Retry-After, Server-Timing, X-RateLimit-Limit, X-RateLimit-Remaining, X-Request-Id, X-Sitely-Site-Version";

/// It needs no key, and costs none of a budget.
pub(super) fn preflight(methods: &str) -> Response<Body> {
    let mut response = empty(StatusCode::NO_CONTENT);
    set_header(&mut response, header::ACCESS_CONTROL_ALLOW_METHODS, methods);
    set_header(
        &mut response,
        header::ACCESS_CONTROL_ALLOW_HEADERS,
        "Authorization, Content-Type, Idempotency-Key, If-None-Match, Mcp-Method, Mcp-Name, MCP-Protocol-Version, X-Admin-Secret, X-Sitely-Site-Version",
    );
    set_header(&mut response, header::ACCESS_CONTROL_MAX_AGE, 7200);
    response
}

pub(super) fn allow(request: &Request<'_>, response: &mut Response<Body>) {
    response.headers_mut().append(header::VARY, HeaderValue::from_static("Origin"));
    if let Some(allowed) = allowed_origin(request) {
        set_header(response, header::ACCESS_CONTROL_ALLOW_ORIGIN, allowed);
        set_header(response, header::ACCESS_CONTROL_EXPOSE_HEADERS, EXPOSED);
    }
}

/// The entry that lets the request's `Origin` in.
pub(super) fn allowed_origin<'r>(request: &Request<'r>) -> Option<&'r String> {
    let (cx, caller) = (request.cx, request.header("origin")?);
    let origins = cx.tenant.settings.cors_origins.as_ref().unwrap_or(&cx.settings.cors_origins);
    origins.iter().find(|origin| *origin == "*" || *origin == caller)
}
