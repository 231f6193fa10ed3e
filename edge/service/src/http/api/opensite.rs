//! The OpenSite API.

use http::Response;
use sitely_api::{Cards, MAX_LISTED_RECORDS, PageToRead, Paging, RecordList, RecordUrl};

use crate::base::ApiError;
use crate::base::input;
use crate::http::address::{Address, no_record};
use crate::http::body::Body;
use crate::http::request::Request;
use crate::http::response::{self, Answer, JSON};
use crate::readings::record::{self, StoredRecord, Want, store};
use crate::readings::through::Served;

const DEFAULT_LIMIT: usize = 50;

pub(in crate::http) async fn record(request: &Request<'_>, page: RecordUrl) -> Answer {
    let Served { row, stale, .. } = serve(request, page, Want::Fresh).await?;
    Ok(response::typed(JSON, row.answer(stale)))
}

pub(in crate::http) async fn read_now(request: &Request<'_>, page: PageToRead) -> Answer {
    // The body is not the only place where a caller may look for the option.
    let mut in_query = url::form_urlencoded::parse(request.query.as_bytes());
    let in_query = in_query.find(|(name, _)| name == "list").map(|(_, value)| value.into_owned());
    let list = page.list.map(|list| list.to_string()).or(in_query);
    Ok(respond(serve(request, RecordUrl { url: page.url, list }, Want::Now).await?.row))
}

/// The two routes are one, since `/<host>/` and a whole URL in one segment each name a page.
pub(in crate::http) async fn records(request: &Request<'_>) -> Answer {
    kept_record(request).await
}

pub(in crate::http) async fn kept_record(request: &Request<'_>) -> Answer {
    match Address::of(request)? {
        Address::Site(host) => Ok(response::json(200, &listing(request, host).await?)),
        Address::Page(urls) => store::find_cached(request.cx, &urls)
            .await?
            .map(respond)
            .ok_or_else(|| no_record(&urls)),
    }
}

pub(in crate::http) async fn cards(
    request: &Request<'_>,
    page: RecordUrl,
) -> Result<Cards, ApiError> {
    let Served { row, stale, .. } = serve(request, page, Want::FreshTags).await?;
    let (record, stale) = (row.parse()?, stale.map(|failure| ApiError::from(failure).body));
    Ok(Cards { preview: record.preview(), url: record.url, fetched_at: row.checked_at, stale })
}

async fn serve(
    Request { cx, .. }: &Request<'_>,
    page: RecordUrl,
    want: Want,
) -> Result<Served<StoredRecord>, ApiError> {
    let (url, list) = (input::url(&page.url)?, input::flag("list", page.list, false)?);
    let served = record::serve(cx, &url, want).await?;
    if list {
        store::make_public(cx, &url).await?;
    }
    Ok(served)
}

async fn listing(request: &Request<'_>, host: String) -> Result<RecordList, ApiError> {
    let Paging { cursor, limit } = request.query().await?;
    let limit = input::limit(limit, DEFAULT_LIMIT, MAX_LISTED_RECORDS)?;
    let listing = record::list(request.cx, Some(&host), cursor.as_deref(), limit).await?;
    let (records, cursor) = (listing.records, listing.cursor);
    Ok(RecordList { host, records, has_more: cursor.is_some(), cursor })
}

fn respond(stored: StoredRecord) -> Response<Body> {
    response::typed(JSON, stored.answer(None))
}
