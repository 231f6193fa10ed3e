//! A consumer's or a tenant's usage, by key and day.

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use sitely_api::{Days, KeyUsage, Usage, UsageCounts};
use sitely_kv_adapters::{Row, StoreError};
use sitely_site::quoted;

use crate::base::{ApiError, sql};
use crate::context::Context;
use crate::state::usage;

const DEFAULT_DAYS: i32 = 30;
const MAX_ROWS: usize = 10_000;

/// Without a `consumer`, it is the whole tenant's.
pub(crate) async fn by_day(
    cx: &Context<'_>,
    consumer: Option<&str>,
    days: Days,
) -> Result<Usage, ApiError> {
    let to = date(days.to)?.unwrap_or(TimeZone::UTC.to_datetime(cx.now()).date());
    let from = date(days.from)?.unwrap_or(to.saturating_sub((DEFAULT_DAYS - 1).days()));
    if from > to {
        return Err(ApiError::invalid_option("`from` is after `to`"));
    }
    usage::collect(&cx.platform, cx.now(), Some(&cx.tenant.id), consumer).await?;
    let read = "SELECT requests, cache_hits, live_fetches, errors, day, key_id, consumer_id FROM usage
         WHERE tenant_id = ?1 AND day BETWEEN ?2 AND ?3 AND consumer_id = coalesce(?4, consumer_id) ORDER BY day, key_id LIMIT ?5";
    let (from, to) = (from.to_string(), to.to_string());
    let rows =
        cx.query(sql!(read, &cx.tenant.id, &from, &to, consumer, MAX_ROWS as i64 + 1)).await?;
    if rows.len() > MAX_ROWS {
        let message =
            format_args!("those days have more than the limit of {MAX_ROWS} rows; ask for fewer");
        return Err(ApiError::invalid_option(message));
    }
    let entry = |row: &Row| {
        let [day, key_id, consumer_id] =
            [row.text(4)?, row.text(5)?, row.text(6)?].map(str::to_owned);
        Ok(KeyUsage { counts: sum(std::slice::from_ref(row))?, day, key_id, consumer_id })
    };
    let usage = rows.iter().map(entry).collect::<Result<_, StoreError>>()?;
    Ok(Usage { from, to, totals: sum(&rows)?, usage })
}

fn date(text: Option<String>) -> Result<Option<Date>, ApiError> {
    let Some(text) = text else { return Ok(None) };
    let message = format!("{} is not a day such as 2026-01-31", quoted(&text));
    text.trim().parse().map(Some).map_err(|_| ApiError::invalid_option(message))
}

fn sum(rows: &[Row]) -> Result<UsageCounts, StoreError> {
    let of = |column| rows.iter().map(|row| row.integer(column)).sum::<Result<i64, _>>();
    Ok(UsageCounts { requests: of(0)?, cache_hits: of(1)?, live_fetches: of(2)?, errors: of(3)? })
}
