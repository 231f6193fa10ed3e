//! Responses: JSON, errors, and the headers that every answer has.

use std::fmt::Display;

use http::header::{self, HeaderName};
use http::{HeaderValue, Response, StatusCode};
use serde::Serialize;
use sitely_api::ErrorAnswer;

use super::body::Body;
use crate::base::{ApiError, Journal, Notes};

pub(super) type Answer = Result<Response<Body>, ApiError>;

pub(super) const JSON: &str = "application/json";

/// A 204 or a 304 goes without its body.
pub(super) fn json<T: Serialize>(status: u16, body: &T) -> Response<Body> {
    let mut response = match status {
        204 | 304 => Response::default(),
        // Only a map with keys that are not text could fail, and no answer has one.
        _ => typed(JSON, serde_json::to_string(body).unwrap_or_default()),
    };
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or_default();
    response
}

pub(super) fn empty(status: StatusCode) -> Response<Body> {
    let mut response = Response::default();
    *response.status_mut() = status;
    response
}

/// A 200 with a body of this type.
pub(super) fn typed(content_type: &'static str, body: impl Into<String>) -> Response<Body> {
    let mut response = Response::new(body.into().into());
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

/// Sets a header to text that the service itself wrote.
pub(super) fn set_header<B>(response: &mut Response<B>, name: HeaderName, value: impl Display) {
    if let Ok(value) = HeaderValue::try_from(value.to_string()) {
        response.headers_mut().insert(name, value);
    }
}

/// Gives any body this error's status and headers.
pub(super) fn as_error<B>(mut response: Response<B>, error: &ApiError) -> Response<B> {
    *response.status_mut() = error.status;
    if error.status == StatusCode::UNAUTHORIZED {
        set_header(&mut response, header::WWW_AUTHENTICATE, "Bearer");
    }
    error.body.retry_after.inspect(|wait| set_header(&mut response, header::RETRY_AFTER, wait));
    response
}

pub(crate) fn error(error: &ApiError) -> Response<Body> {
    error_text(error).map(Body::from)
}

pub(crate) fn error_text(error: &ApiError) -> Response<String> {
    let body = serde_json::to_string(&ErrorAnswer { error: error.body.clone() });
    let mut response = Response::new(body.unwrap_or_default());
    set_header(&mut response, header::CONTENT_TYPE, JSON);
    as_error(response, error)
}

/// For a caller that takes an answer whole.
pub(crate) async fn as_text(response: Response<Body>) -> Response<String> {
    let (head, body) = response.into_parts();
    match body.into_text().await {
        Ok(text) => Response::from_parts(head, text),
        Err(cause) => error_text(&ApiError::storage_unavailable(cause)),
    }
}

/// Logs the request, and adds the headers that every answer has.
pub(super) fn close(mut response: Response<Body>, journal: &Journal) -> Response<Body> {
    let Notes { timings, budget, .. } = journal.close(response.status().as_u16());
    let mut set =
        |name, value: &dyn Display| set_header(&mut response, HeaderName::from_static(name), value);
    let timings: Vec<_> =
        timings.iter().map(|(name, took)| format!("{name};dur={}", took.as_millis())).collect();
    set("server-timing", &timings.join(", "));
    set("x-request-id", &journal.platform.request_id);
    set("x-content-type-options", &"nosniff");
    if let Some((limit, remaining)) = budget {
        set("x-ratelimit-limit", &limit);
        set("x-ratelimit-remaining", &remaining);
    }
    response
        .headers_mut()
        .entry(header::CACHE_CONTROL)
        .or_insert(HeaderValue::from_static("no-store"));
    response
}
