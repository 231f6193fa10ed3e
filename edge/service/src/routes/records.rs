//! The OpenSite API.

use http::Response;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::{Value, json};
use sitely_site::{parse_url, quoted};
use url::{Position, Url};

use super::Input;
use crate::answer::{self, Answer, ApiError, typed};
use crate::call::Call;
use crate::opensite::{Index, Kept, Served, Want};

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 200;

/// What follows `/api/v1/sites/` or `/c/sites/`.
pub(crate) enum Address {
    Site(String),
    /// The URLs that it may stand for, in order.
    Page(Vec<Url>),
}

impl Address {
    /// `<host>` is a site. `<host>/<path>` is a page, https before http; `http:<host>/<path>` is the http one.
    pub(crate) fn of(input: &Input<'_>) -> Result<Self, ApiError> {
        let address = input.path.split_once("/sites/").map_or("", |(_, address)| address);
        let (schemes, address) = match address.split_once(':') {
            Some((scheme @ ("http" | "https"), rest)) => {
                (vec![scheme], rest.trim_start_matches('/'))
            }
            _ => (vec!["https", "http"], address),
        };
        let Some((host, path)) = address.split_once('/') else {
            // A whole URL, escaped as one segment.
            return match percent_decode_str(address).decode_utf8_lossy() {
                url if url.contains('/') => Ok(Self::Page(vec![url_in(Some(url.into()))?])),
                host => host_named(&host).map(Self::Site),
            };
        };
        let url = |scheme| url_in(Some(format!("{scheme}://{host}/{path}?{}", input.query)));
        schemes.into_iter().map(url).collect::<Result<_, _>>().map(Self::Page)
    }
}

/// A URL as it stands in an [`Address`].
pub(crate) fn address_of(url: &Url) -> &str {
    &url[Position::BeforeHost..]
}

pub(crate) fn url_in(text: Option<String>) -> Result<Url, ApiError> {
    let text = text.filter(|text| !text.trim().is_empty());
    let text =
        text.ok_or(ApiError::bad_request("invalid_url", "the `url` parameter is missing"))?;
    parse_url(&text).map_err(|error| ApiError::bad_request("invalid_url", error))
}

/// A host and its port, as the index spells them.
pub(crate) fn host_named(text: &str) -> Result<String, ApiError> {
    let url = parse_url(text).or_else(|_| parse_url(&format!("https://{text}")));
    Ok(url.map_err(|error| ApiError::bad_request("invalid_url", error))?.authority().to_owned())
}

pub(crate) fn no_record(urls: &[Url]) -> ApiError {
    let address = urls.first().map(address_of).unwrap_or_default();
    ApiError::not_found("no_record", format_args!("there is no record of {} yet", quoted(address)))
}

pub(super) async fn by_url(call: &Call<'_>, input: Input<'_>) -> Answer {
    let [url] = input.options(["url"])?;
    let Served { kept, stale } = Index::of(call).serve(&url_in(url)?, Want::Fresh).await?;
    let Some(failure) = stale else { return Ok(respond(kept)) };
    let mut record: Value = serde_json::from_str(kept.record.get()).unwrap_or_default();
    if let Some(Value::Object(details)) = record.get_mut("sitely") {
        details.insert("stale".to_owned(), json!(ApiError::from(failure)));
    }
    answer::ok(&record)
}

pub(super) async fn read_now(call: &Call<'_>, mut input: Input<'_>) -> Answer {
    #[derive(Deserialize)]
    struct Body {
        url: String,
    }
    let url = url_in(Some(input.json::<Body>(call).await?.url))?;
    Ok(respond(Index::of(call).serve(&url, Want::Now).await?.kept))
}

pub(super) async fn by_address(call: &Call<'_>, input: Input<'_>) -> Answer {
    let index = Index::of(call);
    let urls = match Address::of(&input)? {
        Address::Site(host) => return listing(&index, &host, &input).await,
        Address::Page(urls) => urls,
    };
    let kept = match index.find_hot(&urls).await {
        None => index.find(&urls).await?,
        hot => hot,
    };
    kept.map(respond).ok_or_else(|| no_record(&urls))
}

pub(super) async fn cards(call: &Call<'_>, input: Input<'_>) -> Answer {
    let [url] = input.options(["url"])?;
    let Served { kept, stale } = Index::of(call).serve(&url_in(url)?, Want::FreshTags).await?;
    let record = kept.parse()?;
    let mut cards = json!(record.preview());
    cards["url"] = json!(record.url);
    cards["fetchedAt"] = json!(kept.checked_at);
    if let Some(failure) = stale {
        cards["stale"] = json!(ApiError::from(failure));
    }
    answer::ok(&cards)
}

async fn listing(index: &Index<'_>, host: &str, input: &Input<'_>) -> Answer {
    let [cursor, limit] = input.options(["cursor", "limit"])?;
    let limit = limit.map_or(Some(DEFAULT_LIMIT), |limit| limit.trim().parse().ok());
    let limit = limit.filter(|limit| (1..=MAX_LIMIT).contains(limit)).ok_or_else(|| {
        ApiError::bad_request(
            "invalid_option",
            format_args!("`limit` is a whole number from 1 to {MAX_LIMIT}"),
        )
    })?;
    let listing = index.list(Some(host), cursor.as_deref(), limit).await?;
    let page = json!({"host": host, "records": listing.records, "hasMore": listing.cursor.is_some(), "cursor": listing.cursor});
    answer::ok(&page)
}

fn respond(kept: Kept) -> Response<String> {
    typed("application/json", String::from(Box::<str>::from(kept.record)))
}
