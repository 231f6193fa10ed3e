//! A response, and what its status and headers amount to.

use std::time::Duration;

use http::{HeaderMap, HeaderName, StatusCode, header};
use jiff::Timestamp;
use sitely_kv_adapters::elapsed;
use url::Url;

use crate::{Body, ContentSignal, Failure, FailureKind, Validators, challenge};

const MAX_RETRY_AFTER: Duration = Duration::from_secs(3600);
const MAX_VALIDATOR_BYTES: usize = 512;

/// The response at the end of the redirects.
#[non_exhaustive]
pub struct Fetched {
    /// The URL that answered.
    pub url: Url,
    /// Each URL that the first was redirected to.
    pub redirects: Vec<Url>,
    /// Its status.
    pub status: StatusCode,
    /// Its headers.
    pub headers: HeaderMap,
    /// Its body, not yet read.
    pub body: Body,
    pub(crate) robots_signal: ContentSignal,
    pub(crate) received_at: Timestamp,
}

impl Fetched {
    /// The failure that the status amounts to.
    ///
    /// # Errors
    /// It is not 2xx.
    pub fn check_status(&self) -> Result<(), Failure> {
        let kind = match self.status.as_u16() {
            200..=299 => return Ok(()),
            401 | 403 | 451 => FailureKind::Blocked,
            404 | 410 => FailureKind::NotFound,
            429 => FailureKind::RateLimited,
            // This takes in 520 to 530, with which Cloudflare stands in for an origin that it cannot reach.
            408 | 500..=599 => FailureKind::Transient,
            _ => FailureKind::BadResponse,
        };
        let reason =
            self.status.canonical_reason().map(|reason| format!(" {reason}")).unwrap_or_default();
        let failure = Failure::new(
            kind,
            format_args!("{} answered {}{reason}", self.url.authority(), self.status.as_u16()),
        );
        Err(failure.retry_after(self.retry_after().filter(|_| kind.harms_host())))
    }

    /// Looks for a bot wall, in the headers and the `start` of the body.
    ///
    /// # Errors
    /// The response is a challenge, not the page.
    pub fn check_challenge(&self, start: &[u8]) -> Result<(), Failure> {
        let Some(service) = challenge::detect(self.status, &self.headers, start) else {
            return Ok(());
        };
        let failure = Failure::new(
            FailureKind::Captcha,
            format_args!("{} answered with a challenge from {service}", self.url.authority()),
        );
        Err(Failure { service: Some(service.to_owned()), ..failure }
            .retry_after(self.retry_after()))
    }

    /// What the site's robots.txt and this response's headers say of the page's uses.
    #[doc(hidden)]
    pub fn content_signal(&self) -> ContentSignal {
        let mut signal = self.robots_signal.clone();
        let lists = self
            .headers
            .get_all("content-signal")
            .into_iter()
            .filter_map(|list| list.to_str().ok());
        lists.for_each(|list| signal.add(list));
        signal
    }

    /// What makes a later request for this page conditional, if the site offers anything.
    pub fn validators(&self) -> Option<Validators> {
        let text = |name| {
            self.header(name).filter(|text| text.len() <= MAX_VALIDATOR_BYTES).map(str::to_owned)
        };
        let (etag, last_modified) = (text(header::ETAG), text(header::LAST_MODIFIED));
        (etag.is_some() || last_modified.is_some()).then(|| Validators {
            url: self.url.to_string(),
            etag,
            last_modified,
        })
    }

    /// `Retry-After`, as seconds or as a date, and an hour at most.
    pub fn retry_after(&self) -> Option<Duration> {
        let text = self.header(header::RETRY_AFTER)?.trim();
        let date =
            |text: &str| jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok();
        let wait = if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) {
            text.parse().map_or(MAX_RETRY_AFTER, Duration::from_secs)
        } else {
            // A date is on the site's clock, which its `Date` tells.
            elapsed(
                self.header(header::DATE).and_then(date).unwrap_or(self.received_at),
                date(text)?,
            )
        };
        Some(wait.min(MAX_RETRY_AFTER))
    }

    pub(crate) fn redirect_target(&self) -> Result<Option<Url>, Failure> {
        let is_redirect = matches!(self.status.as_u16(), 301..=303 | 307 | 308);
        let Some(location) = self.headers.get(header::LOCATION).filter(|_| is_redirect) else {
            return Ok(None);
        };
        let mut target =
            self.url.join(&String::from_utf8_lossy(location.as_bytes())).map_err(|error| {
                Failure::new(
                    FailureKind::BadResponse,
                    format_args!("the page redirects to something that is not a URL: {error}"),
                )
            })?;
        target.set_fragment(None);
        Ok(Some(target))
    }

    pub(crate) fn header(&self, name: HeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}
