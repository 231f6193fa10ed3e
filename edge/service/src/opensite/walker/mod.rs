//! The sitemap walker. A walk's state is in the database, so it goes on from slice to slice, on any isolate.

mod queue;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sitely_fetch::{Errand, Failure, FailureKind, Terms, coalesce};
use sitely_kv_adapters::{StoreError, after, elapsed};
use sitely_opensite::{Descriptor, Record, Sitemap};
use sitely_site::parse_url;
use url::Url;

use self::queue::{Item, Queue, Stage};
use super::aside::{Reach, request};
use super::declared::lines;
use super::store::Entry;
use super::{Index, may_read_any_url};
use crate::answer::ApiError;
use crate::call::Call;

/// What one page can cost: its redirects and its side fetches.
const FETCHES_PER_PAGE: usize = 10;
const MIN_TIME_BETWEEN_WALKS: Duration = Duration::from_secs(3600);
/// How often at most a page without `lastmod` is read.
const MIN_TIME_BETWEEN_READINGS: Duration = Duration::from_secs(24 * 3600);
/// For a host that refuses without saying for how long.
const DEFAULT_PAUSE: Duration = Duration::from_secs(60);
/// The records in one statement, as JSON. Escaping and summaries must leave it under D1's 2 MB.
const IMPORT_BYTES: usize = 300_000;
const MAX_PROBLEMS: usize = 20;

/// What one slice did.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Walked {
    pages_read: usize,
    records_declared: usize,
    problems: Vec<String>,
    /// Whether another slice could go on at once.
    #[serde(default)]
    pub(crate) more: bool,
}

impl Walked {
    pub(crate) fn is_empty(&self) -> bool {
        self.pages_read + self.records_declared + self.problems.len() == 0
    }
}

/// Walks on for as many fetches as one invocation may make, or until `stop` says so.
pub(crate) async fn run_slice(
    call: &Call<'_>,
    stop: &dyn Fn() -> bool,
) -> Result<Walked, ApiError> {
    if call.settings.opensite.walked_origins.is_empty() || !call.tenant.is_root() {
        return Ok(Walked::default());
    }
    may_read_any_url(call)?;
    let mut slice = Slice {
        index: Index { is_walking: true, ..Index::of(call) },
        stop,
        walked: Walked::default(),
    };
    let work = async {
        let done = slice.run().await;
        done.map_err(|error| {
            Failure::new(
                FailureKind::GateUnavailable,
                call.platform.forgive(Err(error)).unwrap_or("the database is not answering"),
            )
        })?;
        Ok(slice.walked)
    };
    // Two slices at once would read the same pages.
    Ok(coalesce(&call.platform, "sitemap-walker", call.deadline, Box::pin(work)).await?)
}

struct Slice<'s> {
    index: Index<'s>,
    stop: &'s dyn Fn() -> bool,
    walked: Walked,
}

