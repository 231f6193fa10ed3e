//! The routes. The clients take only a 200 for success.

use serde_json::{Value, json};
use sitely_api::{Job, JobResults, JobStatus, MAX_LISTED_RESULTS, ReadingKind};
use sitely_fetch::{Failure, FailureKind};

use super::answers::document;
use super::options::Options;
use crate::base::{ApiError, input};
use crate::http::request::Request;
use crate::http::response::{Answer, json};
use crate::jobs::results::{self, Which};
use crate::jobs::{self, Entry, MapOrder, Order, OrderedSource};

const DEFAULT_CRAWL_LIMIT: usize = 10_000;
const DOCUMENTS_PER_ANSWER: usize = 200;
/// The list of errors has no next page, so it is read in up to so many parts.
const MAX_ERROR_PARTS: usize = 10;

pub(in crate::http) async fn scrape(request: &Request<'_>) -> Answer {
    let (cx, mut options) = (request.cx, Options::parse(&request.bytes().await?)?);
    let (asked, timeout) = (options.take::<String>("url")?.unwrap_or_default(), options.timeout()?);
    let (url, reading) = (input::url(&asked)?, options.reading(cx)?);
    options.finish()?;
    let outcome = in_time(request, timeout, reading.read(cx, url.as_str())).await?;
    if let Some(failure) = outcome.failure {
        // The refusal counts it too.
        cx.count(|usage| usage.errors -= 1);
        return Err(failure.into());
    }
    let envelope: Value = serde_json::from_str(&outcome.answer).unwrap_or_default();
    Ok(json(200, &json!({"success": true, "data": document(&envelope, &asked.into())})))
}

pub(in crate::http) async fn map(request: &Request<'_>) -> Answer {
    let mut options = Options::parse(&request.bytes().await?)?;
    let ((scope, sitemaps), timeout) = (options.scope("includeSubdomains")?, options.timeout()?);
    let limit = options.take::<usize>("limit")?.map(|limit| limit.min(sitely_api::MAX_MAPPED_URLS));
    let order = MapOrder { scope, limit, pages: None, sitemaps, search: options.take("search")? };
    options.finish()?;
    let map = in_time(request, timeout, jobs::map(request.cx, order)).await?;
    Ok(json(
        200,
        &json!({"success": true, "links": map.urls.iter().map(|url| json!({"url": url})).collect::<Value>()}),
    ))
}

async fn in_time<T>(
    request: &Request<'_>,
    timeout: Option<std::time::Duration>,
    work: impl Future<Output = Result<T, ApiError>>,
) -> Result<T, ApiError> {
    let Some(timeout) = timeout.filter(|own| *own < request.cx.settings.request_timeout) else {
        return work.await;
    };
    let late = || {
        Failure::new(
            FailureKind::Timeout,
            format_args!("it took longer than its `timeout` of {} ms", timeout.as_millis()),
        )
    };
    request.cx.platform.runtime.within(timeout, work).await.ok_or_else(late)?
}

pub(in crate::http) async fn crawl(request: &Request<'_>) -> Answer {
    let (cx, body) = (request.cx, request.bytes().await?);
    let mut options = Options::parse(&body)?;
    let mut scrape_options = options.nested("scrapeOptions")?;
    let (reading, crawl) = (scrape_options.reading_of_job(cx)?, options.crawl()?);
    let limit =
        options.take("limit")?.unwrap_or(DEFAULT_CRAWL_LIMIT.min(cx.settings.jobs.max_urls));
    scrape_options.finish().and(options.finish())?;
    let order = Order::new(cx, reading, OrderedSource::Crawl(Box::new(crawl), limit));
    Ok(json(200, &start(request, order, &body).await?))
}

pub(in crate::http) async fn batch(request: &Request<'_>) -> Answer {
    let (cx, body) = (request.cx, request.job_bytes().await?);
    let mut options = Options::parse(&body)?;
    let entries =
        options.take::<Vec<Value>>("urls")?.unwrap_or_default().into_iter().map(Entry::Json);
    let (valid, invalid): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.url().is_ok());
    let ignores_invalid = options.take("ignoreInvalidURLs")? != Some(false) && !valid.is_empty();
    if let Some(Err(why)) = invalid.first().filter(|_| !ignores_invalid).map(Entry::url) {
        return Err(ApiError::bad_request("invalid_url", format_args!("in `urls`{why}")));
    }
    let order = Order::new(cx, options.reading_of_job(cx)?, OrderedSource::List(valid));
    options.finish()?;
    let mut started = start(request, order, &body).await?;
    started["invalidURLs"] = invalid.iter().map(Entry::text).collect();
    Ok(json(200, &started))
}

