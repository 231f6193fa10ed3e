//! What to fetch, and on what terms.

use http::{HeaderMap, HeaderValue, header};
use serde::{Deserialize, Serialize};
use url::Url;

/// What to fetch.
pub struct FetchRequest<'r> {
    /// Where to start.
    pub url: &'r Url,
    /// Headers for every hop.
    pub headers: HeaderMap,
    /// Whether the URL, or one that it redirects to, may be fetched.
    pub within: &'r dyn Fn(&Url) -> bool,
    /// The package's own pace, if it states one.
    pub pace: Option<Pace>,
    /// Whether to wait for the host until the deadline, instead of five seconds.
    pub patient: bool,
    /// Makes the request conditional, so that an unchanged page answers 304.
    pub validators: Option<&'r Validators>,
}

/// How fast a package lets its site be fetched.
#[derive(Debug, Clone, Copy)]
pub struct Pace {
    /// The sustained rate.
    pub requests_per_second: f64,
    /// Requests under way at once.
    pub max_concurrent: usize,
}

/// What identifies the version of a page that was last read.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Validators {
    /// The URL that answered, after redirects. They mean nothing to any other.
    pub(crate) url: String,
    pub(crate) etag: Option<String>,
    pub(crate) last_modified: Option<String>,
}

impl Validators {
    pub(crate) fn add_to(&self, headers: &mut HeaderMap, url: &Url) {
        for (name, value) in
            [(header::IF_NONE_MATCH, &self.etag), (header::IF_MODIFIED_SINCE, &self.last_modified)]
        {
            let value = value.as_ref().filter(|_| self.url == url.as_str());
            headers
                .extend(value.and_then(|value| Some((name, HeaderValue::try_from(value).ok()?))));
        }
    }
}
