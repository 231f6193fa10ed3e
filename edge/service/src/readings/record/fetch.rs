//! A record's fetches. A side fetch gets one attempt and little time, since the record can do without it.

use std::cell::Cell;
use std::time::Duration;

use http::header;
use sitely_fetch::{Failure, FailureKind, FetchPurpose, FetchRequest, Fetched, Lane};
use sitely_kv_adapters::after;
use sitely_opensite::Picture;
use url::Url;

use crate::context::Context;

const SIDE_FETCH_TIME: Duration = Duration::from_secs(4);
pub(super) const MAX_JSON_BYTES: usize = 256_000;
/// A JPEG states its size after its metadata, which can hold a thumbnail.
const MAX_PICTURE_BYTES: usize = 256 * 1024;

/// Where a side fetch may be redirected to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    Anywhere,
    /// What one site declares must not come from another.
    OwnHost,
}

/// Fetches pages, and what they point to, without a package.
pub(crate) struct LiveReader<'r> {
    pub(crate) cx: &'r Context<'r>,
    /// Becomes true once another request waits for the record.
    pub(crate) is_awaited: Option<&'r Cell<bool>>,
    /// Whether its caller is reading again, and so may just have changed the site's own files.
    pub(crate) again: bool,
}

impl<'r> LiveReader<'r> {
    pub(crate) fn new(cx: &'r Context<'r>) -> Self {
        Self { cx, is_awaited: None, again: false }
    }

    /// Anyone may ask for a record, so these reads have lanes of their own.
    fn lane(&self, url: &Url) -> Lane {
        let [keyless, tenants] = self.cx.record_lanes();
        let name = if self.cx.requester().party.is_keyless() { keyless } else { tenants };
        self.cx.lane(&name, url, None)
    }

    pub(crate) async fn fetch<T>(
        &self,
        purpose: FetchPurpose,
        request: &FetchRequest<'_>,
        read: impl AsyncFn(Fetched) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let (mut fetcher, lane) = (self.cx.fetcher(), |url: &Url| self.lane(url));
        let mut terms = self.cx.terms().with_purpose(purpose).in_lane(&lane);
        terms.once |= purpose != FetchPurpose::Page;
        (terms.is_awaited, terms.doubts_robots) = (self.is_awaited, self.again);
        if purpose != FetchPurpose::Page {
            fetcher.deadline = after(self.cx.now(), SIDE_FETCH_TIME).min(fetcher.deadline);
        }
        Box::pin(fetcher.fetch(terms, request, read)).await
    }

    /// The sitemaps that the origin's robots.txt names.
    pub(crate) async fn sitemaps(&self, origin: &Url) -> Result<Vec<Url>, Failure> {
        let (lane, request) = (|url: &Url| self.lane(url), FetchRequest::new(origin, "*/*"));
        self.cx.fetcher().sitemaps(self.cx.terms().in_lane(&lane), &request).await
    }

    /// The first `limit` bytes at `url`.
    pub(crate) async fn bytes(
        &self,
        purpose: FetchPurpose,
        url: &Url,
        reach: Reach,
        limit: usize,
    ) -> Result<Vec<u8>, Failure> {
        let within = |next: &Url| reach == Reach::Anywhere || next.authority() == url.authority();
        let request = FetchRequest {
            within: &within,
            ..FetchRequest::new(url, "application/json, application/xml, */*;q=0.8")
        };
        let read = async |mut fetched: Fetched| {
            fetched.check_status()?;
            fetched.body.first(limit.min(self.cx.settings.fetch.max_bytes)).await
        };
        self.fetch(purpose, &request, read).await.map_err(|failure| match failure.kind {
            FailureKind::OutsideOrigins => {
                Failure::new(failure.kind, "it redirects to another host")
            }
            _ => failure,
        })
    }

    pub(super) async fn json(
        &self,
        url: &Url,
        reach: Reach,
        take: impl FnOnce(&[u8]) -> serde_json::Result<()>,
    ) -> Result<(), String> {
        let json = self
            .bytes(FetchPurpose::Secondary, url, reach, MAX_JSON_BYTES + 1)
            .await
            .map_err(|failure| failure.message)?;
        if json.len() > MAX_JSON_BYTES {
            return Err(format!("it is larger than the limit of {MAX_JSON_BYTES} bytes"));
        }
        take(without_mark(&json)).map_err(|error| error.to_string())
    }

    /// A failure is one that says nothing of the picture, such as having to wait for its host.
    pub(super) async fn picture(&self, url: &Url) -> Result<Picture, Failure> {
        if let Some(known) = self.cx.pictures.borrow().get(url) {
            return Ok(known.clone());
        }
        let request = FetchRequest::new(url, "image/png,image/jpeg,image/*;q=0.8");
        let picture = match self
            .fetch(FetchPurpose::Secondary, &request, async |fetched| measure(url, fetched).await)
            .await
        {
            Err(failure) if would_fail_an_app(&failure) => {
                Picture::unreachable(url.clone(), failure.message)
            }
            other => other?,
        };
        self.cx.pictures.borrow_mut().insert(url.clone(), picture.clone());
        Ok(picture)
    }
}

/// The others are this service's own refusals, and waits.
fn would_fail_an_app(failure: &Failure) -> bool {
    use FailureKind::{
        ForbiddenByRobots, GateUnavailable, Overloaded, RateLimited, ResponseTooLarge,
    };
    !matches!(
        failure.kind,
        ForbiddenByRobots | GateUnavailable | Overloaded | RateLimited | ResponseTooLarge
    )
}

/// JSON forbids a byte order mark, and editors write one.
pub(super) fn without_mark(json: &[u8]) -> &[u8] {
    json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json)
}

async fn measure(url: &Url, mut fetched: Fetched) -> Result<Picture, Failure> {
    fetched.check_status()?;
    let length = fetched
        .headers
        .get(header::CONTENT_LENGTH)
        .and_then(|length| length.to_str().ok()?.parse().ok());
    let mut start = Vec::new();
    while let Some(chunk) = fetched.body.next().await? {
        start.extend_from_slice(&chunk);
        let picture = Picture::measure(url.clone(), &start, length);
        if picture.size.is_some() && length.is_some() || start.len() >= MAX_PICTURE_BYTES {
            return Ok(picture);
        }
    }
    Ok(Picture::measure(url.clone(), &start, Some(start.len() as u64)))
}
