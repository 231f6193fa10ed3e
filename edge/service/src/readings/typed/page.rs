//! One page of a typed extraction, as a [`Reading`]: when its row is fresh, and when a stale one will do.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::value::to_raw_value;
use sha2::{Digest, Sha256};
use sitely_api::ExtractOptions;
use sitely_fetch::{Failure, FailureKind};
use sitely_kv_adapters::{CacheEntry, Statement, elapsed};
use sitely_site::{PageData, Resource, Target};

use super::drift;
use super::live::{self, Live};
use super::row::{self, CacheRow, CachedPage, Content, NOT_FOUND_TTL};
use crate::context::Context;
use crate::readings::through::{self, Reading, Served};

/// A request, resolved: what all the pages of its walk share.
pub(super) struct Extraction<'e> {
    pub(super) cx: &'e Context<'e>,
    pub(super) options: &'e ExtractOptions,
    pub(super) wanted: Vec<&'e Resource>,
    pub(super) waits_until_deadline: bool,
}

/// A page's data, and where it came from.
pub(super) struct ServedPage {
    pub(super) page: Box<CachedPage>,
    pub(super) extracted_at: Timestamp,
    pub(super) cached: bool,
    pub(super) stale: Option<Failure>,
}

pub(super) struct Unserved {
    pub(super) failure: Failure,
    /// Whether there is a stale row that the caller did not want.
    pub(super) stale_refused: bool,
}

impl From<Failure> for Unserved {
    fn from(failure: Failure) -> Self {
        Self { failure, stale_refused: false }
    }
}

impl Extraction<'_> {
    pub(super) async fn serve(&self, target: &Target<'_>) -> Result<ServedPage, Unserved> {
        let reading = PageReading { extraction: self, target, entry: row::entry(self.cx, target) };
        let Served { row: CacheRow { extracted_at, content }, cached, stale } =
            through::serve(self.cx, &reading).await?;
        match (content, stale) {
            (Content::NotFound(failure), _) => Err(failure.into()),
            (_, Some(failure)) if !self.options.accept_stale => {
                Err(Unserved { failure, stale_refused: true })
            }
            (Content::Page(page), stale) => Ok(ServedPage { page, extracted_at, cached, stale }),
        }
    }

    /// Of resources with different TTLs, the shortest decides.
    fn fresh_for(&self, max_age: Option<Duration>) -> Duration {
        self.wanted.iter().map(|resource| resource.ttl.fresh_for(max_age)).min().unwrap_or_default()
    }
}

struct PageReading<'r> {
    extraction: &'r Extraction<'r>,
    target: &'r Target<'r>,
    entry: CacheEntry<'r>,
}

impl Reading for PageReading<'_> {
    type Row = CacheRow;

    fn key(&self) -> &str {
        &self.entry.key
    }

    fn select(&self) -> Statement {
        self.entry.select()
    }

    fn read_at(row: &CacheRow) -> Timestamp {
        row.extracted_at
    }

    fn hot_for(&self, row: &CacheRow) -> Duration {
        row.retention(self.target.page, Duration::ZERO).hot
    }

    fn is_fresh(&self, row: &CacheRow) -> bool {
        let Extraction { cx, options, .. } = self.extraction;
        let max_age =
            row.page().map_or(NOT_FOUND_TTL, |_| self.extraction.fresh_for(options.max_age));
        !options.fresh && elapsed(row.extracted_at, cx.now()) < max_age
    }

    fn may_serve_stale(&self, row: &CacheRow, failure: &Failure) -> bool {
        let Extraction { cx, options, .. } = self.extraction;
        let with_grace = self.extraction.fresh_for(None).saturating_add(cx.settings.stale_grace);
        let max_age = with_grace.max(self.extraction.fresh_for(options.max_age));
        row.page().is_some()
            && failure.kind != FailureKind::ForbiddenByRobots
            && elapsed(row.extracted_at, cx.now()) < max_age
    }

    async fn fetch(&self, last: Option<&CacheRow>) -> Result<(CacheRow, Vec<Statement>), Failure> {
        let cx = self.extraction.cx;
        let content = match self.extract(last.and_then(CacheRow::page)).await {
            Ok(page) => Content::Page(Box::new(page)),
            // A page that is gone replaces its row, so that it is not served stale.
            Err(failure) if failure.kind == FailureKind::NotFound => Content::NotFound(failure),
            Err(failure) => return Err(failure),
        };
        let row = CacheRow { extracted_at: cx.now(), content };
        let json = serde_json::to_string(&row).unwrap_or_default();
        let upsert =
            self.entry.upsert(&json, row.retention(self.target.page, cx.settings.stale_grace));
        Ok((row, vec![upsert]))
    }
}

impl PageReading<'_> {
    /// A 304 renews the `last` page.
    async fn extract(&self, last: Option<&CachedPage>) -> Result<CachedPage, Failure> {
        let (&Extraction { cx, waits_until_deadline, .. }, target) = (self.extraction, self.target);
        cx.count(|usage| usage.live_fetches += 1);
        // That a page is unchanged says nothing of its follow-ups.
        let last = last.filter(|_| !target.page.has_follow_ups());
        let known = last.and_then(|last| last.validators.as_ref());
        let live = live::extract(cx, target, known, waits_until_deadline).await;
        cx.journal.timed("drift", Box::pin(drift::observe(cx, target, &live))).await;
        let Live { data, url, validators } = live.map_err(|failed| failed.failure)?;
        let Some(data) = data else {
            return last.cloned().ok_or_else(through::unexpected_not_modified);
        };
        let redirected_to = (url != target.url).then(|| url.into());
        Ok(CachedPage {
            validators,
            redirected_to,
            ..to_cached(data, cx.settings.max_result_bytes)?
        })
    }
}

fn to_cached(page: PageData, max_bytes: usize) -> Result<CachedPage, Failure> {
    let unwritable = |error| {
        Failure::new(FailureKind::ValidationFailed, format_args!("the result is not JSON: {error}"))
    };
    let resources = page.data.iter().map(|(name, value)| Ok((name.clone(), to_raw_value(value)?)));
    let resources: Vec<_> = resources.collect::<Result<_, _>>().map_err(unwritable)?;
    let bytes: usize = resources.iter().map(|(_, json)| json.get().len()).sum();
    if bytes > max_bytes {
        let message = format_args!(
            "the result has {bytes} bytes, more than the limit of {max_bytes} (EXTRACT_MAX_RESULT_BYTES)"
        );
        return Err(Failure::new(FailureKind::LimitExceeded, message));
    }
    let digest = resources
        .iter()
        .fold(Sha256::new(), |digest, (_, json)| digest.chain_update(json.get()))
        .finalize();
    Ok(CachedPage {
        resources,
        fields: to_raw_value(&page.fields).map_err(unwritable)?,
        digest: hex::encode(&digest[..16]),
        validators: None,
        redirected_to: None,
        next: page.next.map(String::from),
        total_pages: page.total_pages,
        total_items: page.total_items,
    })
}
