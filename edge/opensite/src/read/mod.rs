//! The reader: a response's chunks in, a record out.

mod byline;
mod date;
mod leads;
mod markup;
mod order;
mod subject;

use std::ops::ControlFlow;

use http::{HeaderMap, header};
use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use sitely_extract::{Extraction, Options};
use url::Url;

pub(crate) use self::byline::name;
pub(crate) use self::date::date;
use self::markup::{Markup, PLAN};
pub(crate) use self::order::language_tag;
use crate::tag::Tags;
use crate::text::{same_path, same_site, tidy};
use crate::{Kind, Record, Status, Tag};

/// A page is cut here, and what came before is read.
pub const MAX_PAGE_BYTES: usize = 2 << 20;

/// The circumstances of a response.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Visit {
    /// The URL as it was asked for.
    pub url: Url,
    /// Each URL that it led to.
    pub redirects: Vec<Url>,
    /// Whether one of those was a `<meta>` refresh.
    pub refreshed: bool,
    /// The response's headers. Without a `Content-Type`, it is read as HTML.
    pub headers: HeaderMap,
    /// When it was fetched.
    pub fetched_at: Timestamp,
}

impl Visit {
    /// A response with no redirects before it and no headers.
    pub fn new(url: Url, fetched_at: Timestamp) -> Self {
        Self { url, redirects: Vec::new(), refreshed: false, headers: HeaderMap::new(), fetched_at }
    }

    /// The URL that answered.
    pub fn final_url(&self) -> &Url {
        self.redirects.last().unwrap_or(&self.url)
    }

    fn content_type(&self) -> Option<&str> {
        self.headers.get(header::CONTENT_TYPE)?.to_str().ok()
    }

    fn media_type(&self) -> String {
        let essence = self.content_type().and_then(|text| text.split([';', ',']).next());
        essence.unwrap_or_default().trim().to_ascii_lowercase()
    }
}

/// A record, and the addresses that its page points a reader to.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reading {
    /// The record.
    pub record: Record,
    /// Where a `<meta>` refresh sends a visitor at once. That page is the one to read.
    pub refresh: Option<Url>,
    /// The page's own record, on its own origin. See [`Record::prefer_declared`].
    pub declared: Option<Url>,
    /// Its oEmbed, if the record has a gap for it. See [`Record::fill_from_oembed`].
    pub oembed: Option<Url>,
}

/// A response being read.
pub struct Reader {
    visit: Visit,
    /// `None` for what is not HTML.
    extraction: Option<Extraction<'static>>,
    bytes: usize,
    truncated: bool,
}

impl Reader {
    /// Starts on a response.
    pub fn new(visit: Visit) -> Self {
        let is_html = matches!(&*visit.media_type(), "" | "text/html" | "application/xhtml+xml");
        let options = Options { content_type: visit.content_type(), ..Options::default() };
        let extraction = is_html.then(|| Extraction::new(&PLAN, &options));
        Self { visit, extraction, bytes: 0, truncated: false }
    }

    /// Whether the body is read at all.
    pub fn is_html(&self) -> bool {
        self.extraction.is_some()
    }

    /// Reads the next bytes, cut anywhere. Breaks when it wants no more.
    pub fn write(&mut self, chunk: &[u8]) -> ControlFlow<()> {
        let Some(extraction) = &mut self.extraction else { return ControlFlow::Break(()) };
        let (kept, beyond) = chunk.split_at(chunk.len().min(MAX_PAGE_BYTES - self.bytes));
        // Past a limit of the extractor the tags can still be read, and `finish` hears of it.
        let _ = extraction.write(kept);
        self.bytes += kept.len();
        self.truncated |= !beyond.is_empty();
        if self.truncated { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Ends the response. Any response has a record.
    pub fn finish(self) -> Reading {
        let mut record = Record::blank(&self.visit);
        (record.sitely.bytes, record.sitely.truncated) = (self.bytes, self.truncated);
        let mut reading = match self.extraction {
            Some(extraction) => read_page(record, extraction),
            None => read_file(record, &self.visit.media_type()),
        };
        let (record, headers) = (&mut reading.record, &self.visit.headers);
        let url = self.visit.final_url();
        let declared = reading.declared.take().or_else(|| leads::declared_in(headers, url));
        reading.declared = declared.filter(|declared| declared.origin() == url.origin());
        let mut robots = headers.get_all("x-robots-tag").iter();
        record.sitely.noindex |= robots.any(|value| value.to_str().is_ok_and(order::is_noindex));
        let stayed = same_site(&record.url, url) && same_path(&record.url, url);
        if !stayed || !same_site(&record.canonical, url) {
            record.status = Status::Moved;
        }
        record.fit();
        reading
    }
}

fn read_page(mut record: Record, extraction: Extraction<'_>) -> Reading {
    let page = extraction.salvage();
    record.sitely.truncated |= page.limit.is_some();
    record.sitely.problems.extend(page.limit.map(|limit| limit.to_string()));
    let markup = Markup(&page.extracted.matches);
    let all = Tag::all_in(&page.text, markup.title());
    let tags = Tags::new(&all, record.final_url());
    order::fill(&mut record, &tags, &markup);
    let refresh = leads::refresh(&tags, &markup).filter(|next| next != record.final_url());
    let declared = tags.first(&["rel=opensite"], |href| tags.url(href)).map(|(url, _)| url);
    let oembed = leads::oembed(&tags).filter(|_| record.has_gap_for_oembed());
    record.sitely.tags = all;
    Reading { record, refresh, declared, oembed }
}

fn read_file(mut record: Record, media_type: &str) -> Reading {
    let url = record.final_url().clone();
    let kind = match media_type.split('/').next() {
        Some("video") => Kind::Video,
        Some("audio") => Kind::Audio,
        _ if order::FEED_TYPES.contains(&media_type) => Kind::Feed,
        _ => Kind::Other,
    };
    record.kind = record.credit("kind", Some((kind, "Content-Type"))).unwrap_or(kind);
    let file_name = url.path().rsplit('/').next().unwrap_or_default();
    let title = tidy(&percent_decode_str(file_name).decode_utf8_lossy());
    record.title = record.credit("title", title.zip(Some("URL"))).unwrap_or_default();
    let image = media_type.starts_with("image/").then(|| (url.into(), "URL"));
    record.image = record.credit("image", image);
    Reading { record, refresh: None, declared: None, oembed: None }
}
