//! Typed extraction.

use http::{HeaderName, Response, header};
use sitely_api::{Batch, BatchResults, EnvelopeStatus};

use crate::base::ApiError;
use crate::context::Context;
use crate::http::body::Body;
use crate::http::request::Request;
use crate::http::response::{Answer, json, set_header};
use crate::operations::batch::extract_all;
use crate::readings::Extracted;
use crate::readings::typed::{self, Allowance, ExtractRequest};

pub(in crate::http) async fn extract(request: &Request<'_>) -> Answer {
    answer(request.cx, &parse(request)?, request.header("if-none-match")).await
}

pub(in crate::http) async fn resource(request: &Request<'_>) -> Answer {
    extract(request).await
}

pub(in crate::http) async fn batch(
    request: &Request<'_>,
    batch: Batch,
) -> Result<BatchResults, ApiError> {
    extract_all(request.cx, request.caller()?, batch).await
}

pub(in crate::http) async fn read_ahead(request: &Request<'_>) {
    if let Ok(parsed) = parse(request) {
        typed::read_ahead(request.cx, &parsed).await;
    }
}

fn parse(request: &Request<'_>) -> Result<ExtractRequest, ApiError> {
    let resource = match (&*request.param("domain"), &*request.param("resource")) {
        ("", _) => return ExtractRequest::by_url(request.query),
        // It has a path of its own, since a POST there is a drift report.
        (_, "") => "reports".to_owned(),
        (_, resource) => resource.to_owned(),
    };
    let version = request.header("x-sitely-site-version").map(str::to_owned);
    ExtractRequest::by_resource(request.param("domain").into(), resource, version, request.query)
}

/// `known` is the caller's `If-None-Match`.
pub(crate) async fn answer(
    cx: &Context<'_>,
    request: &ExtractRequest,
    known: Option<&str>,
) -> Answer {
    Ok(respond(cx, known, &typed::extract(cx, request, &Allowance::of_one_walk()).await?))
}

pub(in crate::http) fn respond(
    cx: &Context<'_>,
    known: Option<&str>,
    extracted: &Extracted<'_>,
) -> Response<Body> {
    let (envelope, etag) = (&extracted.envelope, extracted.etag());
    extracted.count(cx);
    cx.journal.log("outcome", envelope.status);
    cx.journal.log("cached", envelope.cached);
    envelope.site.iter().for_each(|site| cx.journal.log("site", &site.domain));
    envelope.error.iter().for_each(|error| cx.journal.log("error", &error.kind));
    let status = match envelope.status {
        _ if known.zip(etag.as_deref()).is_some_and(|(list, etag)| lists(list, etag)) => 304,
        EnvelopeStatus::NoMatchingSite => 404,
        EnvelopeStatus::RateLimited => 429,
        _ => 200,
    };
    let mut response = json(status, envelope);
    if let Some(etag) = etag {
        set_header(&mut response, header::ETAG, etag);
        set_header(&mut response, header::CACHE_CONTROL, "private, no-cache");
    }
    if let (429, Some(error)) = (status, &envelope.error) {
        set_header(&mut response, header::RETRY_AFTER, error.retry_after.unwrap_or(1));
    }
    if let Some(site) = extracted.site {
        set_header(&mut response, HeaderName::from_static("x-sitely-site-version"), &site.version);
    }
    response
}

fn lists(list: &str, etag: &str) -> bool {
    list.split(',').any(|own| own.trim().trim_start_matches("W/") == etag.trim_start_matches("W/"))
}
