//! `GET /v1/usage`.

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use sitely_kv_adapters::{Row, Statement, StoreError};
use sitely_site::quoted;

use super::Input;
use crate::answer::{self, Answer, ApiError};
use crate::auth::{self, Authority};
use crate::call::Call;
use crate::usage;

const DEFAULT_DAYS: i32 = 30;
const MAX_ROWS: usize = 10_000;
const COUNTS: [&str; 4] = ["requests", "cacheHits", "liveFetches", "errors"];

pub(super) async fn by_day(call: &Call<'_>, input: Input<'_>) -> Answer {
    let date = |text: String| {
        text.trim().parse::<Date>().map_err(|_| {
            ApiError::bad_request(
                "invalid_option",
                format_args!("{} is not a day such as 2026-01-31", quoted(&text)),
            )
        })
    };
    let [from, to] = input.options(["from", "to"])?.map(|text| text.map(date).transpose());
    let to = to?.unwrap_or(TimeZone::UTC.to_datetime(call.now()).date());
    let from = from?.unwrap_or(to.saturating_sub((DEFAULT_DAYS - 1).days()));
    if from > to {
        return Err(ApiError::bad_request("invalid_option", "`from` is after `to`"));
    }
    let consumer = match call.header("x-admin-secret") {
        Some(_) => auth::require(call, Authority::Tenant, "this asks for the tenant's usage")
            .await
            .map(|()| None)?,
        None => Some(call.caller()?.consumer_id(call).await?),
    };
    let tenant = call.tenant.id.as_str();
    usage::collect(&call.platform, call.now(), Some(tenant), consumer.as_deref()).await?;

    let read = Statement::new(
        "SELECT requests, cache_hits, live_fetches, errors, day, key_id, consumer_id FROM usage
         WHERE tenant_id = ?1 AND day BETWEEN ?2 AND ?3 AND consumer_id = coalesce(?4, consumer_id) ORDER BY day, key_id LIMIT ?5",
    );
    let rows = call
        .query(
            read.bind(tenant)
                .bind(from.to_string())
                .bind(to.to_string())
                .bind(consumer)
                .bind(MAX_ROWS as i64 + 1),
        )
        .await?;
    if rows.len() > MAX_ROWS {
        return Err(ApiError::bad_request(
            "invalid_option",
            format_args!("those days have more than the limit of {MAX_ROWS} rows; ask for fewer"),
        ));
    }
    let counts = |rows: &[Row]| {
        let sum = |(column, name): (usize, &str)| {
            Ok((
                name.to_owned(),
                rows.iter().map(|row| row.integer(column)).sum::<Result<i64, _>>()?,
            ))
        };
        COUNTS.into_iter().enumerate().map(sum).collect::<Result<Value, StoreError>>()
    };
    let entry = |row: &Row| {
        let mut entry = counts(std::slice::from_ref(row))?;
        (entry["day"], entry["keyId"], entry["consumerId"]) =
            (row.text(4)?.into(), row.text(5)?.into(), row.text(6)?.into());
        Ok(entry)
    };
    let entries = rows.iter().map(entry).collect::<Result<Value, StoreError>>()?;
    answer::ok(&json!({"from": from, "to": to, "totals": counts(&rows)?, "usage": entries}))
}
