//! The sequence that serves every reading: the hot cache, the database, one fetch for all who ask at
//! once, and a stale row if that fails. A store's failure is logged, and counts as a miss.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::{join, join_all, join3};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sitely_fetch::{Failure, FailureKind, Seat};
use sitely_kv_adapters::{Statement, StoreError, cache, elapsed};

use super::hot_copy::HotCopy;
use crate::context::Context;

/// D1's 2,000,000, less the row's URLs and its other columns.
pub(super) const MAX_ROW_BYTES: usize = 1_950_000;
/// How long a 404 or 410 is remembered.
pub(super) const NOT_FOUND_TTL: Duration = Duration::from_secs(60);

/// One way of reading one page, as one caller wants it.
pub(crate) trait Reading {
    /// What the hot cache and the database hold, as JSON.
    type Row: Serialize + DeserializeOwned;

    /// Names the row in the hot cache. It starts with a prefix that no other reading has.
    fn key(&self) -> &str;

    /// Selects the row's JSON from the database.
    fn select(&self) -> Statement;

    fn read_at(row: &Self::Row) -> Timestamp;

    /// How long the hot cache keeps a row, from when it was read.
    fn hot_for(&self, row: &Self::Row) -> Duration;

    /// Whether only a fetch that begins after the request will do.
    fn wants_new_fetch(&self) -> bool;

    /// Whether this caller can have the row without a fetch.
    fn is_fresh(&self, row: &Self::Row) -> bool;

    /// Whether this caller can have the row once the fetch has failed.
    fn may_serve_stale(&self, row: &Self::Row, failure: &Failure) -> bool;

    /// Whether it is small enough to store. Any other is only for those who are waiting for it.
    fn fits(_: &Self::Row) -> bool {
        true
    }

    /// The keys of the hot cache that a fetch would read, such as that of the site's robots.txt.
    fn site_files(&self) -> Vec<String>;

    /// Reads the page, given its `last` row. `is_awaited` becomes true once another request waits for it.
    async fn fetch(
        &self,
        last: Option<&Self::Row>,
        is_awaited: &Cell<bool>,
    ) -> Result<Self::Row, Failure>;

    /// Stores the row in the database. False if a later one is there, or the page has been purged since its
    /// fetch `began`.
    async fn store(
        &self,
        row: &Self::Row,
        json: &str,
        began: Timestamp,
    ) -> Result<bool, StoreError>;
}

pub(crate) struct Served<Row> {
    pub(crate) row: Row,
    pub(crate) origin: RowOrigin,
    /// Why the page could not be read again, if the row is stale.
    pub(crate) stale: Option<Failure>,
}

/// Where a row came from, and what became of it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum RowOrigin {
    Cache,
    Fetched,
    /// It was fetched, and the database failed to take it.
    Unsaved,
    /// It was purged or replaced while it was being fetched, so it is for that one caller alone.
    Superseded,
}

pub(crate) async fn serve<R: Reading>(
    cx: &Context<'_>,
    reading: &R,
) -> Result<Served<R::Row>, Failure> {
    if cx.base_terms.tap.is_some() {
        return Box::pin(serve_tapped(cx, reading)).await;
    }
    match read_hot(cx, reading.key()).await {
        Some(row) if reading.is_fresh(&row) => {
            Ok(Served { row, origin: RowOrigin::Cache, stale: None })
        }
        // Boxed, so that a hit does not carry the state of a miss.
        hot => Box::pin(serve_miss(cx, reading, hot)).await,
    }
}

/// A tap has to see the page, so neither a cached row nor another caller's fetch will do.
async fn serve_tapped<R: Reading>(
    cx: &Context<'_>,
    reading: &R,
) -> Result<Served<R::Row>, Failure> {
    let last = read_cold(cx, reading).await;
    let (row, origin) = renew(cx, reading, last.as_ref(), false, &Cell::new(false)).await?;
    Ok(Served { row, origin, stale: None })
}

async fn serve_miss<R: Reading>(
    cx: &Context<'_>,
    reading: &R,
    hot: Option<R::Row>,
) -> Result<Served<R::Row>, Failure> {
    // What a fetch would need is asked for beside the database, which saves it two round trips.
    let (flight, party) = (format!("read:{}", reading.key()), cx.requester().party.clone());
    let files =
        join_all(reading.site_files().into_iter().map(|key| cx.journal.storage.prefetch(key)));
    let asked = join3(read_cold(cx, reading), Seat::take(&cx.platform, flight, party), files);
    let (cold, seat, _) = cx.journal.timed("cold", asked).await;
    // The hot cache may lag, so an old row there says nothing of the database's.
    let last = match cold {
        Some(row) if reading.is_fresh(&row) => {
            // Of a crowd, one is enough. KV takes one write a second to a key.
            if seat.leads() {
                cx.platform.runtime.defer(Box::pin(hot_copy(cx, reading, &row).promote())).await;
            }
            seat.leave().await;
            return Ok(Served { row, origin: RowOrigin::Cache, stale: None });
        }
        cold => hot.into_iter().chain(cold).max_by_key(R::read_at),
    };
    let accepts = |result: &Result<(R::Row, RowOrigin), Failure>, began| match result {
        Ok((row, RowOrigin::Cache)) => reading.is_fresh(row),
        Ok((_, RowOrigin::Superseded)) => false,
        _ => !reading.wants_new_fetch() || began > cx.started,
    };
    let work = async |follows_another, is_awaited: &Cell<bool>| {
        renew(cx, reading, last.as_ref(), follows_another, is_awaited).await
    };
    match cx.journal.timed("live", seat.result(cx.deadline, accepts, work)).await {
        Ok((row, origin)) => Ok(Served { row, origin, stale: None }),
        Err(failure) => match last.filter(|row| reading.may_serve_stale(row, &failure)) {
            Some(row) => Ok(Served { row, origin: RowOrigin::Cache, stale: Some(failure) }),
            None => Err(failure),
        },
    }
}

