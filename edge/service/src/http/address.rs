//! How a path names a site or a page of the index.

use percent_encoding::percent_decode_str;
use sitely_site::quoted;
use url::{Position, Url};

use super::request::Request;
use crate::base::{ApiError, input};

/// What follows `/api/v1/sites/` or `/c/sites/`.
pub(super) enum Address {
    Site(String),
    /// The URLs that it may stand for, in order.
    Page(Vec<Url>),
}

impl Address {
    /// `<host>` is a site. `<host>/<path>` is a page, https before http; `http:<host>/<path>` is the http one.
    pub(super) fn of(request: &Request<'_>) -> Result<Self, ApiError> {
        let address = request.path.split_once("/sites/").map_or("", |(_, address)| address);
        let (schemes, address) = match address.split_once(':') {
            Some((scheme @ ("http" | "https"), rest)) => {
                (vec![scheme], rest.trim_start_matches('/'))
            }
            _ => (vec!["https", "http"], address),
        };
        let Some((host, path)) = address.split_once('/') else {
            // A whole URL, escaped as one segment.
            return match percent_decode_str(address).decode_utf8_lossy() {
                url if url.contains('/') => Ok(Self::Page(vec![input::url(&url)?])),
                host => input::host(&host).map(Self::Site),
            };
        };
        let url = |scheme| input::url(&format!("{scheme}://{host}/{path}?{}", request.query));
        schemes.into_iter().map(url).collect::<Result<_, _>>().map(Self::Page)
    }
}

/// A URL as it stands in an [`Address`].
pub(super) fn address_of(url: &Url) -> &str {
    &url[Position::BeforeHost..]
}

pub(super) fn no_record(urls: &[Url]) -> ApiError {
    let address = urls.first().map(address_of).unwrap_or_default();
    ApiError::not_found("no_record", format_args!("there is no record of {} yet", quoted(address)))
}
