//! Stores a new job. That takes many transactions, so until the last one it is `loading`, and nobody sees it.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::json;
use sitely_api::{Job, ReadingKind};
use sitely_kv_adapters::{StoreError, after};

use super::items::in_chunks;
use super::order::{Entry, Order, OrderedSource, too_many_urls};
use super::sources::crawl;
use super::spec::{Source, Spec};
use super::{ending, manage, results};
use crate::base::{ApiError, sql};
use crate::context::{Context, no_package};
use crate::owners::{Holdings, Owner, Quota};
use crate::readings::{AnyReading, Outcome};

/// One whose request broke off is deleted after this, unless a repeat has finished it.
const MAX_LOADING_TIME: Duration = Duration::from_secs(900);
/// What a job, and each of its URLs, counts as beside its text.
const JOB_BYTES: usize = 1000;
const ITEM_BYTES: usize = 100;

pub(crate) async fn create(cx: &Context<'_>, order: Order) -> Result<Job, ApiError> {
    check(cx, &order).await?;
    let owner = Owner::of(cx).await?;
    let (id, is_loading) = begin(cx, &owner, &order).await?;
    if is_loading {
        let holdings = Holdings::of(cx, &owner.consumer_id).await?;
        // It is among the holdings by now, so two at once cannot both pass.
        if let Err(refusal) = [Quota::Jobs, Quota::Urls, Quota::Bytes]
            .into_iter()
            .try_for_each(|quota| holdings.check(quota, 0))
        {
            cx.query(sql!("DELETE FROM jobs WHERE id = ?1 AND state = 'loading'", &id)).await?;
            return Err(refusal);
        }
        load(cx, &id, order).await?;
        cx.platform.ok_or_log(cx.platform.runtime.request_slice(Duration::ZERO).await);
    }
    manage::describe_new(cx, &owner, &id).await
}

async fn check(cx: &Context<'_>, Order { reading, source, .. }: &Order) -> Result<(), ApiError> {
    let (count, none) = match source {
        OrderedSource::List(entries) => (entries.len(), "the list has no URLs"),
        OrderedSource::Crawl(_, limit) => (*limit, "`limit` is at least 1"),
    };
    if count == 0 {
        return Err(ApiError::bad_request("invalid_body", none));
    } else if count > cx.settings.jobs.max_urls {
        return Err(too_many_urls(cx.settings.jobs.max_urls));
    }
    if let Some(id) = reading.package() {
        cx.platform_named(id).await?;
    }
    let OrderedSource::Crawl(crawl, _) = source else { return Ok(()) };
    crawl.scope.clone().filter().map_err(ApiError::invalid_option)?;
    cx.settings.fetch.allowed_hosts.judge(&crawl.scope.start)?;
    cx.may_read_any_url()?;
    let host = crawl.scope.start.host_str().unwrap_or_default();
    if reading.kind == ReadingKind::Extract
        && reading.site_at(cx, &crawl.scope.start).await?.is_none()
    {
        return Err(no_package(host));
    }
    Ok(())
}

/// Returns the id of the new job, or of the one with its idempotency key, and whether that is still loading.
async fn begin(cx: &Context<'_>, owner: &Owner, order: &Order) -> Result<(String, bool), ApiError> {
    let (tenant, consumer) = (&cx.tenant.id, &owner.consumer_id);
    let (key, digest) = order.idempotency.clone().unzip();
    let (id, digest) =
        (format!("job_{}", cx.platform.runtime.random_id()), digest.unwrap_or_default());
    let (max_results, total, bytes) = match &order.source {
        OrderedSource::List(entries) => (
            entries.len(),
            entries.len(),
            entries.iter().map(|own| own.text().len() + ITEM_BYTES).sum(),
        ),
        OrderedSource::Crawl(_, limit) => (*limit, 0, 0),
    };
    let free_key = "UPDATE jobs SET idempotency_key = NULL WHERE tenant_id = ?1 AND consumer_id = ?2 AND idempotency_key = ?3 AND expires_at <= ?4";
    let insert = sql!(
        "INSERT OR IGNORE INTO jobs (id, tenant_id, consumer_id, idempotency_key, request_digest, state, max_results, total, bytes,
             created_at, expires_at, kept_for, webhook, owner, spec) VALUES (?1, ?2, ?3, ?4, ?5, 'loading', ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, '')",
        &id, tenant, consumer, key.clone(), &digest, max_results as i64, total as i64, (bytes + JOB_BYTES) as i64,
        cx.now(), after(cx.now(), MAX_LOADING_TIME), order.kept_for.as_millis() as i64, order.webhook.clone(), json!(owner).to_string()
    );
    cx.batch(vec![sql!(free_key, tenant, consumer, key.clone(), cx.now()), insert]).await?;
    let Some(key) = key else { return Ok((id, true)) };
    let find = "SELECT id, request_digest, state FROM jobs WHERE tenant_id = ?1 AND consumer_id = ?2 AND idempotency_key = ?3";
    let rows = cx.query(sql!(find, tenant, consumer, key)).await?;
    let row = rows.first().ok_or(StoreError::database("a job was deleted as it was made"))?;
    if row.text(1)? != digest {
        return Err(ApiError::conflict(
            "idempotency_key_reused",
            "this Idempotency-Key was sent before with another request",
        ));
    }
    Ok((row.text(0)?.to_owned(), row.text(2)? == "loading"))
}

