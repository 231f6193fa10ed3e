//! One live reading of a page's content, through its redirects and refreshes.

use std::cell::Cell;
use std::ops::ControlFlow;

use http::StatusCode;
use serde_json::value::to_raw_value;
use sitely_content::{ContentError, Reader, Reading, Request};
use sitely_fetch::{Failure, FailureKind, FetchRequest, Fetched, Gateway};
use sitely_opensite::Visit;
use url::Url;

use super::request::ContentRequest;
use super::row::CachedContent;
use crate::context::Context;
use crate::readings::feed::feed;
use crate::readings::through::unexpected_not_modified;

/// Never `text/markdown`, for which some networks convert the page and drop its markup.
const ACCEPT: &str = "text/html,application/xhtml+xml,*/*;q=0.8";

/// A 304 renews the `last` content.
pub(super) async fn read(
    cx: &Context<'_>,
    request: &ContentRequest,
    gateway: Option<&Gateway>,
    last: Option<&CachedContent>,
    is_awaited: &Cell<bool>,
) -> Result<CachedContent, Failure> {
    cx.count(|usage| usage.live_fetches += 1);
    let [_, lane_name] = cx.record_lanes();
    let (lane, wanted) = (
        |url: &Url| cx.lane(&lane_name, url, None),
        request.wanted.within(cx.settings.read.limits),
    );
    let mut terms = cx.terms().in_lane(&lane);
    terms.is_awaited = Some(is_awaited);
    (terms.gateway, terms.is_bulk) = (gateway, terms.is_bulk || request.batch_share.is_some());
    let (mut visit, limit) =
        (Visit::new(request.url.clone(), cx.now()), cx.settings.fetch.max_redirects);
    while visit.redirects.len() <= limit {
        let read = async |mut fetched: Fetched| {
            if fetched.status == StatusCode::NOT_MODIFIED {
                let mut content = last.cloned().ok_or_else(unexpected_not_modified)?;
                content.signal_header = signal_header(&fetched).unwrap_or(content.signal_header);
                return Ok(ControlFlow::Break(content.with_signal(fetched.content_signal())));
            }
            let mut visit = visit.clone();
            visit.redirects.append(&mut fetched.redirects);
            visit.headers = fetched.headers.clone();
            read_response(cx, visit, fetched, &wanted).await
        };
        let validators = last.and_then(|last| last.validators.as_ref());
        let fetch = FetchRequest { validators, ..FetchRequest::new(visit.final_url(), ACCEPT) };
        match Box::pin(cx.fetcher().fetch(terms, &fetch.wait_until_deadline(terms.is_bulk), read))
            .await?
        {
            ControlFlow::Break(content) => return Ok(content),
            ControlFlow::Continue(further) => (visit, terms.continues) = (further, true),
        }
    }
    let message = format_args!(
        "the page redirects or refreshes more than the limit of {limit} times (FETCH_MAX_REDIRECTS)"
    );
    Err(Failure::new(FailureKind::TooManyRedirects, message))
}

/// Continues with the visit if the page is a refresh.
async fn read_response(
    cx: &Context<'_>,
    mut visit: Visit,
    fetched: Fetched,
    wanted: &Request<'_>,
) -> Result<ControlFlow<CachedContent, Visit>, Failure> {
    let (signal, validators) = (fetched.content_signal(), fetched.validators());
    let signal_header = signal_header(&fetched).unwrap_or_default();
    let mut reader = Reader::new(visit.clone(), wanted);
    let write = |chunk: &[u8]| {
        let Ok(reader) = &mut reader else { return ControlFlow::Break(()) };
        reader.write(chunk);
        ControlFlow::Continue(())
    };
    feed(fetched, |_, _| Ok(()), write).await?;
    let Reading { content, warnings } = match reader.and_then(Reader::finish) {
        Err(ContentError::Refresh(next)) => {
            visit.redirects.push(*next);
            return Ok(ControlFlow::Continue(visit));
        }
        reading => reading.map_err(failure)?,
    };
    let values = match serde_json::to_value(content) {
        Ok(serde_json::Value::Object(values)) => values,
        _ => Default::default(),
    };
    let data: Vec<_> = values
        .into_iter()
        .filter_map(|(name, value)| Some((name, to_raw_value(&value).ok()?)))
        .collect();
    let content = CachedContent {
        url: visit.final_url().to_string(),
        data,
        digest: String::new(),
        validators,
        warnings,
        forbidden_uses: Vec::new(),
        signal_header,
    }
    .with_signal(signal);
    let (bytes, limit) = (content.bytes(), cx.settings.content.max_result_bytes);
    if bytes > limit {
        let message = format_args!(
            "the result has {bytes} bytes, more than the limit of {limit} (CONTENT_MAX_RESULT_BYTES); ask for fewer formats"
        );
        return Err(Failure::new(FailureKind::LimitExceeded, message));
    }
    Ok(ControlFlow::Break(content))
}

fn signal_header(fetched: &Fetched) -> Option<String> {
    let lists = fetched.headers.get_all("content-signal").into_iter();
    let lists: Vec<_> = lists.filter_map(|list| list.to_str().ok()).collect();
    (!lists.is_empty()).then(|| lists.join(","))
}

fn failure(error: ContentError) -> Failure {
    let kind = match error {
        ContentError::Unsupported(_) => FailureKind::UnsupportedContentType,
        ContentError::Unreadable(_) | ContentError::Refresh(_) => FailureKind::BadResponse,
        ContentError::Wall(_) => FailureKind::Blocked,
        ContentError::Empty => FailureKind::EmptyBody,
        ContentError::NeedsScripts => FailureKind::NeedsJavascript,
        ContentError::Limit(_) => FailureKind::LimitExceeded,
    };
    Failure::new(kind, error)
}
