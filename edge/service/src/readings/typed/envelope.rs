//! An extraction's outcome, in its envelope.

use jiff::Timestamp;
use sha2::{Digest, Sha256};
use sitely_api::{
    Entries, Envelope, EnvelopeSite, EnvelopeStatus as Status, ErrorBody, ExtractOptions,
    Pagination, Suspicion, Time, Warning,
};
use sitely_fetch::{Failure, FailureKind};
use sitely_site::{FieldReport, Site, Target};

use super::page::{ServedPage, Unserved};
use super::walk::Walk;
use crate::base::{ApiError, error_body};
use crate::context::Context;

pub(crate) struct Extracted<'s> {
    pub(crate) envelope: Envelope,
    pub(crate) site: Option<&'s Site>,
    /// Of the data.
    digest: Option<String>,
}

fn status_of(kind: FailureKind) -> Status {
    match kind {
        FailureKind::NoMatchingSite | FailureKind::NoMatchingPage => Status::NoMatchingSite,
        FailureKind::Blocked | FailureKind::Captcha => Status::Blocked,
        FailureKind::ForbiddenByRobots => Status::ForbiddenByRobots,
        FailureKind::RateLimited | FailureKind::Overloaded => Status::RateLimited,
        _ => Status::Error,
    }
}

impl<'s> Extracted<'s> {
    /// A failure from before there was a page to speak of.
    pub(crate) fn unmatched(failure: Failure, now: Timestamp) -> Self {
        Self::new(None, status_of(failure.kind), Some(error_body(failure)), now)
    }

    /// A batch's entry that could not be served at all.
    pub(crate) fn refused(error: ApiError, now: Timestamp) -> Self {
        Self::new(None, Status::Error, Some(error.body), now)
    }

    pub(super) fn failed(target: &Target<'s>, unserved: Unserved, now: Timestamp) -> Self {
        let status =
            if unserved.stale_refused { Status::Error } else { status_of(unserved.failure.kind) };
        Self::new(Some(target), status, Some(error_body(unserved.failure)), now)
    }

    pub(super) fn holding(target: &Target<'s>, walk: Walk, options: &ExtractOptions) -> Self {
        let ServedPage { page, extracted_at, cached, stale } = walk.merged;
        let status = if stale.is_some() { Status::Stale } else { Status::Success };
        let Self { mut envelope, site, .. } =
            Self::new(Some(target), status, stale.map(error_body), extracted_at);
        envelope.explain = options.explain.then(|| {
            let is_other_resource = |root: &str| {
                target.page.resources.iter().any(|resource| resource.name == root)
                    && !page.resources.iter().any(|(name, _)| name == root)
            };
            let mut fields: Vec<(String, FieldReport)> =
                serde_json::from_str(page.fields.get()).unwrap_or_default();
            fields
                .retain(|(path, _)| !path.split(['.', '[']).next().is_some_and(is_other_resource));
            Entries(fields)
        });
        envelope.pagination =
            (options.paginate || target.page.is_paginated()).then(|| Pagination {
                pages_returned: walk.pages,
                has_more: walk.cursor.is_some(),
                cursor: walk.cursor,
                total_pages: page.total_pages,
                total_items: page.total_items,
                stopped_by: walk.stopped_by,
                error: walk.failure.map(error_body),
            });
        envelope.warnings.extend(page.left_out.into_iter().map(|field| Warning {
            kind: "follow_up_limit",
            message: format!("`{field}` is left out where it needed a request past the page's `max_follow_ups` or EXTRACT_MAX_FOLLOW_UPS"),
            field,
        }));
        envelope.data = Some(Entries(page.resources));
        (envelope.cached, envelope.cached_at) = (cached, cached.then_some(Time(extracted_at)));
        Self { envelope, site, digest: Some(page.digest) }
    }

    fn new(
        target: Option<&Target<'s>>,
        status: Status,
        error: Option<ErrorBody>,
        time: Timestamp,
    ) -> Self {
        let mut envelope = Envelope::new(status, error, Time(time));
        if let Some(Target { site, url, locale, .. }) = target {
            let domain = url.host_str().unwrap_or_default().to_owned();
            envelope.site = Some(EnvelopeSite { domain, name: site.name.clone() });
            (envelope.url, envelope.locale) = (Some(url.to_string()), locale.map(str::to_owned));
        }
        Self { envelope, site: target.map(|target| target.site), digest: None }
    }

    pub(super) fn warn_of<'w>(&mut self, suspicions: impl Iterator<Item = &'w Suspicion>) {
        self.envelope.warnings.extend(suspicions.map(|suspicion| Warning {
            kind: "drift_suspected",
            message: suspicion.message.clone(),
            field: suspicion.field.clone(),
        }));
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
