//! One live reading: the page, and then what it points to.

use futures_util::future::join_all;
use http::StatusCode;
use sitely_fetch::{Failure, FailureKind, FetchPurpose, FetchRequest, Fetched, Validators};
use sitely_opensite::{Descriptor, Reader, Reading, Record, Source, Status, Visit};
use url::Url;

use super::fetch::{LiveReader, Reach};
use super::store::{Entry, StoredRecord};
use crate::base::error_body;
use crate::readings::feed::feed;
use crate::readings::through::unexpected_not_modified;

/// The page at the end of the redirects and refreshes.
struct Page {
    /// `None` if it is unchanged.
    reading: Option<Reading>,
    validators: Option<Validators>,
}

impl LiveReader<'_> {
    /// A page that is blocked or gone has a record too. Any other failure says nothing of the page, and nor does
    /// a challenge of a page that has been read before.
    pub(crate) async fn read(
        &self,
        url: &Url,
        last: Option<&StoredRecord>,
    ) -> Result<Entry, Failure> {
        self.cx.count(|usage| usage.live_fetches += 1);
        let previous = last.and_then(|last| self.cx.platform.ok_or_log(last.parse()));
        let known = last.filter(|_| previous.is_some()).and_then(|last| last.validators.as_ref());
        let (mut visit, mut descriptor) = (Visit::new(url.clone(), self.cx.now()), None);
        let page = self
            .read_through_refreshes(
                &mut visit,
                &mut descriptor,
                known,
                self.again && last.is_some(),
            )
            .await;
        let (mut record, validators) = match (page, &previous) {
            (Ok(Page { reading: Some(reading), validators }), _) => {
                (self.complete(reading, descriptor.as_ref()).await, validators)
            }
            (Ok(_), Some(previous)) => {
                (self.renewed(previous.clone(), &visit, descriptor.as_ref()).await, known.cloned())
            }
            (Ok(_), None) => return Err(unexpected_not_modified()),
            (Err(failure), _) => (unread(&visit, failure, previous.as_ref())?, None),
        };
        let was_good = previous
            .as_ref()
            .is_some_and(|last| matches!(last.status, Status::Live | Status::Moved));
        if was_good && matches!(record.sitely.cause.as_deref(), Some("captcha" | "consent")) {
            return Err(Failure::new(
                FailureKind::Captcha,
                record.sitely.reason.unwrap_or_default(),
            ));
        }
        record.conclude(previous.as_ref());
        let validators = validators.filter(|_| depends_on_page_alone(&record));
        let refresh = descriptor.as_ref().map_or(Descriptor::DEFAULT_REFRESH, Descriptor::refresh);
        let mut entry = Entry::new(record, self.cx.now(), refresh);
        entry.stored.validators = validators;
        Ok(entry)
    }

    async fn read_through_refreshes(
        &self,
        visit: &mut Visit,
        descriptor: &mut Option<Descriptor>,
        known: Option<&Validators>,
        again: bool,
    ) -> Result<Page, Failure> {
        let limit = self.cx.settings.fetch.max_redirects;
        while visit.redirects.len() <= limit {
            let asked = visit.final_url().clone();
            *descriptor = self.descriptor(&asked, again).await;
            permission(descriptor.as_ref(), &asked)?;
            let read = async |mut fetched: Fetched| {
                let mut visit = visit.clone();
                visit.redirects.append(&mut fetched.redirects);
                let (redirects, validators) = (visit.redirects.clone(), fetched.validators());
                let unchanged = fetched.status == StatusCode::NOT_MODIFIED;
                let reading = if unchanged { None } else { Some(read_page(visit, fetched).await?) };
                Ok((Page { reading, validators }, redirects))
            };
            let request = FetchRequest {
                validators: known,
                ..FetchRequest::new(&asked, "text/html,*/*;q=0.8")
            };
            let (mut page, redirects) = self.fetch(FetchPurpose::Page, &request, read).await?;
            visit.redirects = redirects;
            if visit.final_url().origin() != asked.origin() {
                *descriptor = self.descriptor(visit.final_url(), again).await;
                permission(descriptor.as_ref(), visit.final_url())?;
            }
            match page.reading.as_mut().and_then(|reading| reading.refresh.take()) {
                None if visit.redirects.len() <= limit => return Ok(page),
                next => visit.redirects.extend(next),
            }
            visit.refreshed = true;
        }
        let message = format_args!(
            "the page redirects or refreshes more than the limit of {limit} times (FETCH_MAX_REDIRECTS)"
        );
        Err(Failure::new(FailureKind::TooManyRedirects, message))
    }

    /// A side fetch that fails leaves a note, and never costs the record.
    async fn complete(&self, reading: Reading, descriptor: Option<&Descriptor>) -> Record {
        let Reading { mut record, declared, oembed, .. } = reading;
        if let Some(url) = oembed {
            let filled =
                self.json(&url, Reach::Anywhere, |json| record.fill_from_oembed(json)).await;
            record.sitely.problems.extend(filled.err().map(|why| format!("its oEmbed: {why}")));
        }
        descriptor.inspect(|descriptor| record.fill_from_descriptor(descriptor));
        let taken = match (
            declared,
            descriptor.and_then(|descriptor| descriptor.records(record.final_url())),
        ) {
            (Some(url), _) => {
                self.json(&url, Reach::OwnHost, |json| record.prefer_declared(json)).await
            }
            (None, Some(file)) => self.prefer_line_of(&file, &mut record).await,
            (None, None) => Ok(()),
        };
        record.sitely.problems.extend(taken.err().map(|why| format!("its declared record: {why}")));
        self.measure_pictures(&mut record).await;
        if record.sitely.icon.is_none()
            && record.status != Status::Blocked
            && let Some(favicon) = self.favicon(record.final_url()).await
        {
            record.fill_from_favicon(favicon);
        }
        record
    }

    /// A picture can change while its page does not.
    async fn renewed(
        &self,
        mut record: Record,
        visit: &Visit,
        descriptor: Option<&Descriptor>,
    ) -> Record {
        record.fetched_at = visit.fetched_at;
        record.sitely.pictures.clear();
        descriptor.inspect(|descriptor| record.fill_from_descriptor(descriptor));
        self.measure_pictures(&mut record).await;
        record
    }

    async fn measure_pictures(&self, record: &mut Record) {
        for picture in join_all(record.picture_urls().iter().map(|url| self.picture(url))).await {
            match picture {
                Ok(picture) => record.note_picture(picture),
                Err(failure) => record.sitely.problems.push(format!("its picture: {failure}")),
            }
        }
    }
}

