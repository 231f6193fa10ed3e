//! The sitemap walks, which fill the root tenant's index from the origins in `OPENSITE_WALK`. Each is a job, and
//! the next one begins when that has ended and expired.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Map, json};
use sitely_api::ReadingKind;
use sitely_crawl::Lineage;
use sitely_kv_adapters::{Statement, StoreError, elapsed};
use sitely_opensite::{Descriptor, Record, Sitemap};
use sitely_site::{parse_url, quoted};
use url::Url;

use super::sitemaps;
use super::step::Step;
use crate::base::{ApiError, input, sql};
use crate::context::Context;
use crate::jobs::items::{Found, Item, Kind, add_found, in_chunks};
use crate::jobs::spec::{OpenJob, Source, Spec};
use crate::readings::AnyReading;
use crate::readings::record::store::{self, Entry};
use crate::readings::record::{LiveReader, lines};

const MIN_TIME_BETWEEN_WALKS: Duration = Duration::from_secs(3600);
/// How often at most a page without `lastmod` is read.
const MIN_TIME_BETWEEN_READINGS: Duration = Duration::from_secs(24 * 3600);
/// Pages beyond these are left to the next walk, which skips those that this one has read.
const MAX_FOUND: usize = 100_000;
/// The records in one statement, as JSON. Escaping and summaries must leave it under D1's 2 MB.
const IMPORT_BYTES: usize = 300_000;
const RECORDS: (Kind, u32) = (Kind::Records, 0);
const SITEMAP: (Kind, u32) = (Kind::Sitemap, 1);
const PAGE_RANK: u32 = 2;

/// Begins a walk of each origin that has none.
pub(crate) async fn begin_due(cx: &Context<'_>) -> Result<(), ApiError> {
    let (origins, root) = (&cx.settings.opensite.walked_origins, &cx.snapshot.root.id);
    if origins.is_empty() {
        return Ok(());
    }
    cx.may_read_any_url()?;
    let due = "SELECT wanted.key FROM json_each(?1) AS wanted WHERE NOT EXISTS (SELECT 1 FROM jobs
         WHERE tenant_id = ?2 AND consumer_id = '' AND idempotency_key = wanted.value AND coalesce(expires_at > ?3, 1))";
    for row in cx.query(sql!(due, json!(origins).to_string(), root, cx.now())).await? {
        let Some(origin) = origins.get(row.integer(0)? as usize) else { continue };
        let id = format!("walk_{}", cx.platform.runtime.random_id());
        let reading = AnyReading { kind: ReadingKind::Record, options: Map::new() };
        let spec = json!(Spec { reading, source: Source::Walk(origin.clone()) }).to_string();
        let retire = "UPDATE jobs SET idempotency_key = NULL WHERE tenant_id = ?1 AND consumer_id = '' AND idempotency_key = ?2 AND expires_at <= ?3";
        let job = "INSERT OR IGNORE INTO jobs (id, tenant_id, consumer_id, idempotency_key, state, max_results, created_at, kept_for, spec)
             VALUES (?1, ?2, '', ?3, 'open', 1, ?4, ?5, ?6)";
        let queue =
            "INSERT OR IGNORE INTO job_queues (job_id, host) SELECT id, '' FROM jobs WHERE id = ?1";
        let item = "INSERT OR IGNORE INTO job_items (job_id, host, due_at, number, kind, key, url) SELECT id, '', 0, 1, 'site', 'site', ?2 FROM jobs WHERE id = ?1";
        let (origin, kept_for) = (origin.as_str(), MIN_TIME_BETWEEN_WALKS.as_millis() as i64);
        cx.batch(vec![
            sql!(retire, root, origin, cx.now()),
            sql!(job, &id, root, origin, cx.now(), kept_for, spec),
            sql!(queue, &id),
            sql!(item, &id, origin),
        ])
        .await?;
    }
    Ok(())
}

pub(super) async fn read(
    cx: &Context<'_>,
    job: &OpenJob,
    origin: &Url,
    item: &Item,
) -> Result<Step, ApiError> {
    let url = input::url(&item.url)?;
    if item.kind == Kind::Page {
        return Ok(read_page(cx, &url).await?);
    }
    let descriptor = LiveReader::new(cx).descriptor(origin, false).await;
    let refresh = descriptor.as_ref().map_or(Descriptor::DEFAULT_REFRESH, Descriptor::refresh);
    let walk = Walk { cx, job, origin, descriptor: descriptor.as_ref(), refresh };
    let mut step = match (item.kind, walk.descriptor.and_then(|own| own.records(origin))) {
        _ if walk.descriptor.is_some_and(|own| !own.allows_reading()) => {
            noting(["its descriptor says `index.allow: false`".to_owned()])
        }
        (Kind::Site, Some(file)) => {
            sitemaps::add(cx, &job.id, RECORDS, [file]).await.map(|()| Step::default())?
        }
        (Kind::Site, None) => walk.add_sitemaps().await?,
        (Kind::Records, _) => walk.import(&url).await?,
        _ => walk.read_sitemap(&url).await?,
    };
    let kept_for = refresh.max(MIN_TIME_BETWEEN_WALKS).as_millis() as i64;
    step.statements.push(sql!("UPDATE jobs SET kept_for = ?2 WHERE id = ?1", &job.id, kept_for));
    Ok(step)
}

