//! A page's record, as a [`Reading`]: when a stored one will do.

use std::cell::Cell;
use std::time::Duration;

use jiff::Timestamp;
use sitely_fetch::{Failure, FailureKind, robots_key};
use sitely_kv_adapters::{Statement, StoreError, elapsed};
use sitely_opensite::Record;
use url::Url;

use super::LiveReader;
use super::declared::descriptor_key;
use super::store::{self, Entry, StoredRecord};
use crate::base::ApiError;
use crate::context::Context;
use crate::readings::through::{self, Reading, RowOrigin, Served};

/// What a walk or an eviction does to a record shows in the hot cache within this time.
const MAX_HOT: Duration = Duration::from_secs(3600);

/// Which stored record will do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Want {
    /// One within its site's `refresh`.
    Fresh,
    /// The same, if it has the page's tags.
    FreshTags,
    /// None.
    Now,
}

pub(crate) async fn serve(
    cx: &Context<'_>,
    url: &Url,
    want: Want,
) -> Result<Served<StoredRecord>, ApiError> {
    let served = read(cx, url, want).await;
    let served = served.map_err(|failure| cx.may_read_any_url().err().unwrap_or(failure.into()))?;
    if want == Want::Now && served.origin == RowOrigin::Unsaved {
        let message =
            "the page was read, but the service's storage failed to save its record; try again";
        return Err(ApiError::storage_unavailable(message));
    }
    Ok(served)
}

/// The same, for a caller that needs the record and not its place in the index.
pub(crate) async fn read(
    cx: &Context<'_>,
    url: &Url,
    want: Want,
) -> Result<Served<StoredRecord>, Failure> {
    let key = store::hot_key(&store::key(cx, url));
    let served =
        through::serve(cx, &RecordReading { cx, url, want, key, record: None.into() }).await?;
    let cached = served.origin == RowOrigin::Cache;
    cx.journal.log("cached", cached);
    cx.count(|usage| usage.cache_hits += i64::from(cached));
    Ok(served)
}

struct RecordReading<'r> {
    cx: &'r Context<'r>,
    url: &'r Url,
    want: Want,
    key: String,
    /// From its fetch until it is stored.
    record: Cell<Option<Record>>,
}

impl RecordReading<'_> {
    fn accepts(&self, row: &StoredRecord) -> bool {
        self.want == Want::Fresh || self.want == Want::FreshTags && row.has_tags
    }
}

impl Reading for RecordReading<'_> {
    type Row = StoredRecord;

    fn key(&self) -> &str {
        &self.key
    }

    fn select(&self) -> Statement {
        store::select(self.cx, self.url)
    }

    fn read_at(row: &StoredRecord) -> Timestamp {
        row.checked_at
    }

    fn hot_for(&self, row: &StoredRecord) -> Duration {
        row.refresh.min(elapsed(row.checked_at, self.cx.now()) + MAX_HOT)
    }

    fn wants_new_fetch(&self) -> bool {
        self.want == Want::Now
    }

    fn is_fresh(&self, row: &StoredRecord) -> bool {
        self.accepts(row) && elapsed(row.checked_at, self.cx.now()) < row.refresh
    }

    fn may_serve_stale(&self, row: &StoredRecord, failure: &Failure) -> bool {
        // A challenge always ends in a record: one that says so, or the good one from before.
        self.accepts(row) || failure.kind == FailureKind::Captcha
    }

    fn site_files(&self) -> Vec<String> {
        [robots_key(self.url)].into_iter().chain(descriptor_key(self.url)).collect()
    }

    async fn fetch(
        &self,
        last: Option<&StoredRecord>,
        is_awaited: &Cell<bool>,
    ) -> Result<StoredRecord, Failure> {
        self.cx
            .may_read_any_url()
            .map_err(|refusal| refusal.into_failure(FailureKind::UrlRefused))?;
        let reader =
            LiveReader { cx: self.cx, is_awaited: Some(is_awaited), again: self.want == Want::Now };
        let entry = reader.read(self.url, last).await;
        if let (Err(failure), Some(_)) = (&entry, last) {
            self.cx.platform.ok_or_log(store::mark_failed(self.cx, self.url, failure).await);
        }
        let entry = entry?;
        self.record.set(Some(entry.record));
        Ok(entry.stored)
    }

    async fn store(
        &self,
        row: &StoredRecord,
        _: &str,
        began: Timestamp,
    ) -> Result<bool, StoreError> {
        let record = self.record.take().map_or_else(|| row.parse(), Ok)?;
        let [upsert, evict] =
            store::upsert(self.cx, &[Entry { record, stored: row.clone() }], false, began);
        let is_stored = !self.cx.query(upsert).await?.is_empty();
        self.cx.platform.ok_or_log(self.cx.query(evict).await);
        Ok(is_stored)
    }
}
