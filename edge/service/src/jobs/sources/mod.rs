//! What reading an item means for each kind of job: a list, a crawl and a sitemap walk.

pub(super) mod crawl;
pub(super) mod lookout;
pub(super) mod sitemaps;
mod step;
pub(super) mod walk;

pub(super) use self::step::Step;
use super::items::Item;
use super::spec::{OpenJob, Source};
use crate::base::ApiError;
use crate::context::Context;

/// Fails only if the service's storage does.
pub(super) async fn read(cx: &Context<'_>, job: &OpenJob, item: &Item) -> Result<Step, ApiError> {
    match &job.spec.source {
        Source::List { .. } => job.spec.reading.read(cx, &item.url).await.map(Step::from),
        Source::Crawl(crawl) => Box::pin(crawl::read(cx, job, crawl, item)).await,
        Source::Walk(origin) => Box::pin(walk::read(cx, job, origin, item)).await,
    }
}
