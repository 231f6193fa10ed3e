//! What a typed extraction puts in its envelope.

use jiff::Timestamp;
use sitely_api::{
    Entries, Envelope, EnvelopeSite, EnvelopeStatus as Status, ErrorBody, ExtractOptions,
    Pagination, Suspicion, Time, Warning,
};
use sitely_site::{FieldReport, Target};

use super::page::{ServedPage, Unserved};
use super::walk::Walk;
use crate::base::error_body;
use crate::readings::envelope::{Extracted, status_of};

impl<'s> Extracted<'s> {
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
}
