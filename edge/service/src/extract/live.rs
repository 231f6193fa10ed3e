//! One live extraction: fetch, check, read, and make the follow-up requests.

use std::ops::ControlFlow;

use http::{HeaderMap, HeaderValue, StatusCode, header};
use serde_json::value::to_raw_value;
use sha2::{Digest, Sha256};
use sitely_fetch::{Failure, FailureKind, FetchRequest, Fetched, Terms, Validators};
use sitely_site::{
    Document, Ended, FollowUp, PageData, Progress, ReadError, Rejection, Response, ResponseFault,
    Site, Target,
};
use url::Url;

use super::Job;
use super::cache::CachedPage;
use crate::call::Call;
use crate::drift;
use crate::opensite::may_read_any_url;
use crate::packages::pace_of;

enum Read<'t> {
    Unchanged,
    Settled(Box<PageData>),
    /// Decided once the host's slot is free again, since a follow-up would need one of its own.
    Ended(Box<Ended<'t>>),
}

/// Why there is no data.
pub(crate) struct Failed {
    pub(crate) failure: Failure,
    /// The package's own error, if the site did answer with a page.
    pub(crate) misread: Option<ReadError>,
}

impl From<Failure> for Failed {
    fn from(failure: Failure) -> Self {
        Self { failure, misread: None }
    }
}

impl From<ReadError> for Failed {
    fn from(error: ReadError) -> Self {
        Self { failure: read_failure(error.clone()), misread: Some(error) }
    }
}

/// A page's data, unless it is unchanged since `known`.
pub(crate) struct Live {
    pub(crate) data: Option<PageData>,
    url: Url,
    validators: Option<Validators>,
}

/// `kept` is what the cache has, which a 304 renews.
pub(super) async fn renew(
    job: &Job<'_>,
    target: &Target<'_>,
    kept: Option<&CachedPage>,
) -> Result<CachedPage, Failure> {
    let call = job.call;
    call.count(|usage| usage.live_fetches += 1);
    // That a page is unchanged says nothing of its follow-ups.
    let kept = kept.filter(|_| !target.page.has_follow_ups());
    let live =
        extract(call, target, kept.and_then(|kept| kept.validators.as_ref()), job.patient).await;
    call.journal
        .timed(
            "drift",
            Box::pin(drift::observe(call, target, live.as_ref().map(|live| live.data.as_ref()))),
        )
        .await;
    let Live { data, url, validators } = live.map_err(|failed| failed.failure)?;
    let Some(data) = data else {
        return kept.cloned().ok_or_else(|| {
            Failure::new(FailureKind::BadResponse, "the site answered 304 unasked")
        });
    };
    let redirected_to = (url != target.url).then(|| url.into());
    Ok(CachedPage { validators, redirected_to, ..to_cached(data, call.settings.max_result_bytes)? })
}

pub(crate) async fn extract(
    call: &Call<'_>,
    target: &Target<'_>,
    known: Option<&Validators>,
    patient: bool,
) -> Result<Live, Failed> {
    if call.is_uploaded(target.site) {
        may_read_any_url(call)
            .map_err(|refusal| Failure::new(FailureKind::UrlRefused, refusal.message))?;
    }
    let read = async |fetched: Fetched| {
        let (url, validators) = (fetched.url.clone(), fetched.validators());
        let unchanged = fetched.status == StatusCode::NOT_MODIFIED && known.is_some();
        Ok((
            if unchanged { Ok(Read::Unchanged) } else { read_page(call, target, fetched).await? },
            url,
            validators,
        ))
    };
    let request = FetchRequest {
        validators: known,
        patient,
        ..request(target, &target.url, target.page.accept())
    };
    let (read, url, validators) = fetch(call, target.site, request, read).await?;
    let data = match read? {
        Read::Unchanged => None,
        Read::Settled(data) => Some(*data),
        Read::Ended(mut ended) => {
            let mut was_cut_off = false;
            loop {
                match ended.progress() {
                    Ok(Progress::Data(data)) => break Some(data),
                    Ok(Progress::Fetch(follow_up)) => {
                        let document = follow(call, target, &follow_up).await;
                        was_cut_off |= document.is_err();
                        ended.supply(follow_up, document.map_err(|failure| failure.message));
                    }
                    // What a failed follow-up leaves missing is not the package's fault.
                    Err(error) if was_cut_off => return Err(read_failure(error).into()),
                    Err(error) => return Err(error.into()),
                }
            }
        }
    };
    Ok(Live { data, url, validators })
}