async fn start(request: &Request<'_>, order: Order, body: &[u8]) -> Result<Value, ApiError> {
    let idempotency = request.idempotency("X-Idempotency-Key", body)?;
    let id = jobs::create(request.cx, Order { idempotency, ..order }).await?.id;
    Ok(
        json!({"success": true, "url": request.cx.url(&format!("{}/{id}", request.path.trim_end_matches('/'))), "id": id}),
    )
}

pub(in crate::http) async fn status(request: &Request<'_>) -> Answer {
    let cursor =
        url::form_urlencoded::parse(request.query.as_bytes()).find(|(name, _)| name == "cursor");
    let (job, page, results) = read(
        request,
        Which::Succeeded,
        cursor.as_ref().map(|(_, own)| &**own),
        DOCUMENTS_PER_ANSWER,
    )
    .await?;
    let mut answer = json!({
        "success": true,
        "status": match job.status {
            JobStatus::Queued | JobStatus::Running => "scraping",
            JobStatus::Done => "completed",
            JobStatus::Cancelled if job.error.is_some() => "failed",
            JobStatus::Cancelled => "cancelled",
        },
        "total": job.total,
        "completed": job.succeeded,
        "next": page.cursor.filter(|_| page.has_more).map(|cursor| request.cx.url(&format!("{}?cursor={cursor}", request.path))),
        "data": results.iter().map(|result| document(result, &result["input"])).collect::<Value>(),
    });
    job.expires_at.inspect(|time| answer["expiresAt"] = json!(time));
    job.error.inspect(|error| answer["error"] = json!(error.message));
    Ok(json(200, &answer))
}

pub(in crate::http) async fn errors(request: &Request<'_>) -> Answer {
    let (mut errors, mut blocked, mut cursor) = (Vec::new(), Vec::new(), None);
    for _ in 0..MAX_ERROR_PARTS {
        let (job, page, results) =
            read(request, Which::Failed, cursor.as_deref(), MAX_LISTED_RESULTS).await?;
        for result in results {
            let (url, error) = (&result["input"], &result["error"]);
            if error["kind"] == "forbidden_by_robots" {
                blocked.push(url.clone());
            } else {
                let id = format!("{}_{}", job.id, result["number"]);
                errors.push(json!({"id": id, "url": url, "error": error["message"], "code": error["kind"], "timestamp": result["extractedAt"]}));
            }
        }
        cursor = page.cursor.filter(|_| page.has_more);
        if cursor.is_none() {
            break;
        }
    }
    Ok(json(200, &json!({"success": true, "errors": errors, "robotsBlocked": blocked})))
}

async fn read(
    request: &Request<'_>,
    which: Which,
    cursor: Option<&str>,
    limit: usize,
) -> Result<(Job, JobResults, Vec<Value>), ApiError> {
    let (job, page) = results::page(request.cx, &request.param("id"), which, cursor, limit).await?;
    if job.reading != ReadingKind::Content {
        return Err(ApiError::not_found(
            "unknown_job",
            "that job does not read content; its results are under /v1/jobs",
        ));
    }
    let results =
        page.results.iter().filter_map(|result| serde_json::from_str(result.get()).ok()).collect();
    Ok((job, page, results))
}

pub(in crate::http) async fn cancel(request: &Request<'_>) -> Answer {
    let cancelled = jobs::cancel(request.cx, &request.param("id")).await?;
    cancelled.ok_or_else(|| ApiError::conflict("job_ended", "the job has ended already"))?;
    Ok(json(200, &json!({"success": true, "status": "cancelled"})))
}

pub(in crate::http) async fn active_crawls(request: &Request<'_>) -> Answer {
    let crawls = jobs::unfinished_crawls(request.cx)
        .await?
        .into_iter()
        .filter(|job| job.reading == ReadingKind::Content);
    let crawls =
        crawls.map(|job| json!({"id": job.id, "teamId": request.cx.tenant.name, "url": job.url}));
    Ok(json(200, &json!({"success": true, "crawls": crawls.collect::<Value>()})))
}