/// The record of a page that is gone or blocked.
fn unread(visit: &Visit, failure: Failure, previous: Option<&Record>) -> Result<Record, Failure> {
    let mut record = match failure.kind {
        FailureKind::NotFound => Record::gone(visit, &failure.message, previous),
        FailureKind::Blocked | FailureKind::Captcha | FailureKind::ForbiddenByRobots => {
            Record::blocked(visit, &failure.message)
        }
        _ => return Err(failure),
    };
    record.sitely.cause = Some(error_body(failure).kind.into_owned());
    Ok(record)
}

/// Whether a 304 for the page shows that the whole record is unchanged, but for its pictures and site name.
fn depends_on_page_alone(record: &Record) -> bool {
    let is_borrowed = |(key, source): (&String, &String)| {
        key != "site" && key != "icon" && source == "descriptor" || source == "oEmbed"
    };
    record.source == Source::Read
        && record.sitely.problems.is_empty()
        && !record.sitely.sources.iter().any(is_borrowed)
}

fn permission(descriptor: Option<&Descriptor>, url: &Url) -> Result<(), Failure> {
    if descriptor.is_none_or(Descriptor::allows_reading) {
        return Ok(());
    }
    let message =
        format_args!("the OpenSite descriptor of {} says `index.allow: false`", url.authority());
    Err(Failure::new(FailureKind::Blocked, message))
}

async fn read_page(mut visit: Visit, fetched: Fetched) -> Result<Reading, Failure> {
    visit.headers = fetched.headers.clone();
    let mut reader = Reader::new(visit);
    if reader.is_html() {
        feed(fetched, |_, _| Ok(()), |chunk| reader.write(chunk)).await?;
    } else {
        fetched.check_challenge(&[]).and(fetched.check_status())?;
    }
    Ok(reader.finish())
}
