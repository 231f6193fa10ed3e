//! The OpenSite API.

use std::collections::HashMap;

use http::{Response, header};
use jiff::Timestamp;
use sitely_api::{
    Cards, MAX_LISTED_RECORDS, Paging, PictureQuery, RecordBatch, RecordList, RecordQuery,
    RecordResults, RecordToRead, RecordUrl,
};

use crate::base::ApiError;
use crate::base::input;
use crate::http::address::{Address, no_record};
use crate::http::body::Body;
use crate::http::request::Request;
use crate::http::response::{self, Answer, JSON, set_header};
use crate::operations::records::{self, RecordOptions};
use crate::readings::picture;
use crate::readings::record::{self, StoredRecord, Want, store};
use crate::readings::through::Served;

const DEFAULT_LIMIT: usize = 50;

pub(in crate::http) async fn record(request: &Request<'_>, query: RecordQuery) -> Answer {
    answer(request, query, Want::Fresh).await
}

/// Its options may be in the query too.
pub(in crate::http) async fn read_now(
    request: &Request<'_>,
    RecordToRead { page, fields, proxy }: RecordToRead,
) -> Answer {
    let mut in_query: HashMap<_, _> =
        url::form_urlencoded::parse(request.query.as_bytes()).into_owned().collect();
    let query = RecordQuery {
        url: page.url,
        list: page.list.map(|list| list.to_string()).or(in_query.remove("list")),
        fields: fields.map(|names| names.join(",")).or(in_query.remove("fields")),
        proxy: proxy.map(|proxy| proxy.to_string()).or(in_query.remove("proxy")),
    };
    answer(request, query, Want::Now).await
}

async fn answer(
    request: &Request<'_>,
    RecordQuery { url, list, fields, proxy }: RecordQuery,
    want: Want,
) -> Answer {
    let options =
        RecordOptions::new(fields.map(|list| vec![list]), input::flag("proxy", proxy, false)?)?;
    Ok(response::typed(
        JSON,
        options.answer(request.cx, serve(request, RecordUrl { url, list }, want).await?),
    ))
}

pub(in crate::http) async fn record_batch(
    request: &Request<'_>,
    batch: RecordBatch,
) -> Result<RecordResults, ApiError> {
    records::serve_all(request.cx, request.caller()?, batch).await
}

pub(in crate::http) async fn picture(
    Request { cx, .. }: &Request<'_>,
    query: PictureQuery,
) -> Answer {
    let read_after = query.read_after.map_or(Some(Timestamp::UNIX_EPOCH), |text| {
        Timestamp::from_millisecond(text.parse().ok()?).ok()
    });
    let read_after = read_after
        .ok_or_else(|| ApiError::invalid_option("`readAfter` is in milliseconds since 1970"))?;
    let (media_type, bytes) = picture::serve(cx, &input::url(&query.url)?, read_after).await?;
    let mut response = Response::new(Body::Whole(bytes.into()));
    set_header(&mut response, header::CONTENT_TYPE, media_type);
    set_header(&mut response, header::CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox");
    set_header(
        &mut response,
        header::CACHE_CONTROL,
        format_args!("private, max-age={}", picture::TTL.as_secs()),
    );
    Ok(response)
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
    records::serve(cx, &page.url, want, input::flag("list", page.list, false)?).await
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
