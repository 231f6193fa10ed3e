//! The OpenSite API.

use http::Response;
use serde_json::{Value, json};
use sitely_api::{Cards, MAX_LISTED_RECORDS, PageToRead, PageUrl, Paging, RecordList};

use crate::base::ApiError;
use crate::base::input;
use crate::http::address::{Address, no_record};
use crate::http::request::Request;
use crate::http::response::{self, Answer, JSON};
use crate::readings::record::{self, StoredRecord, Want, store};
use crate::readings::through::Served;

const DEFAULT_LIMIT: usize = 50;

pub(in crate::http) async fn record(request: &Request<'_>, page: PageUrl) -> Answer {
    let Served { row, stale, .. } =
        record::serve(request.cx, &input::url(&page.url)?, Want::Fresh).await?;
    let Some(failure) = stale else { return Ok(respond(row)) };
    let mut record: Value = serde_json::from_str(row.record.get()).unwrap_or_default();
    if let Some(Value::Object(details)) = record.get_mut("sitely") {
        details.insert("stale".to_owned(), json!(ApiError::from(failure).body));
    }
    Ok(response::json(200, &record))
}

pub(in crate::http) async fn read_now(request: &Request<'_>, page: PageToRead) -> Answer {
    Ok(respond(record::serve(request.cx, &input::url(&page.url)?, Want::Now).await?.row))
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
    page: PageUrl,
) -> Result<Cards, ApiError> {
    let Served { row, stale, .. } =
        record::serve(request.cx, &input::url(&page.url)?, Want::FreshTags).await?;
    let (record, stale) = (row.parse()?, stale.map(|failure| ApiError::from(failure).body));
    Ok(Cards { preview: record.preview(), url: record.url, fetched_at: row.checked_at, stale })
}

async fn listing(request: &Request<'_>, host: String) -> Result<RecordList, ApiError> {
    let Paging { cursor, limit } = request.query().await?;
    let limit = limit.map_or(Some(DEFAULT_LIMIT), |limit| limit.trim().parse().ok());
    let Some(limit @ 1..=MAX_LISTED_RECORDS) = limit else {
        let message = format_args!("`limit` is a whole number from 1 to {MAX_LISTED_RECORDS}");
        return Err(ApiError::invalid_option(message));
    };
    let listing = record::list(request.cx, Some(&host), cursor.as_deref(), limit).await?;
    let (records, cursor) = (listing.records, listing.cursor);
    Ok(RecordList { host, records, has_more: cursor.is_some(), cursor })
}

fn respond(stored: StoredRecord) -> Response<String> {
    response::typed(JSON, String::from(Box::<str>::from(stored.record)))
}
