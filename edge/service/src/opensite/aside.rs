//! Side fetches. Each gets one attempt and little time, since the record can do without it.

use std::time::Duration;

use http::header;
use sitely_fetch::{Failure, FailureKind, FetchRequest, Fetched, Fetcher};
use sitely_kv_adapters::after;
use sitely_opensite::{Descriptor, Picture};
use url::Url;

use super::request;
use crate::call::Call;

const TIME: Duration = Duration::from_secs(4);
const MAX_JSON_BYTES: usize = 256_000;
/// A JPEG states its size after its metadata, which can hold a thumbnail.
const MAX_PICTURE_BYTES: usize = 256 * 1024;

fn fetcher<'c>(call: &'c Call<'_>) -> Fetcher<'c> {
    Fetcher { deadline: after(call.now(), TIME).min(call.deadline), ..call.fetcher() }
}

/// Where a side fetch may be redirected to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Anywhere,
    /// What one site declares must not come from another.
    OwnHost,
}

/// Most sites have none, and answer with a 404 or a page.
pub(super) async fn descriptor(call: &Call<'_>, page: &Url) -> Option<Descriptor> {
    let url = page.join(Descriptor::PATH).ok()?;
    json(call, &url, Reach::OwnHost, |json| serde_json::from_slice(json)).await.ok()
}

pub(super) async fn json<T>(
    call: &Call<'_>,
    url: &Url,
    reach: Reach,
    parse: impl FnOnce(&[u8]) -> serde_json::Result<T>,
) -> Result<T, String> {
    let within = |next: &Url| reach == Reach::Anywhere || next.authority() == url.authority();
    let request = FetchRequest { within: &within, ..request(url, "application/json") };
    let read = async |mut fetched: Fetched| {
        // A firewall that refuses these paths says nothing of the host's health.
        if let Err(failure) = fetched.check_status() {
            return if failure.kind == FailureKind::Blocked {
                Ok(Err(failure))
            } else {
                Err(failure)
            };
        }
        let mut json = Vec::new();
        while let Some(chunk) = fetched.body.next().await? {
            json.extend_from_slice(&chunk);
            if json.len() > MAX_JSON_BYTES {
                let message = format_args!("it is larger than the limit of {MAX_JSON_BYTES} bytes");
                return Err(Failure::new(FailureKind::ResponseTooLarge, message));
            }
        }
        Ok(Ok(json))
    };
    let json =
        fetcher(call).fetch_once(&request, read).await.flatten().map_err(
            |failure| match failure.kind {
                FailureKind::OutsideOrigins => "it redirects to another host".to_owned(),
                _ => failure.message,
            },
        )?;
    parse(&json).map_err(|error| error.to_string())
}

/// A failure is one that says nothing of the picture, such as having to wait for its host.
pub(super) async fn picture(call: &Call<'_>, url: &Url) -> Result<Picture, Failure> {
    let read = async |mut fetched: Fetched| {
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
    };
    match fetcher(call).fetch_once(&request(url, "image/png,image/jpeg,image/*;q=0.8"), read).await
    {
        Err(Failure {
            kind:
                FailureKind::NotFound
                | FailureKind::Blocked
                | FailureKind::BadResponse
                | FailureKind::TooManyRedirects,
            message,
            ..
        }) => Ok(Picture::unreachable(url.clone(), message)),
        other => other,
    }
}
