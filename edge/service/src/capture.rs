//! A response fetched whole, for the authors' tools.

use sitely_fetch::{Failure, FetchPurpose, Fetched};
use sitely_site::{CHECKED_BYTES, Request, Response, Target};
use url::Url;

use crate::context::Context;
use crate::readings::typed::Sending;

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

/// The same, for any of a package's requests.
#[doc(hidden)]
pub struct RequestCapture<'c> {
    pub target: &'c Target<'c>,
    pub request: Request,
    pub obeys_robots: bool,
}

impl<'c> From<Capture<'c>> for RequestCapture<'c> {
    fn from(Capture { target, url, accept, obeys_robots }: Capture<'c>) -> Self {
        Self { target, request: Request::get(url.clone(), accept), obeys_robots }
    }
}

pub(crate) async fn capture(
    cx: &Context<'_>,
    RequestCapture { target, request, obeys_robots }: RequestCapture<'_>,
) -> Result<(Response, Vec<u8>), Failure> {
    let purpose = if obeys_robots { FetchPurpose::Page } else { FetchPurpose::Snapshot };
    let read = async |mut fetched: Fetched| {
        let body = fetched.body.first(usize::MAX).await?;
        fetched.check_challenge(&body[..body.len().min(CHECKED_BYTES)])?;
        Ok((Response { url: fetched.url, status: fetched.status, headers: fetched.headers }, body))
    };
    let terms = cx.terms().with_purpose(purpose);
    Sending { target, request: &request, validators: None, terms }.send(cx, read).await
}
