//! A reading's outcome, in its envelope.

use jiff::Timestamp;
use sha2::{Digest, Sha256};
use sitely_api::{Envelope, EnvelopeStatus as Status, ErrorBody, Time};
use sitely_fetch::{Failure, FailureKind};
use sitely_site::Site;

use crate::base::{ApiError, error_body};
use crate::context::Context;

pub(crate) struct Extracted<'s> {
    pub(crate) envelope: Envelope,
    pub(crate) site: Option<&'s Site>,
    /// Of the data.
    pub(super) digest: Option<String>,
}

pub(super) fn status_of(kind: FailureKind) -> Status {
    match kind {
        FailureKind::NoMatchingSite | FailureKind::NoMatchingPage => Status::NoMatchingSite,
        FailureKind::Blocked | FailureKind::Captcha => Status::Blocked,
        FailureKind::ForbiddenByRobots | FailureKind::ForbiddenBySignal => {
            Status::ForbiddenByRobots
        }
        FailureKind::RateLimited | FailureKind::Overloaded => Status::RateLimited,
        _ => Status::Error,
    }
}

impl<'s> Extracted<'s> {
    /// A failure from before there was a page to speak of.
    pub(crate) fn unmatched(failure: Failure, now: Timestamp) -> Self {
        Self::bare(status_of(failure.kind), Some(error_body(failure)), now)
    }

    /// A batch's entry that could not be served at all.
    pub(crate) fn refused(error: ApiError, now: Timestamp) -> Self {
        Self::bare(Status::Error, Some(error.body), now)
    }

    /// One with no data and no site.
    pub(super) fn bare(status: Status, error: Option<ErrorBody>, time: Timestamp) -> Self {
        Self { envelope: Envelope::new(status, error, Time(time)), site: None, digest: None }
    }

    pub(crate) fn count(&self, cx: &Context<'_>) {
        cx.count(|usage| {
            usage.cache_hits += i64::from(self.envelope.cached);
            usage.errors += i64::from(self.envelope.data.is_none());
        });
    }

    /// Weak, because it stands for the data: the times and `cached` may differ under one tag.
    pub(crate) fn etag(&self) -> Option<String> {
        let Envelope { data, status, explain, pagination, warnings, .. } = &self.envelope;
        let names: Vec<_> = data.as_ref()?.0.iter().map(|(name, _)| name).collect();
        let identity = (&self.digest, names, status, explain.is_some(), pagination, warnings.len());
        let digest = Sha256::digest(serde_json::to_vec(&identity).ok()?);
        Some(format!("W/\"{}\"", hex::encode(&digest[..12])))
    }
}
