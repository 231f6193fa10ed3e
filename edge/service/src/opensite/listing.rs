//! The records that may be listed, newest first.

use serde_json::value::RawValue;
use sitely_kv_adapters::{Row, Statement, StoreError};

use super::Index;
use super::store::{horizon, unreadable};
use crate::answer::ApiError;
use crate::seal::Seal;

pub(crate) struct Listing {
    /// Without `cards`, `jsonld` and `sitely`.
    pub(crate) records: Vec<Box<RawValue>>,
    pub(crate) cursor: Option<String>,
}

/// Both start below the time and key in `?2` and `?3`.
const OF_HOST: &str = "SELECT summary, fetched_at, key FROM records
    WHERE tenant_id = ?1 AND host = ?6 AND (fetched_at, key) < (?2, ?3) AND listing + in_sitemap >= 2 AND written_at > ?4
    ORDER BY fetched_at DESC, key DESC LIMIT ?5";
const OF_ALL: &str = "SELECT summary, written_at, key FROM records
    WHERE tenant_id = ?1 AND (written_at, key) < (?2, ?3) AND listing + in_sitemap >= 2 AND written_at > ?4
    ORDER BY written_at DESC, key DESC LIMIT ?5";

impl Index<'_> {
    pub(crate) async fn list(
        &self,
        host: Option<&str>,
        cursor: Option<&str>,
        limit: usize,
    ) -> Result<Listing, ApiError> {
        let call = self.call;
        let seal = Seal::new(
            call,
            "listing",
            &[self.tenant.as_bytes(), host.unwrap_or_default().as_bytes()],
        );
        let open = |cursor| serde_json::from_slice(&seal.open(cursor)?).ok();
        let (time, key): (i64, String) = match cursor {
            None => (jiff::Timestamp::MAX.as_millisecond(), String::new()),
            Some(cursor) => open(cursor).ok_or_else(|| {
                ApiError::bad_request(
                    "invalid_cursor",
                    "the cursor was altered, or is from another listing; start again without it",
                )
            })?,
        };
        let read = Statement::new(if host.is_some() { OF_HOST } else { OF_ALL });
        let mut read =
            read.bind(self.tenant).bind(time).bind(key).bind(horizon(call)).bind(limit as i64 + 1);
        read.params.extend(host.map(Into::into));
        let listing = async {
            let rows = call.platform.database.query(read).await?;
            let (shown, beyond) = rows.split_at(rows.len().min(limit));
            let summary =
                |row: &Row| RawValue::from_string(row.text(0)?.to_owned()).map_err(unreadable);
            let cursor = |row: &Row| {
                Ok(seal.close(
                    serde_json::json!([row.integer(1)?, row.text(2)?]).to_string().as_bytes(),
                ))
            };
            Ok::<_, StoreError>(Listing {
                records: shown.iter().map(summary).collect::<Result<_, _>>()?,
                cursor: shown.last().filter(|_| !beyond.is_empty()).map(cursor).transpose()?,
            })
        };
        Ok(listing.await?)
    }
}
