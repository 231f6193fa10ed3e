//! One live extraction: fetch, check, read, and make the follow-up requests.

use std::ops::ControlFlow;

use http::{HeaderValue, StatusCode, header};
use sitely_fetch::{Failure, FailureKind, FetchRequest, Fetched, Terms, Validators};
use sitely_site::{
    Document, Ended, FollowUp, PageData, Progress, ReadError, Rejection, Response, ResponseFault,
    Site, Target,
};
use url::Url;

use crate::context::{Context, pace_of};
use crate::readings::feed::feed as feed_body;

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
    pub(super) url: Url,
    pub(super) validators: Option<Validators>,
}

pub(crate) async fn extract(
    cx: &Context<'_>,
    target: &Target<'_>,
    known: Option<&Validators>,
    terms: Terms<'_>,
) -> Result<Live, Failed> {
    if cx.is_uploaded(target.site) {
        cx.may_read_any_url().map_err(|refusal| refusal.into_failure(FailureKind::UrlRefused))?;
    }
    let read = async |fetched: Fetched| {
        let (url, validators) = (fetched.url.clone(), fetched.validators());
        let unchanged = fetched.status == StatusCode::NOT_MODIFIED && known.is_some();
        Ok((
            if unchanged { Ok(Read::Unchanged) } else { read_page(cx, target, fetched).await? },
            url,
            validators,
        ))
    };
    let mut request = page_request(target, &target.url, target.page.accept());
    request.validators = known;
    let request = request.wait_until_deadline(terms.is_bulk);
    let (read, url, validators) = fetch(cx, target.site, terms, request, read).await?;
    let data = match read? {
        Read::Unchanged => None,
        Read::Settled(data) => Some(*data),
        Read::Ended(mut ended) => {
            let mut was_cut_off = false;
            loop {
                match ended.progress() {
                    Ok(Progress::Data(data)) => break Some(data),
                    Ok(Progress::Fetch(follow_up)) => {
                        let document = follow(cx, target, terms, &follow_up).await;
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

/// It waits for a busy host until the deadline, since giving up on a follow-up would waste the page's fetch.
pub(crate) fn page_request<'r>(
    target: &Target<'_>,
    url: &'r Url,
    accept: &'static str,
) -> FetchRequest<'r> {
    let mut request = FetchRequest::new(url, accept).wait_until_deadline(true);
    request.pace = pace_of(target.site.rate_limit);
    let language = target.locale.and_then(|locale| locale.parse::<HeaderValue>().ok());
    request.headers.extend(language.map(|language| (header::ACCEPT_LANGUAGE, language)));
    request
}

/// Keeps to the site's origins. A tenant's package has a lane of its own, so it can slow or block only that tenant.
async fn fetch<T>(
    cx: &Context<'_>,
    site: &Site,
    terms: Terms<'_>,
    request: FetchRequest<'_>,
    read: impl AsyncFn(Fetched) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let owner = cx.owner_of(site);
    let lane = |url: &Url| cx.lane(&owner.id, url, pace_of(site.rate_limit));
    let terms = if owner.is_root() { terms } else { terms.in_lane(&lane) };
    cx.fetcher()
        .fetch(terms, &FetchRequest { within: &|url| site.covers(url), ..request }, read)
        .await
}

async fn read_page<'t>(
    cx: &Context<'_>,
    target: &'t Target<'_>,
    fetched: Fetched,
) -> Result<Result<Read<'t>, ReadError>, Failure> {
    let mut reading = target.read(&response_of(&fetched), cx.read_options(target.site));
    Ok(match feed(target.site, fetched, |chunk| reading.write(chunk)).await? {
        Some(outcome) => outcome.map(|data| Read::Settled(Box::new(data))),
        None => reading.end().map(|ended| Read::Ended(Box::new(ended))),
    })
}

async fn follow(
    cx: &Context<'_>,
    target: &Target<'_>,
    mut terms: Terms<'_>,
    follow_up: &FollowUp<'_>,
) -> Result<Document, Failure> {
    let read = async |fetched: Fetched| {
        let mut reader = follow_up.read(&response_of(&fetched), cx.read_options(target.site));
        let write = |chunk: &[u8]| {
            reader.write(chunk).map_or_else(ControlFlow::Break, ControlFlow::Continue)
        };
        feed(target.site, fetched, write)
            .await?
            .map_or_else(|| reader.finish(), Err)
            .map_err(read_failure)
    };
    (terms.continues, terms.was_good) = (true, false);
    fetch(cx, target.site, terms, page_request(target, &follow_up.url, follow_up.accept()), read)
        .await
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
    feed_body(fetched, check, write).await
}

fn response_of(fetched: &Fetched) -> Response {
    Response { url: fetched.url.clone(), status: fetched.status, headers: fetched.headers.clone() }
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
