//! One live extraction: fetch, check, read.

use http::{HeaderMap, HeaderValue, header};
use serde_json::value::to_raw_value;
use sha2::{Digest, Sha256};
use sitely_fetch::{Failure, FailureKind, FetchRequest, Fetched};
use sitely_site::{CHECKED_BYTES, PageData, ReadError, Rejection, Response, ResponseFault, Target};

use super::cache::CachedPage;
use crate::call::Call;

pub(super) async fn extract(call: &Call<'_>, target: &Target<'_>) -> Result<CachedPage, Failure> {
    let mut headers = HeaderMap::new();
    headers.insert(header::ACCEPT, HeaderValue::from_static(target.page.accept()));
    headers.extend(
        target.locale.and_then(|locale| {
            Some((header::ACCEPT_LANGUAGE, locale.parse::<HeaderValue>().ok()?))
        }),
    );
    let request =
        FetchRequest { url: &target.url, headers, within: &|url| target.site.covers(url) };
    let data =
        call.fetcher().fetch(&request, async |fetched| read(call, target, fetched).await).await?;
    to_cached(&data, call.settings.max_result_bytes)
}

/// Feeds the body to the page as it arrives, and stops as soon as the outcome is known. The
/// response's own checks come first, so nothing is decided before they have seen their share of it.
async fn read(
    call: &Call<'_>,
    target: &Target<'_>,
    mut fetched: Fetched,
) -> Result<PageData, Failure> {
    let response = Response {
        url: fetched.url.clone(),
        status: fetched.status,
        headers: fetched.headers.clone(),
    };
    let mut reading = target.read(&response, call.settings.read);
    let mut outcome = fetched.check_status().err().map(Err);
    let mut start = Vec::new();
    let mut feed = |chunk: &[u8], outcome: &mut Option<Result<PageData, Failure>>| {
        if outcome.is_none() {
            *outcome =
                reading.write(chunk).break_value().map(|outcome| outcome.map_err(read_failure));
        }
    };

    let mut ended = false;
    while !ended && start.len() < CHECKED_BYTES {
        match fetched.body.next().await {
            Ok(Some(chunk)) => {
                start.extend(chunk.iter().take(CHECKED_BYTES - start.len()));
                feed(&chunk, &mut outcome);
            }
            Err(failure) if outcome.is_none() => return Err(failure),
            Ok(None) | Err(_) => ended = true,
        }
    }
    target.site.check_response(&response, &start).map_err(rejection_failure)?;
    while !ended && outcome.is_none() {
        match fetched.body.next().await? {
            Some(chunk) => feed(&chunk, &mut outcome),
            None => ended = true,
        }
    }
    outcome.unwrap_or_else(|| reading.finish().map_err(read_failure))
}

fn to_cached(page: &PageData, max_bytes: usize) -> Result<CachedPage, Failure> {
    let unwritable = |error| {
        Failure::new(FailureKind::ValidationFailed, format_args!("the result is not JSON: {error}"))
    };
    let resources = page.data.iter().map(|(name, value)| Ok((name.clone(), to_raw_value(value)?)));
    let resources: Vec<_> = resources.collect::<Result<_, _>>().map_err(unwritable)?;
    let bytes: usize = resources.iter().map(|(_, json)| json.get().len()).sum();
    if bytes > max_bytes {
        let message = format_args!(
            "the result has {bytes} bytes, more than the limit of {max_bytes} (EXTRACT_MAX_RESULT_BYTES)"
        );
        return Err(Failure::new(FailureKind::LimitExceeded, message));
    }
    let digest = resources
        .iter()
        .fold(Sha256::new(), |digest, (_, json)| digest.chain_update(json.get()))
        .finalize();
    Ok(CachedPage {
        resources,
        fields: to_raw_value(&page.fields).map_err(unwritable)?,
        digest: hex::encode(&digest[..16]),
    })
}

fn rejection_failure(rejection: Rejection) -> Failure {
    let kind = match rejection.fault {
        ResponseFault::RateLimited => FailureKind::RateLimited,
        ResponseFault::Blocked => FailureKind::Blocked,
        ResponseFault::Captcha => FailureKind::Captcha,
        ResponseFault::Transient => FailureKind::Transient,
        ResponseFault::NotFound => FailureKind::NotFound,
        ResponseFault::Permanent => FailureKind::Permanent,
        ResponseFault::BadResponse => FailureKind::BadResponse,
    };
    Failure::new(kind, rejection.reason).retry_after(rejection.retry_after)
}

fn read_failure(error: ReadError) -> Failure {
    let kind = match error {
        ReadError::ContentType { .. } => FailureKind::UnsupportedContentType,
        ReadError::EmptyBody => FailureKind::EmptyBody,
        ReadError::CutOff { .. } => FailureKind::IncompletePage,
        ReadError::UnexpectedPage { .. } => FailureKind::UnexpectedPage,
        ReadError::MissingData { .. } => FailureKind::MissingData,
        ReadError::MalformedData { .. } => FailureKind::MalformedData,
        ReadError::Validation { .. } => FailureKind::ValidationFailed,
        ReadError::TooManyItems { .. } | ReadError::Limit(_) => FailureKind::LimitExceeded,
        _ => FailureKind::BadResponse,
    };
    Failure::new(kind, error)
}
