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
    /// The released name of [`wait_until_deadline`](Self::wait_until_deadline).
    #[doc(hidden)]
    pub patient: bool,
    /// Makes the request conditional, so that an unchanged page answers 304.
    pub validators: Option<&'r Validators>,
}

impl<'r> FetchRequest<'r> {
    /// An unconditional request for these media types, which may be redirected anywhere.
    pub fn new(url: &'r Url, accept: &'static str) -> Self {
        let headers = HeaderMap::from_iter([(header::ACCEPT, HeaderValue::from_static(accept))]);
        Self { url, headers, within: &|_| true, pace: None, patient: false, validators: None }
    }

    /// Sets whether to wait for a busy host until the deadline. Otherwise the wait is five seconds, or
    /// what the service is set to.
    #[must_use]
    pub fn wait_until_deadline(self, waits: bool) -> Self {
        Self { patient: waits, ..self }
    }

    pub(crate) fn waits_until_deadline(&self) -> bool {
        self.patient
    }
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
