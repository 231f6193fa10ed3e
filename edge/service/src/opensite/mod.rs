//! One live OpenSite reading: the page, and then what it points to.

mod aside;

use futures_util::future::join_all;
use http::{HeaderMap, HeaderValue, header};
use sitely_fetch::{Failure, FailureKind, FetchRequest, Fetched};
use sitely_opensite::{Descriptor, Reader, Reading, Record, Visit};
use sitely_site::CHECKED_BYTES;
use url::Url;

use self::aside::Reach;
use crate::call::Call;

/// A page that is blocked or gone has a record too. Any other failure says nothing of the page.
pub(crate) async fn read(call: &Call<'_>, url: &Url) -> Result<Record, Failure> {
    // This readies the database, which the gate and robots.txt use.
    call.snapshot()
        .await
        .map_err(|error| Failure::new(FailureKind::GateUnavailable, error.message))?;
    let mut visit = Visit::new(url.clone(), call.now());
    match read_through_refreshes(call, &mut visit).await {
        Ok((reading, descriptor)) => Ok(complete(call, reading, descriptor).await),
        Err(failure) => match failure.kind {
            FailureKind::NotFound => Ok(Record::gone(&visit, failure.message, None)),
            FailureKind::Blocked | FailureKind::Captcha | FailureKind::ForbiddenByRobots => {
                Ok(Record::blocked(&visit, failure.message))
            }
            _ => Err(failure),
        },
    }
}

async fn read_through_refreshes(
    call: &Call<'_>,
    visit: &mut Visit,
) -> Result<(Reading, Option<Descriptor>), Failure> {
    let limit = call.settings.fetch.max_redirects;
    while visit.redirects.len() <= limit {
        let asked = visit.final_url().clone();
        let mut descriptor = permission(call, &asked).await?;
        let read = async |fetched| read_page(visit.clone(), fetched).await;
        let mut reading =
            call.fetcher().fetch(&request(&asked, "text/html,*/*;q=0.8"), read).await?;
        visit.redirects = reading.record.sitely.redirects.clone();
        if visit.final_url().origin() != asked.origin() {
            descriptor = permission(call, visit.final_url()).await?;
        }
        match reading.refresh.take() {
            None if visit.redirects.len() <= limit => return Ok((reading, descriptor)),
            next => visit.redirects.extend(next),
        }
        visit.refreshed = true;
    }
    let message = format_args!(
        "the page redirects or refreshes more than the limit of {limit} times (FETCH_MAX_REDIRECTS)"
    );
    Err(Failure::new(FailureKind::TooManyRedirects, message))
}

/// The descriptor of `url`'s origin, if it has one, unless that forbids reading.
async fn permission(call: &Call<'_>, url: &Url) -> Result<Option<Descriptor>, Failure> {
    let descriptor = aside::descriptor(call, url).await;
    if descriptor.as_ref().is_some_and(|descriptor| !descriptor.allows_reading()) {
        let message = format_args!(
            "the OpenSite descriptor of {} says `index.allow: false`",
            url.authority()
        );
        return Err(Failure::new(FailureKind::Blocked, message));
    }
    Ok(descriptor)
}

fn request<'r>(url: &'r Url, accept: &'static str) -> FetchRequest<'r> {
    let headers = HeaderMap::from_iter([(header::ACCEPT, HeaderValue::from_static(accept))]);
    FetchRequest { url, headers, within: &|_| true, pace: None, patient: false, validators: None }
}

async fn read_page(mut visit: Visit, mut fetched: Fetched) -> Result<Reading, Failure> {
    visit.redirects.append(&mut fetched.redirects);
    visit.headers = fetched.headers.clone();
    let (mut reader, mut start) = (Reader::new(visit), Vec::new());
    let status = fetched.check_status();
    while reader.is_html() && (status.is_ok() || start.len() < CHECKED_BYTES) {
        let chunk = match fetched.body.next().await {
            Ok(Some(chunk)) => chunk,
            Err(failure) if status.is_ok() => return Err(failure),
            Ok(None) | Err(_) => break,
        };
        start.extend_from_slice(&chunk[..chunk.len().min(CHECKED_BYTES - start.len())]);
        if reader.write(&chunk).is_break() {
            break;
        }
    }
    fetched.check_challenge(&start)?;
    status.map(|()| reader.finish())
}

/// A side fetch that fails leaves a note, and never costs the record.
async fn complete(call: &Call<'_>, reading: Reading, descriptor: Option<Descriptor>) -> Record {
    let Reading { mut record, declared, oembed, .. } = reading;
    if let Some(url) = oembed {
        let filled =
            aside::json(call, &url, Reach::Anywhere, |json| record.fill_from_oembed(json)).await;
        record.sitely.problems.extend(filled.err().map(|why| format!("its oEmbed: {why}")));
    }
    descriptor.inspect(|descriptor| record.fill_from_descriptor(descriptor));
    if let Some(url) = declared {
        let taken =
            aside::json(call, &url, Reach::OwnHost, |json| record.prefer_declared(json)).await;
        record.sitely.problems.extend(taken.err().map(|why| format!("its declared record: {why}")));
    }
    for picture in join_all(record.picture_urls().iter().map(|url| aside::picture(call, url))).await
    {
        match picture {
            Ok(picture) => record.note_picture(picture),
            Err(failure) => record.sitely.problems.push(format!("its picture: {failure}")),
        }
    }
    record
}