/// Every statement may run twice, since a repeat of the request can be loading the same job.
async fn load(
    cx: &Context<'_>,
    id: &str,
    Order { reading, source, .. }: Order,
) -> Result<(), ApiError> {
    let source = match source {
        OrderedSource::List(entries) => {
            Source::List { least_time: load_list(cx, id, &reading, &entries).await? }
        }
        OrderedSource::Crawl(crawl, _) => {
            crawl::begin(cx, id, &reading, &crawl).await?;
            cx.query(sql!("INSERT OR IGNORE INTO job_queues (job_id, host) VALUES (?1, '')", id))
                .await?;
            Source::Crawl(crawl)
        }
    };
    let open = "UPDATE jobs SET state = 'open', expires_at = NULL, spec = ?2 WHERE id = ?1 AND state = 'loading'";
    let open = sql!(open, id, json!(Spec { reading, source }).to_string());
    Ok(cx.batch([open].into_iter().chain(ending::finish_if_done(cx, id)).collect()).await?)
}

/// Returns the time that its busiest host needs.
async fn load_list(
    cx: &Context<'_>,
    id: &str,
    reading: &AnyReading,
    entries: &[Entry],
) -> Result<Duration, StoreError> {
    let (mut seconds, mut bad) = (HashMap::<String, f64>::new(), Vec::new());
    let items = (1_i64..).zip(entries).filter_map(|(number, entry)| {
        let Ok(url) = entry.url() else {
            bad.push((number, entry));
            return None;
        };
        let host = url.host_str().unwrap_or_default();
        *seconds.entry(host.to_owned()).or_default() +=
            reading.pace(cx, &url).requests_per_second.recip();
        Some(json!([host, number, entry.text().trim()]))
    });
    for rows in in_chunks(items) {
        let items = "INSERT OR IGNORE INTO job_items (job_id, host, number, url, due_at, kind)
             SELECT ?1, value ->> 0, value ->> 1, value ->> 2, 0, 'page' FROM json_each(?2)
             WHERE (SELECT state FROM jobs WHERE id = ?1) = 'loading'";
        let queues = "INSERT OR IGNORE INTO job_queues (job_id, host) SELECT DISTINCT ?1, value ->> 0 FROM json_each(?2)
             WHERE (SELECT state FROM jobs WHERE id = ?1) = 'loading'";
        cx.batch(vec![sql!(items, id, &rows), sql!(queues, id, rows)]).await?;
    }
    let failed = bad.into_iter().map(|(number, entry)| {
        let (text, why) = (format!("{:.200}", entry.text()), entry.url().err().unwrap_or_default());
        let error = ApiError::bad_request("invalid_url", format_args!("entry {number}{why}")).body;
        json!([
            number,
            results::numbered(number, &text, &Outcome::refused(&text, error, cx.now()).answer)
        ])
    });
    for rows in in_chunks(failed) {
        let add = "INSERT OR IGNORE INTO job_results (job_id, number, is_success, value) SELECT ?1, value ->> 0, 0, value ->> 1 FROM json_each(?2)";
        cx.query(sql!(add, id, rows)).await?;
    }
    Ok(Duration::try_from_secs_f64(seconds.into_values().fold(0.0, f64::max)).unwrap_or_default())
}
