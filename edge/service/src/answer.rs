//! JSON answers, and the errors of requests that cannot be served at all.

use std::borrow::Cow;
use std::fmt::Display;

use http::{HeaderName, HeaderValue, Response, StatusCode, header};
use serde::Serialize;
use sitely_fetch::Failure;
use sitely_kv_adapters::{Platform, StoreError};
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

/// A stored time, as answers give it.
pub(crate) fn iso(milliseconds: i64) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default())
}

pub(crate) fn ok(body: &impl Serialize) -> Answer {
    Ok(json(StatusCode::OK, body))
}

pub(crate) fn empty(status: StatusCode) -> Response<String> {
    let mut response = Response::new(String::new());
    *response.status_mut() = status;
    response
}

/// A 200 with a body of this type.
pub(crate) fn typed(content_type: &str, body: impl Into<String>) -> Response<String> {
    let mut response = Response::new(body.into());
    set_header(&mut response, header::CONTENT_TYPE, content_type);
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
    pub(crate) status: StatusCode,
    pub(crate) kind: Cow<'static, str>,
    pub(crate) message: String,
    /// In seconds.
    #[serde(rename = "retryAfter", skip_serializing_if = "Option::is_none")]
    retry_after: Option<u64>,
    #[serde(skip)]
    header: Option<Box<(HeaderName, String)>>,
    #[serde(skip)]
    cause: Option<Box<StoreError>>,
}

impl ApiError {
    pub(crate) fn new(status: StatusCode, kind: &'static str, message: impl Display) -> Self {
        Self {
            status,
            kind: kind.into(),
            message: message.to_string(),
            retry_after: None,
            header: None,
            cause: None,
        }
    }

    pub(crate) fn of_failure(status: StatusCode, failure: Failure) -> Self {
        let kind = serde_json::json!(failure.kind).as_str().unwrap_or_default().to_owned().into();
        let wait = failure.retry_after.map(|wait| wait.as_secs_f64().ceil().max(1.0) as u64);
        let retry_after = wait.or((status == StatusCode::TOO_MANY_REQUESTS).then_some(1));
        Self { status, kind, message: failure.message, retry_after, header: None, cause: None }
    }

    pub(crate) fn caused_by(self, cause: StoreError) -> Self {
        Self { cause: Some(Box::new(cause)), ..self }
    }

    /// Logs the backend's failure that is behind it, if one is.
    pub(crate) fn log_cause(&self, platform: &Platform) {
        self.cause.iter().for_each(|cause| _ = platform.forgive::<()>(Err(*cause.clone())));
    }

    pub(crate) fn forbidden(kind: &'static str, message: impl Display) -> Self {
        Self::new(StatusCode::FORBIDDEN, kind, message)
    }

    pub(crate) fn conflict(kind: &'static str, message: impl Display) -> Self {
        Self::new(StatusCode::CONFLICT, kind, message)
    }

    /// Gives any body this error's status and headers.
    pub(crate) fn describe(&self, mut response: Response<String>) -> Response<String> {
        *response.status_mut() = self.status;
        self.header
            .as_deref()
            .inspect(|(name, value)| set_header(&mut response, name.clone(), value));
        self.retry_after.inspect(|wait| set_header(&mut response, header::RETRY_AFTER, wait));
        response
    }

    pub(crate) fn with_header(self, name: HeaderName, value: impl Display) -> Self {
        Self { header: Some(Box::new((name, value.to_string()))), ..self }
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
        error.describe(json(error.status, &serde_json::json!({ "error": error })))
    }
}
