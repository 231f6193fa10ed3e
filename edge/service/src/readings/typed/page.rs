//! One page of a typed extraction, as a [`Reading`]: when its row is fresh, and when a stale one will do.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::join;
use jiff::Timestamp;
use serde_json::value::to_raw_value;
use sha2::{Digest, Sha256};
use sitely_api::ExtractOptions;
use sitely_fetch::{Failure, FailureKind, robots_key};
use sitely_kv_adapters::{CacheEntry, Statement, StoreError, elapsed};
use sitely_site::{PageData, Resource, Target};

use super::allowance::Allowance;
use super::drift::{self, Sample};
use super::live::{self, Live};
use super::row::{self, CacheRow, CachedPage, Content};
use crate::context::Context;
use crate::readings::through::{self, MAX_ROW_BYTES, NOT_FOUND_TTL, Reading, RowOrigin, Served};

/// A request, resolved: what all the pages of its walk share.
pub(super) struct Extraction<'e> {
    pub(super) cx: &'e Context<'e>,
    pub(super) options: &'e ExtractOptions,
    pub(super) wanted: Vec<&'e Resource>,
    pub(super) is_bulk: bool,
    pub(super) allowance: &'e Allowance,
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
        let reading = PageReading {
            extraction: self,
            target,
            entry: row::entry(self.cx, target),
            sample: Cell::new(None),
        };
        let Served { row: CacheRow { extracted_at, content }, origin, stale } =
            through::serve(self.cx, &reading).await?;
        let cached = origin == RowOrigin::Cache;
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
    /// From its fetch until it is stored beside the row.
    sample: Cell<Option<Sample>>,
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

    fn wants_new_fetch(&self) -> bool {
        self.extraction.options.fresh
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

    fn site_files(&self) -> Vec<String> {
        vec![robots_key(&self.target.url)]
    }

    async fn fetch(
        &self,
        last: Option<&CacheRow>,
        is_awaited: &Cell<bool>,
    ) -> Result<CacheRow, Failure> {
        let content = match self.extract(last.and_then(CacheRow::page), is_awaited).await {
            Ok(page) => Content::Page(Box::new(page)),
            // A page that is gone replaces its row, so that it is not served stale.
            Err(failure) if failure.kind == FailureKind::NotFound => Content::NotFound(failure),
            Err(failure) => {
                self.observe().await;
                return Err(failure);
            }
        };
        Ok(CacheRow { extracted_at: self.extraction.cx.now(), content })
    }

    async fn store(
        &self,
        row: &CacheRow,
        json: &str,
        began: Timestamp,
    ) -> Result<bool, StoreError> {
        let cx = self.extraction.cx;
        let retention = row.retention(self.target.page, cx.settings.stale_grace);
        join(self.entry.store(json, retention, &cx.tenant.id, began), self.observe()).await.0
    }
}

impl PageReading<'_> {
    async fn observe(&self) {
        if let Some(sample) = self.sample.take() {
            let cx = self.extraction.cx;
            cx.journal.timed("drift", Box::pin(drift::observe(cx, self.target, &sample))).await;
        }
    }

    /// A 304 renews the `last` page.
    async fn extract(
        &self,
        last: Option<&CachedPage>,
        is_awaited: &Cell<bool>,
    ) -> Result<CachedPage, Failure> {
        let (&Extraction { cx, is_bulk, .. }, target) = (self.extraction, self.target);
        cx.count(|usage| usage.live_fetches += 1);
        let mut terms = cx.terms();
        terms.is_awaited = Some(is_awaited);
        (terms.is_bulk, terms.was_good) = (is_bulk, last.is_some());
        // That a page is unchanged says nothing of its follow-ups.
        let last = last.filter(|_| !target.page.has_follow_ups());
        let known = last.and_then(|last| last.validators.as_ref());
        let live = live::extract(cx, target, known, terms).await;
        self.sample.set(Sample::of(target, &live));
        let Live { data, redirected_to, validators } = live.map_err(|failed| failed.failure)?;
        let Some(data) = data else {
            return last.cloned().ok_or_else(through::unexpected_not_modified);
        };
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
    let fields = to_raw_value(&page.fields).map_err(unwritable)?;
    if bytes + fields.get().len() > MAX_ROW_BYTES {
        let message = format_args!(
            "the result and the reports on its fields have more than the limit of {MAX_ROW_BYTES} bytes"
        );
        return Err(Failure::new(FailureKind::LimitExceeded, message));
    }
    Ok(CachedPage {
        resources,
        fields,
        digest: hex::encode(&digest[..16]),
        validators: None,
        redirected_to: None,
        next: page.next.map(String::from),
        total_pages: page.total_pages,
        total_items: page.total_items,
        left_out: page.left_out,
    })
}
