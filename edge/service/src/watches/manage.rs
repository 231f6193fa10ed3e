//! A consumer's own watches.

use std::time::Duration;

use serde_json::json;
use sitely_api::{Change, CheckedWatch, NewWatch, Paging, ReadingKind, Time, Watch, WatchList};
use sitely_kv_adapters::{Row, StoreError};
use sitely_site::{parse_duration, quoted};

use super::check::check_and_wait;
use super::compare::names;
use super::stored::{Spec, Standing};
use crate::base::{ApiError, input, sql};
use crate::context::Context;
use crate::owners::{Holdings, Owner, Page, Quota};
use crate::readings::AnyReading;
use crate::webhooks::{self, Endpoint, webhook_columns};

const MAX_INTERVAL_DAYS: u64 = 365;
const MAX_FIELDS: usize = 100;

/// The watches of the tenant `?1` and the consumer `?2`.
macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT id, created_at, due_at, spec, standing, ",
            webhook_columns!("watches"),
            " FROM watches WHERE tenant_id = ?1 AND consumer_id = ?2 ",
            $rest
        )
    };
}

/// Reads the page too, for the baseline. If that fails, the watch has the reason.
pub(crate) async fn create(cx: &Context<'_>, new: NewWatch) -> Result<Watch, ApiError> {
    let webhook = new.webhook.map(|new| Endpoint::accept(cx, new)).transpose()?;
    let mut options = new.options.unwrap_or_default();
    if let Some(name) =
        ["maxAge", "acceptStale"].into_iter().find(|name| options.contains_key(*name))
    {
        return Err(ApiError::invalid_option(format_args!(
            "a watch always reads past the cache, so it takes no `{name}`"
        )));
    }
    options.insert("fresh".to_owned(), true.into());
    let spec = Spec {
        url: input::url(&new.url)?,
        reading: AnyReading::new(cx, new.reading, Some(options))?,
        every: interval(cx, &new.every)?,
        every_text: new.every.trim().to_owned(),
        fields: new.fields.unwrap_or_default(),
    };
    cx.settings.fetch.allowed_hosts.judge(&spec.url)?;
    check_fields(cx, &spec).await?;

    let (owner, id) = (Owner::of(cx).await?, format!("watch_{}", cx.platform.runtime.random_id()));
    let insert = "INSERT OR IGNORE INTO watches (id, tenant_id, consumer_id, created_at, due_at, webhook, owner, spec) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)";
    let [owner_json, spec] = [json!(owner), json!(spec)].map(|json| json.to_string());
    cx.query(sql!(
        insert,
        &id,
        &cx.tenant.id,
        &owner.consumer_id,
        cx.now(),
        cx.deadline,
        webhook,
        owner_json,
        spec
    ))
    .await?;
    // It is among the holdings by now, so two at once cannot both pass.
    let holdings = Holdings::of(cx, &owner.consumer_id).await?;
    if let Err(refusal) = holdings.check(Quota::Watches, 0).and(holdings.check(Quota::Bytes, 1)) {
        cx.query(sql!("DELETE FROM watches WHERE id = ?1", &id)).await?;
        return Err(refusal);
    }
    // If the gate refuses, the schedule takes the baseline.
    _ = check_and_wait(cx, &id).await?;
    Ok(describe(&row_of(cx, &id).await?, true)?)
}

fn interval(cx: &Context<'_>, text: &str) -> Result<Duration, ApiError> {
    let every = parse_duration(text)
        .map_err(|error| ApiError::invalid_option(format_args!("`every`: {error}")))?;
    let least = cx.settings.jobs.min_watch_interval;
    let shown = if least.as_secs().is_multiple_of(60) {
        format!("{}m", least.as_secs() / 60)
    } else {
        format!("{}s", least.as_secs())
    };
    let message = format_args!(
        "`every` is at least {shown} (WATCH_MIN_INTERVAL_MS), and at most {MAX_INTERVAL_DAYS}d"
    );
    let is_allowed = (least..=Duration::from_secs(MAX_INTERVAL_DAYS * 24 * 3600)).contains(&every)
        && text.len() < 100;
    is_allowed.then_some(every).ok_or_else(|| ApiError::invalid_option(message))
}

