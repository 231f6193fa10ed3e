//! The sitemap walker, which fills the root tenant's index from the origins in `OPENSITE_WALK`.

mod items;
mod queue;

use std::time::Duration;
use std::vec;

use sitely_api::WalkReport;
use sitely_fetch::{Failure, FailureKind, coalesce};
use sitely_kv_adapters::{StoreError, after};
use sitely_opensite::Descriptor;
use url::Url;

use self::items::{ItemReader, calls_for_a_pause, refresh_of};
use self::queue::{Item, Queue, Stage};
use super::slice::{Limits, Step, Task, run_slice};
use crate::base::{ApiError, Settings};
use crate::context::Context;
use crate::readings::record::LiveReader;

/// What one page can cost: its redirects and its side fetches.
const FETCHES_PER_PAGE: usize = 10;
const MIN_TIME_BETWEEN_WALKS: Duration = Duration::from_secs(3600);
/// For a host that refuses without saying for how long.
const DEFAULT_PAUSE: Duration = Duration::from_secs(60);

/// Runs one slice of the walks that are due.
pub(super) async fn walk(
    cx: &Context<'_>,
    stop: &dyn Fn() -> bool,
) -> Result<WalkReport, ApiError> {
    if cx.settings.opensite.walked_origins.is_empty() || !cx.tenant.is_root() {
        return Ok(WalkReport::default());
    }
    cx.may_read_any_url()?;
    let slice = async {
        let items = ItemReader {
            reader: LiveReader::new(cx).without_retries(),
            report: WalkReport::default(),
        };
        let mut walker = Walker { items, due: queue::due(cx).await?.into_iter(), current: None };
        run_slice(cx, &mut walker, stop).await?;
        if let Some(unfinished) = walker.current {
            // To the back of the line, so that origins take turns.
            unfinished.queue.resume_at(cx.now(), true).await?;
        }
        Ok(WalkReport { more: !queue::due(cx).await?.is_empty(), ..walker.items.report })
    };
    let work = Box::pin(async {
        slice.await.map_err(|error: ApiError| {
            error.log_cause(&cx.platform);
            error.into_failure(FailureKind::GateUnavailable)
        })
    });
    // Two slices at once would read the same pages.
    Ok(coalesce(&cx.platform, "sitemap-walker", cx.deadline, work).await?)
}

struct Walker<'w> {
    items: ItemReader<'w>,
    /// The origins yet to have their turn, and whether each walk is under way.
    due: vec::IntoIter<(&'w Url, bool)>,
    current: Option<Walk<'w>>,
}

/// The walk of one origin, while it has its turn.
struct Walk<'w> {
    queue: Queue<'w>,
    descriptor: Option<Descriptor>,
    next: vec::IntoIter<Item>,
}

impl Task for Walker<'_> {
    /// A page is begun only with time and fetches enough to finish it, so that none is read twice.
    fn limits(settings: &Settings) -> Limits {
        let fetches = settings.opensite.fetches_per_slice - FETCHES_PER_PAGE + 1;
        Limits { steps: 100_000, fetches, time: settings.request_timeout / 3 }
    }

    async fn step(&mut self, _: &Context<'_>) -> Result<Step, ApiError> {
        self.current = match self.current.take() {
            Some(walk) => self.read_next(walk).await?,
            None => match self.due.next() {
                Some((origin, under_way)) => self.begin(origin, under_way).await?,
                None => return Ok(Step::Idle),
            },
        };
        Ok(Step::Done)
    }
}

/// The walk, unless its turn is over.
type Turn<'w> = Result<Option<Walk<'w>>, StoreError>;

impl<'w> Walker<'w> {
    async fn begin(&mut self, origin: &'w Url, under_way: bool) -> Turn<'w> {
        let queue = Queue { cx: self.items.reader.cx, origin };
        let descriptor = self.items.reader.descriptor(origin, false).await;
        let walk = Walk { queue, descriptor, next: vec::IntoIter::default() };
        let (queue, descriptor) = (&walk.queue, walk.descriptor.as_ref());
        if descriptor.is_some_and(|descriptor| !descriptor.allows_reading()) {
            self.items.note(origin, "its descriptor says `index.allow: false`");
            return finish(&walk).await;
        }
        if !under_way {
            match descriptor.and_then(|descriptor| descriptor.records(origin)) {
                Some(file) => queue.add_files(Stage::Records, &[file]).await?,
                None => match self.items.sitemaps(origin, descriptor).await {
                    Ok(sitemaps) => queue.add_files(Stage::Sitemap, &sitemaps).await?,
                    Err(failure) => return self.pause(queue, false, failure).await,
                },
            }
        }
        Ok(Some(walk))
    }

    async fn read_next(&mut self, mut walk: Walk<'w>) -> Turn<'w> {
        if walk.next.len() == 0 {
            walk.next = walk.queue.next().await?.into_iter();
        }
        let Some(item) = walk.next.next() else { return finish(&walk).await };
        let (queue, descriptor, fetches) =
            (&walk.queue, walk.descriptor.as_ref(), walk.queue.cx.fetches());
        let done = match item.stage {
            Stage::Records => self.items.import(queue, &item, descriptor).await?,
            Stage::Sitemap => self.items.read_sitemap(queue, &item, refresh_of(descriptor)).await?,
            Stage::Page => self.items.read_page(queue, &item).await?,
        };
        let Err(failure) = done else { return Ok(Some(walk)) };
        let pauses = calls_for_a_pause(&failure);
        // Having to wait for the host is not the item's fault.
        if queue.cx.fetches() > fetches || !pauses {
            queue.fail(&item, failure.kind.is_transient() || pauses).await?;
        }
        if pauses {
            return self.pause(queue, true, failure).await;
        }
        self.items.note(&item.url, &failure.message);
        Ok(Some(walk))
    }

    async fn pause(&mut self, queue: &Queue<'_>, under_way: bool, failure: Failure) -> Turn<'w> {
        self.items.note(queue.origin, &failure.message);
        let until = after(queue.cx.now(), failure.retry_after.unwrap_or(DEFAULT_PAUSE));
        queue.resume_at(until, under_way).await.map(|()| None)
    }
}

async fn finish<'w>(Walk { queue, descriptor, .. }: &Walk<'w>) -> Turn<'w> {
    let pause = refresh_of(descriptor.as_ref()).max(MIN_TIME_BETWEEN_WALKS);
    queue.finish(after(queue.cx.now(), pause)).await.map(|()| None)
}
