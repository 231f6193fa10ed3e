//! What a package has a request carry. All of it is for the origin that the request starts at, and no other.

use http::{HeaderMap, Method, StatusCode, header};
use url::Url;

use crate::{Failure, FailureKind};

/// A request's method, headers and body, with its secrets filled in.
#[derive(Clone, Default)]
#[doc(hidden)]
pub struct Submission {
    pub method: Method,
    pub headers: HeaderMap,
    /// Query parameters that hold secrets. They join the URL only as it is sent.
    pub query: Vec<(String, String)>,
    pub body: Option<String>,
    /// Each is struck out of the response, should the site repeat it.
    pub secrets: Vec<String>,
}

impl Submission {
    /// Adds its headers and its query to a hop's own.
    pub(crate) fn add_to(&self, url: &mut Url, headers: &mut HeaderMap) {
        let jar = headers.remove(header::COOKIE);
        headers.extend(self.headers.clone());
        let cookies: Vec<_> = headers
            .get(header::COOKIE)
            .into_iter()
            .chain(&jar)
            .map(|line| line.as_bytes())
            .collect();
        let line = http::HeaderValue::from_bytes(&cookies.join(&b"; "[..]))
            .ok()
            .filter(|line| !line.is_empty());
        if let Some(line) = line {
            headers.insert(header::COOKIE, line);
        }
        if !self.query.is_empty() {
            // A redirect may have brought them back, struck out.
            let others: Vec<_> = url
                .query_pairs()
                .into_owned()
                .filter(|(name, _)| self.query.iter().all(|(own, _)| own != name))
                .collect();
            url.query_pairs_mut().clear().extend_pairs(others).extend_pairs(&self.query);
        }
    }

    /// What is left of it after a redirect, by the Fetch standard. `stays` is whether that keeps to its origin.
    pub(crate) fn redirected(&mut self, status: StatusCode, stays: bool) -> Result<(), Failure> {
        if !matches!(status.as_u16(), 307 | 308) {
            (self.method, self.body) = (Method::GET, None);
            self.headers.remove(header::CONTENT_TYPE);
        }
        if stays || self.method == Method::GET {
            return Ok(());
        }
        let message = format_args!(
            "the site redirects a {} to another origin, which its body is not for",
            self.method
        );
        Err(Failure::new(FailureKind::OutsideOrigins, message))
    }
}
