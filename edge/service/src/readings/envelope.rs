//! A reading's outcome, in its envelope.

use jiff::Timestamp;
use sha2::{Digest, Sha256};
use sitely_api::{Envelope, EnvelopeStatus as Status, ErrorBody, Time};
use sitely_fetch::{Failure, FailureKind};
use sitely_site::{Page, Site};

use crate::base::error_body;
use crate::context::Context;

pub(crate) struct Extracted<'s> {
    pub(crate) envelope: Envelope,
    pub(crate) site: Option<&'s Site>,
    pub(crate) page: Option<&'s Page>,
    /// Why there is no data, why it is stale, or why its walk ended.
    pub(super) failure: Option<Failure>,
    /// The page after the last one that was read.
    pub(super) next: Option<String>,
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
        Self::bare(status_of(failure.kind), Some(failure), now)
    }

    /// An entry of a batch or a job that could not be served at all.
    pub(crate) fn refused(error: ErrorBody, now: Timestamp) -> Self {
        let mut refused = Self::bare(Status::Error, None, now);
        refused.envelope.error = Some(error);
        refused
    }

    /// One with no data and no site.
    pub(super) fn bare(status: Status, failure: Option<Failure>, time: Timestamp) -> Self {
        let envelope = Envelope::new(status, failure.clone().map(error_body), Time(time));
        Self { envelope, site: None, page: None, failure, next: None, digest: None }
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
