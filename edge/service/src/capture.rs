//! A response fetched whole, for the authors' tools.

use sitely_fetch::{Failure, FetchPurpose, FetchRequest, Fetched};
use sitely_site::{CHECKED_BYTES, Response, Target};
use url::Url;

use crate::context::Context;
use crate::readings::typed::page_request;

/// What to fetch whole.
#[derive(Clone, Copy)]
#[doc(hidden)]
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

pub(crate) async fn capture(
    cx: &Context<'_>,
    Capture { target, url, accept, obeys_robots }: Capture<'_>,
) -> Result<(Response, Vec<u8>), Failure> {
    let purpose = if obeys_robots { FetchPurpose::Page } else { FetchPurpose::Snapshot };
    let request = FetchRequest {
        within: &|url| target.site.covers(url),
        ..page_request(target, url, accept)
    };
    let read = async |mut fetched: Fetched| {
        let body = fetched.body.first(usize::MAX).await?;
        fetched.check_challenge(&body[..body.len().min(CHECKED_BYTES)])?;
        Ok((Response { url: fetched.url, status: fetched.status, headers: fetched.headers }, body))
    };
    cx.fetcher().fetch(cx.terms().with_purpose(purpose), &request, read).await
}