/// The work of the one caller that fetches.
async fn renew<R: Reading>(
    cx: &Context<'_>,
    reading: &R,
    last: Option<&R::Row>,
    follows_another: bool,
    is_awaited: &Cell<bool>,
) -> Result<(R::Row, RowOrigin), Failure> {
    if follows_another && !reading.wants_new_fetch() {
        let (hot, cold) = join(read_hot(cx, reading.key()), read_cold(cx, reading)).await;
        let is_new = |row: &R::Row| reading.is_fresh(row) || R::read_at(row) > cx.started;
        if let Some(row) = cold.into_iter().chain(hot).find(is_new) {
            return Ok((row, RowOrigin::Cache));
        }
    }
    let began = cx.now();
    let fetched = reading.fetch(last, is_awaited).await;
    let origin = match &fetched {
        Ok(row) if R::fits(row) => {
            cx.journal.timed("store", store(cx, reading, row, began, last.is_some())).await
        }
        _ => RowOrigin::Unsaved,
    };
    // Even a fetch that failed may have stored its site's files.
    let (platform, max_bytes) = (cx.platform.clone(), cx.settings.max_cache_bytes);
    let trim = async move { _ = platform.ok_or_log(cache::trim(&platform, max_bytes).await) };
    cx.platform.runtime.defer(Box::pin(trim)).await;
    Ok((fetched?, origin))
}

/// Both stores are awaited, since either may hold the row that this one replaces.
async fn store<R: Reading>(
    cx: &Context<'_>,
    reading: &R,
    row: &R::Row,
    began: Timestamp,
    replaces: bool,
) -> RowOrigin {
    let (platform, copy) = (&cx.platform, hot_copy(cx, reading, row));
    let goes_hot = replaces || !platform.hot_cache.has_costly_writes();
    let put = async {
        if goes_hot {
            copy.put().await;
        }
    };
    match platform.ok_or_log(join(reading.store(row, &copy.json, began), put).await.0) {
        Some(true) if goes_hot => platform.runtime.defer(Box::pin(copy.confirm())).await,
        Some(true) => {}
        Some(false) => {
            copy.delete().await;
            return RowOrigin::Superseded;
        }
        None => {
            if !goes_hot {
                copy.put().await;
            }
            return RowOrigin::Unsaved;
        }
    }
    RowOrigin::Fetched
}

/// Reads `key` now, for the [`serve`] that follows. Its time is noted only there, so that a caller
/// who is refused in between learns nothing from it.
pub(crate) async fn read_ahead(cx: &Context<'_>, key: String) {
    let (started, json) = (cx.now(), get_hot(cx, &key).await);
    cx.read_ahead.set(Some((key, json, elapsed(started, cx.now()))));
}

pub(crate) async fn read_hot<Row: DeserializeOwned>(cx: &Context<'_>, key: &str) -> Option<Row> {
    let json = match cx.read_ahead.take() {
        Some((read, json, took)) if read == key => {
            cx.journal.add_time("hot", took);
            json
        }
        _ => cx.journal.timed("hot", get_hot(cx, key)).await,
    };
    cx.platform.ok_or_log(serde_json::from_str(&json?).map_err(StoreError::hot_cache))
}

async fn get_hot(cx: &Context<'_>, key: &str) -> Option<String> {
    cx.platform.ok_or_log(cx.platform.hot_cache.get(key).await)?
}

async fn read_cold<R: Reading>(cx: &Context<'_>, reading: &R) -> Option<R::Row> {
    let rows = cx.platform.ok_or_log(cx.query(reading.select()).await)?;
    cx.platform.ok_or_log(rows.first()?.json(0))
}

fn hot_copy<R: Reading>(cx: &Context<'_>, reading: &R, row: &R::Row) -> HotCopy {
    let ttl = reading.hot_for(row).saturating_sub(elapsed(R::read_at(row), cx.now()));
    let json = serde_json::to_string(row).unwrap_or_default();
    HotCopy::new(&cx.platform, reading.key(), json, ttl, reading.select())
}

pub(crate) fn unexpected_not_modified() -> Failure {
    Failure::new(
        FailureKind::BadResponse,
        "the site answered 304 to a request that was not conditional",
    )
}