/// A field that is misspelled would never change.
async fn check_fields(
    cx: &Context<'_>,
    Spec { url, reading, fields, .. }: &Spec,
) -> Result<(), ApiError> {
    let columns = match reading.kind {
        ReadingKind::Extract => reading.columns_at(cx, url).await?,
        _ => reading.columns(),
    };
    if fields.len() > MAX_FIELDS {
        return Err(ApiError::invalid_option(format_args!(
            "`fields` has at most {MAX_FIELDS} entries"
        )));
    } else if reading.kind == ReadingKind::Content
        && fields.is_empty()
        && !columns.iter().any(|own| own.name() == "markdown")
    {
        return Err(ApiError::invalid_option(
            "without markdown among its `formats`, a watch needs `fields`",
        ));
    }
    let Some(unknown) =
        fields.iter().find(|field| !columns.iter().any(|column| names(field, column)))
    else {
        return Ok(());
    };
    let known: Vec<_> = columns.iter().map(|column| column.name()).collect();
    Err(ApiError::invalid_option(format_args!(
        "this page has no field {}; it has {}",
        quoted(unknown),
        known.join(", ")
    )))
}

pub(crate) async fn show(cx: &Context<'_>, id: &str) -> Result<Watch, ApiError> {
    Ok(describe(&row_of(cx, id).await?, false)?)
}

pub(crate) async fn list(cx: &Context<'_>, paging: Paging) -> Result<WatchList, ApiError> {
    let select =
        select!("AND (created_at, id) < (?4, ?5) ORDER BY created_at DESC, id DESC LIMIT ?6");
    let Page { rows, cursor } = Page::read(cx, select, paging).await?;
    Ok(WatchList {
        watches: rows.iter().map(|row| describe(row, false)).collect::<Result<_, _>>()?,
        cursor,
    })
}

pub(crate) async fn check_now(cx: &Context<'_>, id: &str) -> Result<CheckedWatch, ApiError> {
    row_of(cx, id).await?;
    let change = check_and_wait(cx, id).await??;
    Ok(CheckedWatch { watch: show(cx, id).await?, change })
}

/// The watch, and its changes, newest first.
pub(crate) async fn changes(cx: &Context<'_>, id: &str) -> Result<(Watch, Vec<Change>), ApiError> {
    let watch = show(cx, id).await?;
    let rows = cx
        .query(sql!(
            "SELECT change FROM watch_changes WHERE watch_id = ?1 ORDER BY revision DESC",
            id
        ))
        .await?;
    Ok((watch, rows.iter().map(|row| row.json(0)).collect::<Result<_, _>>()?))
}

pub(crate) async fn delete(cx: &Context<'_>, id: &str) -> Result<(), ApiError> {
    row_of(cx, id).await?;
    let deletions = [
        "DELETE FROM watches WHERE id = ?1",
        "DELETE FROM watch_changes WHERE watch_id = ?1",
        "DELETE FROM deliveries WHERE source_id = ?1",
    ];
    Ok(cx.batch(deletions.map(|delete| sql!(delete, id)).into()).await?)
}

async fn row_of(cx: &Context<'_>, id: &str) -> Result<Row, ApiError> {
    let rows = cx
        .query(sql!(select!("AND id = ?3"), &cx.tenant.id, Owner::of(cx).await?.consumer_id, id))
        .await?;
    rows.into_iter().next().ok_or_else(|| {
        ApiError::not_found("unknown_watch", format_args!("you have no watch {}", quoted(id)))
    })
}

/// The route adds its `feed_url`.
fn describe(row: &Row, shows_secret: bool) -> Result<Watch, StoreError> {
    let (Spec { url, reading, every_text, fields, .. }, Standing { status, checked_at, error, .. }) =
        (row.json(3)?, row.json(4)?);
    Ok(Watch {
        id: row.text(0)?.to_owned(),
        url: url.into(),
        reading: reading.kind,
        every: every_text,
        fields,
        status,
        created_at: Time::from_millisecond(row.integer(1)?),
        checked_at: checked_at.map(Time),
        next_check_at: Time::from_millisecond(row.integer(2)?),
        error,
        feed_url: String::new(),
        webhook: webhooks::describe(row, 5, shows_secret)?,
    })
}
