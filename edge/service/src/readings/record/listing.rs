//! The records that may be listed, newest first.

use serde_json::value::RawValue;
use sitely_kv_adapters::{Row, StoreError};

use super::store::{horizon, is_public_caller, unreadable};
use crate::base::{ApiError, sql};
use crate::context::{Context, Seal};

pub(crate) struct Listing {
    /// Without `cards`, `jsonld` and `sitely`.
    pub(crate) records: Vec<Box<RawValue>>,
    pub(crate) cursor: Option<String>,
}

/// Of the links to one canonical page, the page's own record is listed, or else the newest of theirs.
macro_rules! is_listed {
    () => {
        "is_public >= ?6 AND listing + in_sitemap >= 2 AND written_at > ?4 AND (listing < 3
            OR NOT EXISTS (SELECT 1 FROM records AS own WHERE own.key = records.canonical_key AND own.is_public >= ?6 AND own.written_at > ?4)
            AND NOT EXISTS (SELECT 1 FROM records AS twin WHERE twin.canonical_key = records.canonical_key AND twin.listing = 3
                AND twin.is_public >= ?6 AND (twin.fetched_at, twin.key) > (records.fetched_at, records.key)))"
    };
}

/// Both start below the time and key in `?2` and `?3`.
const OF_HOST: &str = concat!(
    "SELECT summary, fetched_at, key FROM records WHERE tenant_id = ?1 AND host = ?7 AND (fetched_at, key) < (?2, ?3) AND ",
    is_listed!(),
    " ORDER BY fetched_at DESC, key DESC LIMIT ?5"
);
const OF_ALL: &str = concat!(
    "SELECT summary, written_at, key FROM records WHERE tenant_id = ?1 AND (written_at, key) < (?2, ?3) AND ",
    is_listed!(),
    " ORDER BY written_at DESC, key DESC LIMIT ?5"
);

pub(crate) async fn list(
    cx: &Context<'_>,
    host: Option<&str>,
    cursor: Option<&str>,
    limit: usize,
) -> Result<Listing, ApiError> {
    let seal =
        Seal::new(cx, "listing", &[cx.tenant.id.as_bytes(), host.unwrap_or_default().as_bytes()]);
    let (time, key) =
        seal.position(cursor)?.unwrap_or((jiff::Timestamp::MAX.as_millisecond(), String::new()));
    let select = if host.is_some() { OF_HOST } else { OF_ALL };
    let mut select =
        sql!(select, &cx.tenant.id, time, key, horizon(cx), limit as i64 + 1, is_public_caller(cx));
    select.params.extend(host.map(Into::into));
    let rows = cx.query(select).await?;
    let (shown, beyond) = rows.split_at(rows.len().min(limit));
    let summary = |row: &Row| RawValue::from_string(row.text(0)?.to_owned()).map_err(unreadable);
    let cursor =
        |row: &Row| -> Result<_, StoreError> { Ok(seal.cursor(&(row.integer(1)?, row.text(2)?))) };
    Ok(Listing {
        records: shown.iter().map(summary).collect::<Result<_, _>>()?,
        cursor: shown.last().filter(|_| !beyond.is_empty()).map(cursor).transpose()?,
    })
}
