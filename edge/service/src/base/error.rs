//! The error of a request that cannot be served at all.

use std::fmt::Display;

use http::StatusCode;
use sitely_api::ErrorBody;
use sitely_fetch::{Failure, FailureKind};
use sitely_kv_adapters::{Platform, StoreError};
use sitely_site::TargetError;

#[derive(Debug)]
pub(crate) struct ApiError {
    pub(crate) status: StatusCode,
    pub(crate) body: ErrorBody,
    /// For the operator's log, and never for the caller.
    cause: Option<Box<StoreError>>,
}

impl ApiError {
    pub(crate) fn new(status: StatusCode, kind: &'static str, message: impl Display) -> Self {
        let message = message.to_string();
        let body = ErrorBody { kind: kind.into(), message, retry_after: None, service: None };
        Self { status, body, cause: None }
    }

    pub(crate) fn bad_request(kind: &'static str, message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, kind, message)
    }

    pub(crate) fn invalid_option(message: impl Display) -> Self {
        Self::bad_request("invalid_option", message)
    }

    pub(crate) fn unauthorized(kind: &'static str, message: impl Display) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, kind, message)
    }

    pub(crate) fn invalid_key() -> Self {
        Self::unauthorized("invalid_api_key", "the API key is not valid")
    }

    pub(crate) fn not_found(kind: &'static str, message: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, kind, message)
    }

    pub(crate) fn conflict(kind: &'static str, message: impl Display) -> Self {
        Self::new(StatusCode::CONFLICT, kind, message)
    }

    pub(crate) fn storage_unavailable(message: impl Display) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "storage_unavailable", message)
    }

    pub(crate) fn misconfigured(message: impl Display) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "misconfigured", message)
    }

    pub(crate) fn is_storage_failure(&self) -> bool {
        self.cause.is_some()
    }

    /// Its message, or the backend's failure that is behind it. For the operator only.
    pub(crate) fn describe_cause(&self) -> String {
        self.cause.as_ref().map_or_else(|| self.body.message.clone(), ToString::to_string)
    }

    /// Logs the backend's failure that is behind it, if one is.
    pub(crate) fn log_cause(&self, platform: &Platform) {
        self.cause.iter().for_each(|cause| _ = platform.ok_or_log::<()>(Err(*cause.clone())));
    }

    /// For work whose result others wait for, and which therefore fails as a fetch does.
    pub(crate) fn into_failure(self, kind: FailureKind) -> Failure {
        Failure::new(kind, self.body.message)
    }
}

pub(crate) fn error_body(
    Failure { kind, message, retry_after, service, .. }: Failure,
) -> ErrorBody {
    let kind = serde_json::json!(kind).as_str().unwrap_or_default().to_owned().into();
    let retry_after = retry_after.map(|wait| wait.as_millis().div_ceil(1000).max(1) as u64);
    ErrorBody { kind, message, retry_after, service }
}

/// For an answer that has no envelope to put the failure in.
impl From<Failure> for ApiError {
    fn from(failure: Failure) -> Self {
        let status = match failure.kind {
            FailureKind::UrlRefused => StatusCode::BAD_REQUEST,
            FailureKind::RateLimited | FailureKind::Overloaded => StatusCode::TOO_MANY_REQUESTS,
            FailureKind::GateUnavailable => StatusCode::SERVICE_UNAVAILABLE,
            FailureKind::Timeout => StatusCode::GATEWAY_TIMEOUT,
            _ => StatusCode::BAD_GATEWAY,
        };
        let mut body = error_body(failure);
        body.retry_after =
            body.retry_after.or((status == StatusCode::TOO_MANY_REQUESTS).then_some(1));
        Self { status, body, cause: None }
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        let message = "the service's storage is not answering; try again";
        let cause = Some(Box::new(error));
        Self { cause, ..Self::storage_unavailable(message) }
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
