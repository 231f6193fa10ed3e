//! Why a URL yielded no data.

use std::time::Duration;

use http::StatusCode;
use serde::{Deserialize, Serialize};

/// Why a URL yielded no data.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Failure {
    /// The stable name of the cause.
    pub kind: FailureKind,
    /// The cause, as a sentence.
    pub message: String,
    /// When it is worth asking again.
    pub retry_after: Option<Duration>,
}

/// The causes of a [`Failure`]. In an envelope they are `error.kind`, in snake case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FailureKind {
    /// No installed package has the URL's host.
    NoMatchingSite,
    /// The host's package has no page for the URL.
    NoMatchingPage,

    /// The site is throttling.
    RateLimited,
    /// The site refuses access.
    Blocked,
    /// The site answered with a challenge.
    Captcha,
    /// The name, the connection or TLS failed.
    ConnectionFailed,
    /// The response did not end in time.
    Timeout,
    /// The connection broke within the body.
    TruncatedBody,
    /// The site answered 5xx or 408, or a check called the response a passing fault.
    Transient,
    /// The site answered 404 or 410.
    NotFound,
    /// A check called the response a lasting fault.
    Permanent,
    /// The response is not usable, for a reason without a kind of its own.
    BadResponse,
    /// The redirects did not end.
    TooManyRedirects,
    /// A redirect led outside the package's origins.
    OutsideOrigins,
    /// The body is larger than the limit.
    ResponseTooLarge,

    /// The response is not of the page's format.
    UnsupportedContentType,
    /// The body has no bytes.
    EmptyBody,
    /// The body ended in good order, but before the page did.
    IncompletePage,
    /// The page's `validate` does not hold.
    UnexpectedPage,
    /// A required field has no value.
    MissingData,
    /// A required field's value is not of its type.
    MalformedData,
    /// The result breaks its schema.
    ValidationFailed,
    /// The page or the result goes past one of the extraction's limits.
    LimitExceeded,
}

impl Failure {
    /// A failure with no advice on when to ask again.
    pub fn new(kind: FailureKind, message: impl ToString) -> Self {
        Self { kind, message: message.to_string(), retry_after: None }
    }

    /// Adds advice on when to ask again.
    #[must_use]
    pub fn retry_after(self, retry_after: impl Into<Option<Duration>>) -> Self {
        Self { retry_after: retry_after.into(), ..self }
    }

    pub(crate) fn of_status(host: &str, status: StatusCode) -> Option<Self> {
        let kind = match status.as_u16() {
            200..=299 => return None,
            401 | 403 | 451 => FailureKind::Blocked,
            404 | 410 => FailureKind::NotFound,
            429 => FailureKind::RateLimited,
            408 | 500..=599 => FailureKind::Transient,
            _ => FailureKind::BadResponse,
        };
        let reason =
            status.canonical_reason().map(|reason| format!(" {reason}")).unwrap_or_default();
        Some(Self::new(kind, format_args!("{host} answered {}{reason}", status.as_u16())))
    }
}