async fn read_page(cx: &Context<'_>, url: &Url) -> Result<Step, StoreError> {
    let last = store::get(cx, url).await?;
    Ok(match LiveReader::new(cx).read(url, last.as_ref()).await {
        Ok(entry) => {
            let mut step = Step { statements: upsert(cx, &[entry]), ..Step::default() };
            step.report.pages_read = 1;
            step
        }
        Err(failure) => failure.into(),
    })
}

fn upsert(cx: &Context<'_>, entries: &[Entry]) -> Vec<Statement> {
    store::upsert(cx, entries, true, cx.started).into()
}

fn noting(problems: impl IntoIterator<Item = String>) -> Step {
    let mut step = Step::default();
    step.report.problems.extend(problems);
    step
}

struct Walk<'w> {
    cx: &'w Context<'w>,
    job: &'w OpenJob,
    origin: &'w Url,
    descriptor: Option<&'w Descriptor>,
    refresh: Duration,
}

impl Walk<'_> {
    async fn add_sitemaps(&self) -> Result<Step, StoreError> {
        match sitemaps::locate(self.cx, self.origin, self.descriptor).await {
            Ok(urls) => {
                sitemaps::add(self.cx, &self.job.id, SITEMAP, urls).await.map(|()| Step::default())
            }
            Err(failure) => Ok(failure.into()),
        }
    }

    async fn read_sitemap(&self, url: &Url) -> Result<Step, StoreError> {
        if self.job.found >= MAX_FOUND {
            return Ok(Step::default());
        }
        let sitemap = match sitemaps::read(self.cx, url).await {
            Ok(sitemap) => sitemap,
            Err(failure) => return Ok(failure.into()),
        };
        let mut step = noting(sitemap.problem.clone());
        if sitemap.is_index {
            sitemaps::add(self.cx, &self.job.id, SITEMAP, sitemaps::locations(&sitemap)).await?;
            return Ok(step);
        }
        self.add_pages(&sitemap).await?;
        let mut others = sitemap.entries.iter().filter(|entry| self.own(&entry.location).is_none());
        if let Some(example) = others.next().map(|entry| quoted(&entry.location)) {
            let count = 1 + others.count();
            step.report.problems.push(format!("{count} entries such as {example} are on another origin; OPENSITE_WALK has to name that one"));
        }
        Ok(step)
    }

    fn own(&self, location: &str) -> Option<Url> {
        parse_url(location).ok().filter(|url| url.origin() == self.origin.origin())
    }

    /// Those that have no record, or have changed since it was made.
    async fn add_pages(&self, sitemap: &Sitemap) -> Result<(), StoreError> {
        let (cx, too_old) = (self.cx, self.cx.ago(self.refresh.max(MIN_TIME_BETWEEN_READINGS)));
        // A `lastmod` beyond today is no information.
        let is_plausible = |time: &Timestamp| elapsed(cx.now(), *time) <= MIN_TIME_BETWEEN_READINGS;
        let pages = sitemap.entries.iter().filter_map(|entry| {
            let (url, since) = (
                self.own(&entry.location)?,
                entry.changed_by.filter(is_plausible).unwrap_or(too_old),
            );
            Some(json!([store::key(cx, &url), url, since.as_millisecond()]))
        });
        for pages in in_chunks(pages) {
            let outdated = "SELECT page.value ->> 0, page.value -> 1 FROM json_each(?1) AS page WHERE NOT EXISTS (SELECT 1 FROM records
                 WHERE records.key = page.value ->> 0 AND in_sitemap AND fetched_at >= page.value ->> 2 AND written_at > ?2)";
            let mut found = Vec::new();
            for row in cx.query(sql!(outdated, pages, store::horizon(cx))).await? {
                let (key, url, lineage) =
                    (row.text(0)?.to_owned(), row.json(1)?, Lineage::default());
                found.push(Found {
                    key,
                    url,
                    kind: Kind::Page,
                    lineage,
                    rank: PAGE_RANK,
                    max_found: MAX_FOUND,
                });
            }
            add_found(cx, &self.job.id, found).await?;
        }
        Ok(())
    }

    /// Takes the site's own records. If it has none after all, its sitemaps are walked.
    async fn import(&self, url: &Url) -> Result<Step, StoreError> {
        let (file, mut step) = match sitemaps::download(self.cx, url).await {
            Err(failure) if failure.is_passing() => return Ok(failure.into()),
            Err(failure) => (Vec::new(), noting([failure.message])),
            Ok((file, problem)) => (file, noting(problem)),
        };
        let (cx, now, mut entries, mut bytes) = (self.cx, self.cx.now(), Vec::new(), 0);
        for (number, line) in (1..).zip(lines(&file)) {
            let mut record = match Record::declared(line, self.origin, now) {
                Ok(record) => record,
                Err(error) => {
                    step.report.note(format!("record {number} is left out: {error:.200}"));
                    continue;
                }
            };
            record.url = parse_url(record.url.as_str()).unwrap_or(record.url);
            let mut entry = Entry::new(record, now, self.refresh);
            entry.stored.has_tags = false;
            bytes += entry.stored.record.get().len();
            if bytes > IMPORT_BYTES {
                cx.batch(upsert(cx, &std::mem::take(&mut entries))).await?;
                bytes = entry.stored.record.get().len();
            }
            entries.push(entry);
            step.report.records_declared += 1;
        }
        if step.report.records_declared == 0 {
            step.failure = self.add_sitemaps().await?.failure;
        }
        Ok(Step { statements: upsert(cx, &entries), ..step })
    }
}