pub(crate) fn request_headers(target: &Target<'_>, accept: &'static str) -> HeaderMap {
    let mut headers = HeaderMap::from_iter([(header::ACCEPT, HeaderValue::from_static(accept))]);
    headers.extend(
        target.locale.and_then(|locale| {
            Some((header::ACCEPT_LANGUAGE, locale.parse::<HeaderValue>().ok()?))
        }),
    );
    headers
}

/// Once the page has been fetched, giving up on a follow-up would waste that. So a request is patient unless told otherwise.
fn request<'r>(target: &Target<'_>, url: &'r Url, accept: &'static str) -> FetchRequest<'r> {
    let (headers, pace) = (request_headers(target, accept), pace_of(target.site.rate_limit));
    FetchRequest { url, headers, within: &|_| false, pace, patient: true, validators: None }
}

/// Keeps to the site's origins. A tenant's package has a lane of its own, so it can slow or block only that tenant.
async fn fetch<T>(
    call: &Call<'_>,
    site: &Site,
    request: FetchRequest<'_>,
    read: impl AsyncFn(Fetched) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let (owner, mut terms) = (call.owner_of(site), Terms::default());
    let lane = |url: &Url| call.lane(&owner.id, url, pace_of(site.rate_limit));
    if !owner.is_root() {
        terms.lane = Some(&lane);
    }
    call.fetcher()
        .fetch(terms, &FetchRequest { within: &|url| site.covers(url), ..request }, read)
        .await
}

async fn read_page<'t>(
    call: &Call<'_>,
    target: &'t Target<'_>,
    fetched: Fetched,
) -> Result<Result<Read<'t>, ReadError>, Failure> {
    let mut reading = target.read(&response_of(&fetched), call.read_options(target.site));
    Ok(match feed(target.site, fetched, |chunk| reading.write(chunk)).await? {
        Some(outcome) => outcome.map(|data| Read::Settled(Box::new(data))),
        None => reading.end().map(|ended| Read::Ended(Box::new(ended))),
    })
}

async fn follow(
    call: &Call<'_>,
    target: &Target<'_>,
    follow_up: &FollowUp<'_>,
) -> Result<Document, Failure> {
    let read = async |fetched: Fetched| {
        let mut reader = follow_up.read(&response_of(&fetched), call.read_options(target.site));
        let write = |chunk: &[u8]| {
            reader.write(chunk).map_or_else(ControlFlow::Break, ControlFlow::Continue)
        };
        feed(target.site, fetched, write)
            .await?
            .map_or_else(|| reader.finish(), Err)
            .map_err(read_failure)
    };
    fetch(call, target.site, request(target, &follow_up.url, follow_up.accept()), read).await
}

async fn feed<B>(
    site: &Site,
    fetched: Fetched,
    write: impl FnMut(&[u8]) -> ControlFlow<B>,
) -> Result<Option<B>, Failure> {
    let check = |fetched: &Fetched, start: &[u8]| {
        let checked = site.check_response(&response_of(fetched), start);
        checked.map_err(|rejection| rejection_failure(rejection, fetched))
    };
    crate::feed::feed(fetched, check, write).await
}

fn response_of(fetched: &Fetched) -> Response {
    Response { url: fetched.url.clone(), status: fetched.status, headers: fetched.headers.clone() }
}

fn to_cached(page: PageData, max_bytes: usize) -> Result<CachedPage, Failure> {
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
        validators: None,
        redirected_to: None,
        next: page.next.map(String::from),
        total_pages: page.total_pages,
        total_items: page.total_items,
    })
}

fn rejection_failure(rejection: Rejection, fetched: &Fetched) -> Failure {
    let kind = match rejection.fault {
        ResponseFault::RateLimited => FailureKind::RateLimited,
        ResponseFault::Blocked => FailureKind::Blocked,
        ResponseFault::Captcha => FailureKind::Captcha,
        ResponseFault::Transient => FailureKind::Transient,
        ResponseFault::NotFound => FailureKind::NotFound,
        ResponseFault::Permanent => FailureKind::Permanent,
        ResponseFault::BadResponse => FailureKind::BadResponse,
    };
    Failure::new(kind, rejection.reason)
        .retry_after(rejection.retry_after.or_else(|| fetched.retry_after()))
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
        ReadError::TooManyItems { .. }
        | ReadError::TooManyFollowUps
        | ReadError::TooMuchWork(_)
        | ReadError::Limit(_) => FailureKind::LimitExceeded,
        _ => FailureKind::BadResponse,
    };
    Failure::new(kind, error)
}
