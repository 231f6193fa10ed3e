//! Why a URL yielded no data.

use std::time::Duration;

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
    /// For a challenge, whose it is.
    pub service: Option<String>,
    /// Whether the service itself refused or gave up. That says nothing of the site, nor of how another caller would fare.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_refusal: bool,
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
    /// The cursor was altered, or belongs to another walk or version.
    InvalidCursor,

    /// The URL guard refuses the URL.
    UrlRefused,
    /// The site's robots.txt disallows the URL.
    ForbiddenByRobots,
    /// The site's robots.txt cannot be read, and there is no earlier copy.
    RobotsUnreachable,
    /// The host's breaker is open.
    CircuitOpen,
    /// The host gate cannot be reached.
    GateUnavailable,
    /// The service has as many fetches under way as it may.
    Overloaded,

    /// The site is throttling, or the caller's or the host's rate limit is spent.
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
    /// A redirect, a next page or a follow-up led outside the package's origins.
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

    /// The package needs a gateway or a method that the tenant has not been granted.
    NotGranted,
    /// The package needs a secret that is not set, or not for that origin.
    SecretUnavailable,
    /// The package's gateway is not configured, or did not give a page.
    GatewayFailed,

    /// The page has no content until its scripts run.
    NeedsJavascript,
    /// The site's `Content-Signal` forbids a use that the operator has declared.
    ForbiddenBySignal,
}

impl Failure {
    /// A failure with no advice on when to ask again.
    pub fn new(kind: FailureKind, message: impl ToString) -> Self {
        Self {
            kind,
            message: message.to_string(),
            retry_after: None,
            service: None,
            is_refusal: false,
        }
    }

    /// Adds advice on when to ask again.
    #[must_use]
    pub fn retry_after(self, retry_after: impl Into<Option<Duration>>) -> Self {
        Self { retry_after: retry_after.into(), ..self }
    }

    /// Whether the service itself refused or gave up, which says nothing of the site.
    #[doc(hidden)]
    pub fn is_refusal(&self) -> bool {
        self.is_refusal
    }

    /// Whether it is worth asking again later, because the site or the service may have recovered.
    #[doc(hidden)]
    pub fn is_passing(&self) -> bool {
        use FailureKind::{
            CircuitOpen, GateUnavailable, Overloaded, RateLimited, RobotsUnreachable,
        };
        self.kind.is_transient()
            || matches!(
                self.kind,
                RateLimited | CircuitOpen | RobotsUnreachable | Overloaded | GateUnavailable
            )
    }

    pub(crate) fn refusal(kind: FailureKind, message: impl ToString) -> Self {
        Self { is_refusal: true, ..Self::new(kind, message) }
    }

    pub(crate) fn overloaded(message: impl ToString) -> Self {
        Self::refusal(FailureKind::Overloaded, message).retry_after(Duration::from_secs(1))
    }

    pub(crate) fn gate_unavailable() -> Self {
        Self::refusal(
            FailureKind::GateUnavailable,
            "the host gate is not answering, so nothing is fetched",
        )
        .retry_after(Duration::from_secs(1))
    }
}

impl FailureKind {
    /// Whether the same request may well succeed in a moment, and so is retried.
    pub fn is_transient(self) -> bool {
        matches!(
            self,
            Self::ConnectionFailed | Self::Timeout | Self::TruncatedBody | Self::Transient
        )
    }

    /// Whether it counts towards opening a breaker, if it is the site's doing.
    #[doc(hidden)]
    pub fn harms_host(self) -> bool {
        self.is_transient() || matches!(self, Self::RateLimited | Self::Blocked | Self::Captcha)
    }
}
