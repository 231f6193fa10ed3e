//! Any page's content.

use std::collections::BTreeMap;

use http::{HeaderName, Response, StatusCode, header};
use sitely_api::{ContentBatch, Envelope};

use super::extract::respond;
use crate::context::Context;
use crate::http::body::Body;
use crate::http::request::Request;
use crate::http::response::{Answer, json, set_header};
use crate::operations::batch::read_all;
use crate::readings::content::{self, ContentRequest};

const MARKDOWN: &str = "text/markdown";

pub(in crate::http) async fn content(request: &Request<'_>) -> Answer {
    let (cx, parsed) = (request.cx, ContentRequest::by_query(request.query)?);
    let mut response = if prefers_markdown(request) {
        let extracted = content::read(cx, &parsed.only_markdown()).await?;
        as_markdown(respond(cx, None, &extracted), &extracted.envelope)
    } else {
        answer(cx, &parsed, request.header("if-none-match")).await?
    };
    set_header(&mut response, header::VARY, "Accept");
    Ok(response)
}

pub(in crate::http) async fn content_batch(request: &Request<'_>, batch: ContentBatch) -> Answer {
    Ok(json(200, &read_all(request.cx, request.caller()?, batch).await?))
}

pub(in crate::http) async fn read_ahead(request: &Request<'_>) {
    if let Ok(parsed) = ContentRequest::by_query(request.query) {
        let parsed = if prefers_markdown(request) { parsed.only_markdown() } else { parsed };
        content::read_ahead(request.cx, &parsed).await;
    }
}

/// `known` is the caller's `If-None-Match`.
pub(crate) async fn answer(
    cx: &Context<'_>,
    request: &ContentRequest,
    known: Option<&str>,
) -> Answer {
    Ok(respond(cx, known, &content::read(cx, request).await?))
}

/// Whether `Accept` has Markdown, and does not rank JSON higher.
fn prefers_markdown(request: &Request<'_>) -> bool {
    let quality = |wanted: &str| {
        let mut ranges = request
            .header("accept")
            .unwrap_or_default()
            .split(',')
            .map(|range| range.split(';').map(str::trim));
        let mut range = ranges.find(|range| {
            range.clone().next().is_some_and(|own| own.eq_ignore_ascii_case(wanted))
        })?;
        Some(
            range
                .find_map(|parameter| parameter.strip_prefix("q=")?.parse().ok())
                .unwrap_or(1.0_f32),
        )
    };
    quality(MARKDOWN).is_some_and(|own| own > 0.0 && Some(own) >= quality("application/json"))
}

/// Whoever asks for Markdown reads no envelope, so a failure cannot be a 200.
fn as_markdown(mut response: Response<Body>, envelope: &Envelope) -> Response<Body> {
    let Some(markdown) = envelope.value::<String>("markdown") else {
        if response.status() == StatusCode::OK {
            *response.status_mut() = StatusCode::BAD_GATEWAY;
        }
        return response;
    };
    response.headers_mut().remove(header::ETAG);
    set_header(&mut response, header::CONTENT_TYPE, format_args!("{MARKDOWN}; charset=utf-8"));
    if let Some(signal) = envelope.value::<BTreeMap<String, String>>("contentSignal") {
        let items: Vec<_> =
            signal.iter().map(|(name, answer)| format!("{name}={answer}")).collect();
        set_header(&mut response, HeaderName::from_static("content-signal"), items.join(", "));
    }
    response.map(|_| (markdown + "\n").into())
}
