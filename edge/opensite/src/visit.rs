//! The circumstances of a response.

use http::{HeaderMap, header};
use jiff::Timestamp;
use url::Url;

/// The circumstances of a response.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Visit {
    /// The URL as it was asked for.
    pub url: Url,
    /// Each URL that it led to.
    pub redirects: Vec<Url>,
    /// Whether one of those was a `<meta>` refresh.
    pub refreshed: bool,
    /// The response's headers. Without a `Content-Type`, it is read as HTML.
    pub headers: HeaderMap,
    /// When it was fetched.
    pub fetched_at: Timestamp,
}

impl Visit {
    /// A response with no redirects before it and no headers.
    pub fn new(url: Url, fetched_at: Timestamp) -> Self {
        Self { url, redirects: Vec::new(), refreshed: false, headers: HeaderMap::new(), fetched_at }
    }

    /// The URL that answered.
    pub fn final_url(&self) -> &Url {
        self.redirects.last().unwrap_or(&self.url)
    }

    #[doc(hidden)]
    pub fn content_type(&self) -> Option<&str> {
        self.headers.get(header::CONTENT_TYPE)?.to_str().ok()
    }

    #[doc(hidden)]
    pub fn media_type(&self) -> String {
        let essence = self.content_type().and_then(|text| text.split([';', ',']).next());
        essence.unwrap_or_default().trim().to_ascii_lowercase()
    }
}