impl Slice<'_> {
    async fn run(&mut self) -> Result<(), StoreError> {
        let call = self.index.call;
        for (origin, under_way) in queue::due(call).await? {
            if self.has_room() {
                self.walk(&Queue { call, origin }, under_way).await?;
            }
        }
        self.walked.more = !queue::due(call).await?.is_empty();
        Ok(())
    }

    /// A page is begun only with time and fetches enough to finish it, so that none is read twice.
    fn has_room(&self) -> bool {
        let call = self.index.call;
        call.fetches() + FETCHES_PER_PAGE <= call.settings.opensite.fetches_per_slice
            && elapsed(call.started, call.now()) < call.settings.request_timeout / 3
            && !(self.stop)()
    }

    async fn walk(&mut self, queue: &Queue<'_>, under_way: bool) -> Result<(), StoreError> {
        let (call, origin) = (self.index.call, queue.origin);
        let descriptor = self.index.descriptor(origin, false).await;
        let refresh = descriptor.as_ref().map_or(Descriptor::DEFAULT_REFRESH, Descriptor::refresh);
        let finish = || queue.finish(after(call.now(), refresh.max(MIN_TIME_BETWEEN_WALKS)));
        if descriptor.as_ref().is_some_and(|descriptor| !descriptor.allows_reading()) {
            self.note(origin, "its descriptor says `index.allow: false`");
            return finish().await;
        }
        if !under_way {
            match descriptor.as_ref().and_then(|descriptor| descriptor.records(origin)) {
                Some(file) => queue.add_files(Stage::Records, &[file]).await?,
                None => match self.sitemaps(origin, descriptor.as_ref()).await {
                    Ok(sitemaps) => queue.add_files(Stage::Sitemap, &sitemaps).await?,
                    Err(failure) => return self.pause(queue, false, failure).await,
                },
            }
        }
        while self.has_room() {
            let items = queue.next().await?;
            if items.is_empty() {
                return finish().await;
            }
            for item in &items {
                if !self.has_room() {
                    break;
                }
                let fetches = call.fetches();
                let done = match item.stage {
                    Stage::Records => self.import(queue, item, descriptor.as_ref()).await?,
                    Stage::Sitemap => self.read_sitemap(queue, item, refresh).await?,
                    Stage::Page => self.read_page(queue, item).await?,
                };
                let Err(failure) = done else { continue };
                // Having to wait for the host is not the item's fault.
                if call.fetches() > fetches || !calls_for_a_pause(&failure) {
                    queue
                        .fail(item, failure.kind.is_transient() || calls_for_a_pause(&failure))
                        .await?;
                }
                if calls_for_a_pause(&failure) {
                    return self.pause(queue, true, failure).await;
                }
                self.note(&item.url, &failure.message);
            }
        }
        // To the back of the line, so that origins take turns.
        queue.resume_at(call.now(), true).await
    }

    async fn pause(
        &mut self,
        queue: &Queue<'_>,
        under_way: bool,
        failure: Failure,
    ) -> Result<(), StoreError> {
        self.note(queue.origin, &failure.message);
        queue
            .resume_at(
                after(self.index.call.now(), failure.retry_after.unwrap_or(DEFAULT_PAUSE)),
                under_way,
            )
            .await
    }

    fn note(&mut self, url: &Url, problem: &str) {
        if self.walked.problems.len() < MAX_PROBLEMS {
            self.walked.problems.push(format!("{url}: {problem}"));
        }
    }

    /// Those that the descriptor names, else robots.txt, else the customary one.
    async fn sitemaps(
        &self,
        origin: &Url,
        descriptor: Option<&Descriptor>,
    ) -> Result<Vec<Url>, Failure> {
        let mut sitemaps =
            descriptor.map(|descriptor| descriptor.sitemaps(origin)).unwrap_or_default();
        if sitemaps.is_empty() {
            let (mut terms, lane) = (Terms::default(), |url: &Url| self.index.lane(url));
            terms.lane = Some(&lane);
            sitemaps = self.index.call.fetcher().sitemaps(terms, &request(origin, "*/*")).await?;
        }
        if sitemaps.is_empty() {
            sitemaps.extend(origin.join("/sitemap.xml"));
        }
        Ok(sitemaps)
    }

    async fn download(&mut self, item: &Item) -> Result<Vec<u8>, Failure> {
        let limit = self.index.call.settings.fetch.max_bytes;
        let file = self.index.bytes(Errand::Page, &item.url, Reach::Anywhere, limit).await?;
        if file.len() == limit {
            self.note(
                &item.url,
                &format!("only its first {limit} bytes are read (FETCH_MAX_BYTES)"),
            );
        }
        Ok(file)
    }

    async fn read_sitemap(&mut self, queue: &Queue<'_>, item: &Item, refresh: Duration) -> Done {
        let sitemap = match self.download(item).await {
            Ok(file) => Sitemap::parse(&file),
            Err(failure) => return Ok(Err(failure)),
        };
        sitemap.problem.inspect(|problem| self.note(&item.url, problem));
        let now = self.index.call.now();
        let entries = sitemap
            .entries
            .iter()
            .filter_map(|entry| Some((parse_url(&entry.location).ok()?, entry.changed_by)));
        if sitemap.is_index {
            queue
                .add_files(Stage::Sitemap, &entries.map(|(url, _)| url).collect::<Vec<_>>())
                .await?;
        } else {
            let too_old =
                now.checked_sub(refresh.max(MIN_TIME_BETWEEN_READINGS)).unwrap_or_default();
            // A `lastmod` beyond today is no information.
            let plausible = |time: &_| elapsed(now, *time) <= MIN_TIME_BETWEEN_READINGS;
            let own = entries.filter(|(url, _)| url.origin() == queue.origin.origin());
            let pages: Vec<_> = own
                .map(|(url, changed_by)| {
                    (self.index.key(&url), url, changed_by.filter(plausible).unwrap_or(too_old))
                })
                .collect();
            let is_own = |location: &str| {
                parse_url(location).is_ok_and(|url| url.origin() == queue.origin.origin())
            };
            if let Some(other) = sitemap.entries.iter().find(|entry| !is_own(&entry.location)) {
                let (count, example) =
                    (sitemap.entries.len() - pages.len(), sitely_site::quoted(&other.location));
                self.note(&item.url, &format!("{count} entries such as {example} are on another origin; OPENSITE_WALK has to name that one"));
            }
            queue.add_pages(&pages).await?;
        }
        queue.complete(item, Vec::new()).await.map(Ok)
    }

    async fn read_page(&mut self, queue: &Queue<'_>, item: &Item) -> Done {
        let last = if item.is_kept { self.index.stored(&item.url).await? } else { None };
        let entry = match self.index.read_live(&item.url, last.as_ref(), false).await {
            Ok(entry) => entry,
            Err(failure) => return Ok(Err(failure)),
        };
        queue.complete(item, self.index.upsert(&[entry], true)).await?;
        self.walked.pages_read += 1;
        Ok(Ok(()))
    }

    /// Takes the site's own records. If it has none after all, its sitemaps are walked.
    async fn import(
        &mut self,
        queue: &Queue<'_>,
        item: &Item,
        descriptor: Option<&Descriptor>,
    ) -> Done {
        let (now, refresh) = (
            self.index.call.now(),
            descriptor.map_or(Descriptor::DEFAULT_REFRESH, Descriptor::refresh),
        );
        let file = match self.download(item).await {
            Err(failure) if failure.kind.is_transient() || calls_for_a_pause(&failure) => {
                return Ok(Err(failure));
            }
            file => file
                .inspect_err(|failure| self.note(&item.url, &failure.message))
                .unwrap_or_default(),
        };
        let (mut entries, mut bytes, mut taken) = (Vec::new(), 0, 0);
        for (number, line) in (1..).zip(lines(&file)) {
            let mut record = match Record::declared(line, queue.origin, now) {
                Ok(record) => record,
                Err(error) => {
                    self.note(&item.url, &format!("record {number} is left out: {error:.200}"));
                    continue;
                }
            };
            record.url = parse_url(record.url.as_str()).unwrap_or(record.url);
            let mut entry = Entry::new(record, now, refresh);
            entry.kept.has_tags = false;
            (bytes, taken) = (bytes + entry.kept.record.get().len(), taken + 1);
            if bytes > IMPORT_BYTES {
                self.index
                    .call
                    .platform
                    .database
                    .batch(self.index.upsert(&std::mem::take(&mut entries), true))
                    .await?;
                bytes = entry.kept.record.get().len();
            }
            entries.push(entry);
        }
        if taken == 0 {
            match self.sitemaps(queue.origin, descriptor).await {
                Ok(sitemaps) => queue.add_files(Stage::Sitemap, &sitemaps).await?,
                Err(failure) => return Ok(Err(failure)),
            }
        }
        self.walked.records_declared += taken;
        queue.complete(item, self.index.upsert(&entries, true)).await.map(Ok)
    }
}

/// The database's failure ends the slice. The site's concerns one item.
type Done = Result<Result<(), Failure>, StoreError>;

/// Whether the next item would fare no better.
fn calls_for_a_pause(failure: &Failure) -> bool {
    use FailureKind::{CircuitOpen, GateUnavailable, Overloaded, RateLimited, RobotsUnreachable};
    matches!(
        failure.kind,
        RateLimited | CircuitOpen | RobotsUnreachable | Overloaded | GateUnavailable
    )
}
