//! A page's record, as a [`Reading`]: when a stored one will do.

use std::time::Duration;

use jiff::Timestamp;
use sitely_fetch::{Failure, FailureKind};
use sitely_kv_adapters::{Statement, elapsed};
use url::Url;

use super::LiveReader;
use super::store::{self, StoredRecord};
use crate::base::ApiError;
use crate::context::Context;
use crate::readings::through::{self, Reading, Served};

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
    let reading = RecordReading { cx, url, want, key: store::hot_key(&store::key(cx, url)) };
    let served = through::serve(cx, &reading).await;
    let served = served.map_err(|failure| cx.may_read_any_url().err().unwrap_or(failure.into()))?;
    cx.journal.log("cached", served.cached);
    cx.count(|usage| usage.cache_hits += i64::from(served.cached));
    Ok(served)
}

struct RecordReading<'r> {
    cx: &'r Context<'r>,
    url: &'r Url,
    want: Want,
    key: String,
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

    fn is_fresh(&self, row: &StoredRecord) -> bool {
        self.accepts(row) && elapsed(row.checked_at, self.cx.now()) < row.refresh
    }

    fn may_serve_stale(&self, row: &StoredRecord, _: &Failure) -> bool {
        self.accepts(row)
    }

    async fn fetch(
        &self,
        last: Option<&StoredRecord>,
    ) -> Result<(StoredRecord, Vec<Statement>), Failure> {
        self.cx
            .may_read_any_url()
            .map_err(|refusal| refusal.into_failure(FailureKind::UrlRefused))?;
        let entry = LiveReader::new(self.cx).read(self.url, last, self.want == Want::Now).await?;
        let statements = store::upsert(self.cx, std::slice::from_ref(&entry), false);
        Ok((entry.stored, statements))
    }
}
