//! A response fetched whole, for the authors' tools.

use sitely_fetch::{Errand, Failure, FetchRequest, Fetched, Terms};
use sitely_site::{CHECKED_BYTES, Response, Target};
use url::Url;

use crate::extract::request_headers;
use crate::packages::pace_of;
use crate::{Host, Service};

/// What to fetch whole.
#[derive(Clone, Copy)]
pub struct Capture<'c> {
    /// The page that it is for, whose site sets the pace and the origins.
    pub target: &'c Target<'c>,
    /// That page's URL, or a follow-up's.
    pub url: &'c Url,
    /// The `Accept` header.
    pub accept: &'static str,
    /// Whether robots.txt applies. It does not to a page that an author asks for by hand.
    pub obeys_robots: bool,
}

impl Service {
    /// Fetches a response and its whole body, through the guard and the gate. Any status is a result.
    ///
    /// # Errors
    /// There is no response, or it is a challenge.
    pub async fn capture(
        &self,
        host: &Host,
        capture: Capture<'_>,
    ) -> Result<(Response, Vec<u8>), Failure> {
        let (site, mut terms) = (capture.target.site, Terms::default());
        terms.errand = if capture.obeys_robots { Errand::Page } else { Errand::Snapshot };
        let request = FetchRequest {
            url: capture.url,
            headers: request_headers(capture.target, capture.accept),
            within: &|url| site.covers(url),
            pace: pace_of(site.rate_limit),
            patient: true,
            validators: None,
        };
        let read = async |mut fetched: Fetched| {
            let body = fetched.body.first(usize::MAX).await?;
            fetched.check_challenge(&body[..body.len().min(CHECKED_BYTES)])?;
            Ok((
                Response { url: fetched.url, status: fetched.status, headers: fetched.headers },
                body,
            ))
        };
        self.fetching(host, async |call| call.fetcher().fetch(terms, &request, read).await).await
    }
}
