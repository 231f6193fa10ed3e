//! Jobs, and the map of a site.

use http::{StatusCode, header};
use serde_json::{Map, Value, json};
use sitely_api::{
    Job, JobList, MAX_LISTED_RESULTS, NewJob, Paging, ResultFormat, ResultOptions, SiteMap,
    SiteToMap,
};

use crate::base::ApiError;
use crate::base::input::{self, invalid_body};
use crate::http::body::Body;
use crate::http::request::Request;
use crate::http::response::{Answer, empty, json, set_header, typed};
use crate::jobs::results::{self, Which};
use crate::jobs::{self, Entry, Order, entries_in};

const DEFAULT_LIMIT: usize = 100;

pub(in crate::http) async fn create_job(request: &Request<'_>) -> Result<Job, ApiError> {
    let (cx, body) = (request.cx, request.job_bytes().await?);
    let (idempotency, mut query) =
        (request.idempotency("Idempotency-Key", &body)?, query_of(request));
    let media_type = request.header("content-type").unwrap_or_default().to_ascii_lowercase();
    let start = body.trim_ascii_start();
    let order = if start.starts_with(b"{")
        || media_type.contains("json") && !start.starts_with(b"[")
    {
        let mut new: NewJob = serde_json::from_slice(&body).map_err(invalid_body)?;
        if let Some(list) = query.remove("list") {
            new.list = Some(input::flag("list", list.as_str().map(str::to_owned), false)?);
        }
        query.keys().next().map_or(Ok(()), |name| Err(input::unknown_option(name, false)))?;
        Order::of(cx, new, None)?
    } else {
        let entries = match serde_json::from_slice::<Vec<Value>>(&body) {
            Ok(urls) => urls.into_iter().map(Entry::Json).collect(),
            Err(_) => entries_in(cx, &body, media_type.contains("csv"))?,
        };
        let message = "with a list for its body, a job needs `reading` in the query: extract, content or record";
        let (reading, webhook) = (query.remove("reading"), query.remove("webhook"));
        let new = serde_json::from_value(
            json!({"reading": reading, "webhook": webhook, "options": query}),
        );
        Order::of(cx, new.map_err(|_| ApiError::invalid_option(message))?, Some(entries))?
    };
    drop(body);
    jobs::create(cx, Order { idempotency, ..order }).await
}

fn query_of(request: &Request<'_>) -> Map<String, Value> {
    url::form_urlencoded::parse(request.query.as_bytes())
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}

pub(in crate::http) async fn list_jobs(
    request: &Request<'_>,
    paging: Paging,
) -> Result<JobList, ApiError> {
    jobs::list(request.cx, paging).await
}

pub(in crate::http) async fn job(request: &Request<'_>) -> Result<Job, ApiError> {
    jobs::show(request.cx, &request.param("id")).await
}

pub(in crate::http) async fn cancel_job(request: &Request<'_>) -> Answer {
    let cancelled = jobs::cancel_or_delete(request.cx, &request.param("id")).await?;
    Ok(cancelled.map_or_else(|| empty(StatusCode::NO_CONTENT), |job| json(200, &job)))
}

pub(in crate::http) async fn job_results(request: &Request<'_>, options: ResultOptions) -> Answer {
    let (cx, id, ResultOptions { cursor, limit, format }) =
        (request.cx, request.param("id"), options);
    let (format, media_type, ending) = match format {
        None | Some(ResultFormat::Json) => {
            let limit = input::limit(limit, DEFAULT_LIMIT, MAX_LISTED_RESULTS)?;
            let cursor = cursor.filter(|cursor| !cursor.is_empty());
            return Ok(json(
                200,
                &results::page(cx, &id, Which::All, cursor.as_deref(), limit).await?.1,
            ));
        }
        _ if cursor.is_some() || limit.is_some() => {
            return Err(ApiError::invalid_option(
                "ndjson and csv have all the results, so they take no `cursor` or `limit`",
            ));
        }
        Some(format @ ResultFormat::Ndjson) => (format, "application/x-ndjson", "ndjson"),
        Some(format @ ResultFormat::Csv) => (format, "text/csv; charset=utf-8", "csv"),
    };
    let file = results::export(cx, &id, format).await?;
    let mut response = typed(media_type, "").map(|_| Body::Streamed(file));
    // The id is one of the caller's jobs, so the service wrote it.
    set_header(
        &mut response,
        header::CONTENT_DISPOSITION,
        format_args!("attachment; filename=\"{id}.{ending}\""),
    );
    Ok(response)
}

/// The same, behind a page's link.
pub(in crate::http) async fn download(request: &Request<'_>) -> Answer {
    job_results(request, request.query().await?).await
}

pub(in crate::http) async fn map(
    request: &Request<'_>,
    site: SiteToMap,
) -> Result<SiteMap, ApiError> {
    jobs::map(request.cx, site.try_into()?).await
}
