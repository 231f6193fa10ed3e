//! What a typed extraction puts in its envelope.

use jiff::Timestamp;
use sitely_api::{
    Entries, EnvelopeSite, EnvelopeStatus as Status, ExtractOptions, Pagination, Suspicion, Time,
    Warning,
};
use sitely_fetch::Failure;
use sitely_site::{FieldReport, Target};

use super::page::{ServedPage, Unserved};
use super::walk::Walk;
use crate::base::error_body;
use crate::readings::envelope::{Extracted, status_of};

impl<'s> Extracted<'s> {
    pub(super) fn failed(target: &Target<'s>, unserved: Unserved, now: Timestamp) -> Self {
        let status =
            if unserved.stale_refused { Status::Error } else { status_of(unserved.failure.kind) };
        Self::new(target, status, Some(unserved.failure), now)
    }

    pub(super) fn holding(target: &Target<'s>, walk: Walk, options: &ExtractOptions) -> Self {
        let ServedPage { page, extracted_at, cached, stale } = walk.merged;
        let status = if stale.is_some() { Status::Stale } else { Status::Success };
        let mut extracted = Self::new(target, status, stale, extracted_at);
        extracted.failure = extracted.failure.or(walk.failure.clone());
        let envelope = &mut extracted.envelope;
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
        Self { next: page.next, digest: Some(page.digest), ..extracted }
    }

    fn new(target: &Target<'s>, status: Status, failure: Option<Failure>, time: Timestamp) -> Self {
        let Target { site, page, url, locale, .. } = target;
        let mut bare = Self::bare(status, failure, time);
        let (envelope, domain) =
            (&mut bare.envelope, url.host_str().unwrap_or_default().to_owned());
        envelope.site = Some(EnvelopeSite { domain, name: site.name.clone() });
        (envelope.url, envelope.locale) = (Some(url.to_string()), locale.map(str::to_owned));
        Self { site: Some(site), page: Some(page), ..bare }
    }

    pub(super) fn warn_of<'w>(&mut self, suspicions: impl Iterator<Item = &'w Suspicion>) {
        self.envelope.warnings.extend(suspicions.map(|suspicion| Warning {
            kind: "drift_suspected",
            message: suspicion.message.clone(),
            field: suspicion.field.clone(),
        }));
    }
}
