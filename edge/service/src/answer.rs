//! JSON answers, and the errors of requests that cannot be served at all.

use std::fmt::Display;

use http::{HeaderName, HeaderValue, Response, StatusCode, header};
use serde::Serialize;
use sitely_site::TargetError;

pub(crate) type Answer = Result<Response<String>, ApiError>;

pub(crate) fn json(status: StatusCode, body: &impl Serialize) -> Response<String> {
    // Only a map with keys that are not text could fail, and no answer has one.
    let mut response = Response::new(serde_json::to_string(body).unwrap_or_default());
    *response.status_mut() = status;
    response
        .headers_mut()
        .insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

/// Sets a header to text that the service itself wrote.
pub(crate) fn set_header(response: &mut Response<String>, name: HeaderName, value: impl Display) {
    response
        .headers_mut()
        .extend(HeaderValue::try_from(value.to_string()).map(|value| (name, value)));
}

/// Answers `{"error": {"kind", "message"}}`.
#[derive(Debug, Serialize)]
pub(crate) struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    pub(crate) kind: &'static str,
    pub(crate) message: String,
    #[serde(skip)]
    header: Option<(HeaderName, &'static str)>,
}

impl ApiError {
    pub(crate) fn new(status: StatusCode, kind: &'static str, message: impl Display) -> Self {
        Self { status, kind, message: message.to_string(), header: None }
    }

    pub(crate) fn with_header(self, name: HeaderName, value: &'static str) -> Self {
        Self { header: Some((name, value)), ..self }
    }

    pub(crate) fn bad_request(kind: &'static str, message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, kind, message)
    }

    pub(crate) fn not_found(kind: &'static str, message: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, kind, message)
    }

    pub(crate) fn misconfigured(message: impl Display) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "misconfigured", message)
    }
}

impl From<TargetError> for ApiError {
    fn from(error: TargetError) -> Self {
        match error {
            TargetError::UnknownResource { .. } => Self::not_found("unknown_resource", error),
            TargetError::UnknownLocale { .. } => Self::bad_request("invalid_locale", error),
            _ => Self::bad_request("invalid_params", error),
        }
    }
}

impl From<ApiError> for Response<String> {
    fn from(error: ApiError) -> Self {
        let mut response = json(error.status, &serde_json::json!({ "error": error }));
        response
            .headers_mut()
            .extend(error.header.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}
