//! One live extraction: fetch, check, read, and make the follow-up requests.

use std::ops::ControlFlow;

use http::StatusCode;
use sitely_fetch::{Failure, FailureKind, Fetched, Terms, Validators};
use sitely_site::{
    Document, Ended, FollowUp, PageData, Progress, ReadError, Rejection, Response, ResponseFault,
    Site, Target,
};

use super::sending::{Sending, bad_request};
use crate::context::Context;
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
    pub(super) redirected_to: Option<String>,
    pub(super) validators: Option<Validators>,
}

pub(crate) async fn extract(
    cx: &Context<'_>,
    target: &Target<'_>,
    known: Option<&Validators>,
    terms: Terms<'_>,
) -> Result<Live, Failed> {
    if cx.is_uploaded(target.site) || target.site.platform {
        cx.may_read_any_url().map_err(|refusal| refusal.into_failure(FailureKind::UrlRefused))?;
    }
    cx.check_grants(target.site, target.page)?;
    let read = async |fetched: Fetched| {
        let (url, validators) =
            (fetched.redirects.last().map(ToString::to_string), fetched.validators());
        let unchanged = fetched.status == StatusCode::NOT_MODIFIED && known.is_some();
        Ok((
            if unchanged { Ok(Read::Unchanged) } else { read_page(cx, target, fetched).await? },
            url,
            validators,
        ))
    };
    let request = target.request().map_err(bad_request)?;
    let sending = Sending { target, request: &request, validators: known, terms };
    let (read, url, validators) = sending.send(cx, read).await?;
    let redirected_to = url.filter(|url| url != request.url.as_str());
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
    Ok(Live { data, redirected_to, validators })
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
    (terms.once, terms.tap) = (false, None);
    Sending { target, request: &follow_up.request, validators: None, terms }.send(cx, read).await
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
