//! The sequence that serves every reading: the hot cache, the database, one fetch for all who ask at
//! once, and a stale row if that fails. A store's failure is logged, and counts as a miss.

use std::time::Duration;

use futures_util::future::{LocalBoxFuture, join};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sitely_fetch::{Failure, FailureKind, coalesce};
use sitely_kv_adapters::{Statement, StoreError, elapsed};

use crate::context::Context;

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

    /// Whether this caller can have the row without a fetch.
    fn is_fresh(&self, row: &Self::Row) -> bool;

    /// Whether this caller can have the row once the fetch has failed.
    fn may_serve_stale(&self, row: &Self::Row, failure: &Failure) -> bool;

    /// Reads the page, given its `last` row. Returns the new row, and the statements that store it.
    async fn fetch(&self, last: Option<&Self::Row>)
    -> Result<(Self::Row, Vec<Statement>), Failure>;
}

pub(crate) struct Served<Row> {
    pub(crate) row: Row,
    pub(crate) cached: bool,
    /// Why the page could not be read again, if the row is stale.
    pub(crate) stale: Option<Failure>,
}

pub(crate) async fn serve<R: Reading>(
    cx: &Context<'_>,
    reading: &R,
) -> Result<Served<R::Row>, Failure> {
    let served = |row, cached| Ok(Served { row, cached, stale: None });
    let hot = match read_hot(cx, reading.key()).await {
        Some(row) if reading.is_fresh(&row) => return served(row, true),
        hot => hot,
    };
    // The hot cache may lag, so an old row there says nothing of the database's.
    let last = match cx.journal.timed("cold", read_cold(cx, reading)).await {
        Some(row) if reading.is_fresh(&row) => {
            cx.platform.runtime.defer(put_hot(cx, reading, &row)).await;
            return served(row, true);
        }
        cold => hot.into_iter().chain(cold).max_by_key(R::read_at),
    };
    // Boxed, so that a hit does not carry the state of a miss.
    let (flight, work) =
        (format!("read:{}", reading.key()), Box::pin(renew(cx, reading, last.as_ref())));
    match cx.journal.timed("live", coalesce(&cx.platform, &flight, cx.deadline, work)).await {
        Ok((row, cached)) => served(row, cached),
        Err(failure) => match last.filter(|row| reading.may_serve_stale(row, &failure)) {
            Some(row) => Ok(Served { row, cached: true, stale: Some(failure) }),
            None => Err(failure),
        },
    }
}

/// The work of the one caller that fetches. Also says whether the row came from the database after all.
async fn renew<R: Reading>(
    cx: &Context<'_>,
    reading: &R,
    last: Option<&R::Row>,
) -> Result<(R::Row, bool), Failure> {
    // Another caller may have finished since this one missed.
    if let Some(row) = read_cold(cx, reading).await
        && last.is_none_or(|last| R::read_at(last) < R::read_at(&row))
        && (reading.is_fresh(&row) || R::read_at(&row) > cx.started)
    {
        return Ok((row, true));
    }
    let (row, statements) = reading.fetch(last).await?;
    // Both are awaited, since either store may hold the row that this one replaces.
    let writes = join(put_hot(cx, reading, &row), cx.batch(statements));
    cx.platform.ok_or_log(cx.journal.timed("store", writes).await.1);
    Ok((row, false))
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

fn put_hot<R: Reading>(cx: &Context<'_>, reading: &R, row: &R::Row) -> LocalBoxFuture<'static, ()> {
    let (platform, key) = (cx.platform.clone(), reading.key().to_owned());
    let ttl = reading.hot_for(row).saturating_sub(elapsed(R::read_at(row), cx.now()));
    let json = serde_json::to_string(row).unwrap_or_default();
    Box::pin(async move { _ = platform.ok_or_log(platform.hot_cache.put(&key, &json, ttl).await) })
}

pub(crate) fn unexpected_not_modified() -> Failure {
    Failure::new(
        FailureKind::BadResponse,
        "the site answered 304 to a request that was not conditional",
    )
}
