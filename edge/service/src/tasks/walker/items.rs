//! Reads the items of a walk's queue: a site's records file, its sitemaps, and its pages.

use std::time::Duration;

use sitely_api::WalkReport;
use sitely_fetch::{Failure, FailureKind, FetchPurpose};
use sitely_kv_adapters::{Statement, StoreError, elapsed};
use sitely_opensite::{Descriptor, Record, Sitemap};
use sitely_site::parse_url;
use url::Url;

use super::queue::{Item, Queue, Stage};
use crate::readings::record::store::{self, Entry};
use crate::readings::record::{LiveReader, Reach, lines};

/// How often at most a page without `lastmod` is read.
const MIN_TIME_BETWEEN_READINGS: Duration = Duration::from_secs(24 * 3600);
/// The records in one statement, as JSON. Escaping and summaries must leave it under D1's 2 MB.
const IMPORT_BYTES: usize = 300_000;
const MAX_PROBLEMS: usize = 20;

pub(super) struct ItemReader<'r> {
    pub(super) reader: LiveReader<'r>,
    pub(super) report: WalkReport,
}

impl ItemReader<'_> {
    pub(super) fn note(&mut self, url: &Url, problem: &str) {
        if self.report.problems.len() < MAX_PROBLEMS {
            self.report.problems.push(format!("{url}: {problem}"));
        }
    }

    /// Those that the descriptor names, else robots.txt, else the customary one.
    pub(super) async fn sitemaps(
        &self,
        origin: &Url,
        descriptor: Option<&Descriptor>,
    ) -> Result<Vec<Url>, Failure> {
        let mut sitemaps =
            descriptor.map(|descriptor| descriptor.sitemaps(origin)).unwrap_or_default();
        if sitemaps.is_empty() {
            sitemaps = self.reader.sitemaps(origin).await?;
        }
        if sitemaps.is_empty() {
            sitemaps.extend(origin.join("/sitemap.xml"));
        }
        Ok(sitemaps)
    }

    fn upsert(&self, entries: &[Entry]) -> Vec<Statement> {
        store::upsert(self.reader.cx, entries, true, self.reader.cx.started).into()
    }

    async fn download(&mut self, item: &Item) -> Result<Vec<u8>, Failure> {
        let limit = self.reader.cx.settings.fetch.max_bytes;
        let file = self.reader.bytes(FetchPurpose::Page, &item.url, Reach::Anywhere, limit).await?;
        if file.len() == limit {
            self.note(
                &item.url,
                &format!("only its first {limit} bytes are read (FETCH_MAX_BYTES)"),
            );
        }
        Ok(file)
    }

    pub(super) async fn read_sitemap(
        &mut self,
        queue: &Queue<'_>,
        item: &Item,
        refresh: Duration,
    ) -> Done {
        let sitemap = match self.download(item).await {
            Ok(file) => Sitemap::parse(&file),
            Err(failure) => return Ok(Err(failure)),
        };
        sitemap.problem.inspect(|problem| self.note(&item.url, problem));
        let now = self.reader.cx.now();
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
                    (
                        store::key(self.reader.cx, &url),
                        url,
                        changed_by.filter(plausible).unwrap_or(too_old),
                    )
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

    pub(super) async fn read_page(&mut self, queue: &Queue<'_>, item: &Item) -> Done {
        let last = if item.is_stored { store::get(self.reader.cx, &item.url).await? } else { None };
        let entry = match self.reader.read(&item.url, last.as_ref(), false).await {
            Ok(entry) => entry,
            Err(failure) => return Ok(Err(failure)),
        };
        queue.complete(item, self.upsert(&[entry])).await?;
        self.report.pages_read += 1;
        Ok(Ok(()))
    }

    /// Takes the site's own records. If it has none after all, its sitemaps are walked.
    pub(super) async fn import(
        &mut self,
        queue: &Queue<'_>,
        item: &Item,
        descriptor: Option<&Descriptor>,
    ) -> Done {
        let (now, refresh) = (self.reader.cx.now(), refresh_of(descriptor));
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
            entry.stored.has_tags = false;
            (bytes, taken) = (bytes + entry.stored.record.get().len(), taken + 1);
            if bytes > IMPORT_BYTES {
                self.reader.cx.batch(self.upsert(&std::mem::take(&mut entries))).await?;
                bytes = entry.stored.record.get().len();
            }
            entries.push(entry);
        }
        if taken == 0 {
            match self.sitemaps(queue.origin, descriptor).await {
                Ok(sitemaps) => queue.add_files(Stage::Sitemap, &sitemaps).await?,
                Err(failure) => return Ok(Err(failure)),
            }
        }
        self.report.records_declared += taken;
        queue.complete(item, self.upsert(&entries)).await.map(Ok)
    }
}

/// The database's failure ends the slice. The site's concerns one item.
type Done = Result<Result<(), Failure>, StoreError>;

/// Whether the next item would fare no better.
pub(super) fn calls_for_a_pause(failure: &Failure) -> bool {
    use FailureKind::{CircuitOpen, GateUnavailable, Overloaded, RateLimited, RobotsUnreachable};
    matches!(
        failure.kind,
        RateLimited | CircuitOpen | RobotsUnreachable | Overloaded | GateUnavailable
    )
}

pub(super) fn refresh_of(descriptor: Option<&Descriptor>) -> Duration {
    descriptor.map_or(Descriptor::DEFAULT_REFRESH, Descriptor::refresh)
}
