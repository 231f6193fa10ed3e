//! The reader: a response's chunks in, a record out.

mod body;
mod byline;
mod date;
mod declaration;
mod leads;
mod markup;
mod media;
mod order;
mod subject;
mod title;
mod wall;

use std::ops::ControlFlow;

use percent_encoding::percent_decode_str;
use sitely_extract::{Source, SourceReader};
use url::Url;

use self::body::Page;
pub(crate) use self::byline::name;
pub(crate) use self::date::date;
pub use self::declaration::Declaration;
pub(crate) use self::order::language_tag;
use crate::tag::{Tags, source_reader};
use crate::text::{same_place, same_site, tidy};
use crate::{Kind, Media, Record, Status, Tag, Visit};

/// A page is cut here, and what came before is read.
pub const MAX_PAGE_BYTES: usize = 2 << 20;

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
    /// Its oEmbed, if that may add to the record. See [`Record::fill_from_oembed`].
    pub oembed: Option<Url>,
}

/// A response being read.
pub struct Reader {
    visit: Visit,
    /// `None` for what is not HTML.
    page: Option<SourceReader>,
    bytes: usize,
    truncated: bool,
}

impl Reader {
    /// Starts on a response.
    pub fn new(visit: Visit) -> Self {
        let is_html = matches!(&*visit.media_type(), "" | "text/html" | "application/xhtml+xml");
        let page = is_html.then(|| source_reader(visit.content_type()));
        Self { visit, page, bytes: 0, truncated: false }
    }

    /// Whether the body is read at all.
    pub fn is_html(&self) -> bool {
        self.page.is_some()
    }

    /// Reads the next bytes, cut anywhere. Breaks when it wants no more.
    pub fn write(&mut self, chunk: &[u8]) -> ControlFlow<()> {
        let Some(page) = &mut self.page else { return ControlFlow::Break(()) };
        let (kept, beyond) = chunk.split_at(chunk.len().min(MAX_PAGE_BYTES - self.bytes));
        page.write(kept);
        self.bytes += kept.len();
        self.truncated |= !beyond.is_empty();
        if self.truncated { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Ends the response. Any response has a record.
    pub fn finish(self) -> Reading {
        if let Some((wall, reason)) = wall::find(&self.visit) {
            let mut record = Record::blocked(&self.visit, reason);
            record.sitely.cause = Some(wall.to_owned());
            return Reading { record, refresh: None, declared: None, oembed: None };
        }
        let mut record = Record::blank(&self.visit);
        (record.sitely.bytes, record.sitely.truncated) = (self.bytes, self.truncated);
        let mut reading = match self.page {
            Some(page) => read_page(record, &page.finish()),
            None => read_file(record, &self.visit.media_type()),
        };
        let (record, headers) = (&mut reading.record, &self.visit.headers);
        let url = self.visit.final_url();
        let declared = reading.declared.take().or_else(|| leads::declared_in(headers, url));
        reading.declared = declared.filter(|declared| declared.origin() == url.origin());
        let mut robots = headers.get_all("x-robots-tag").iter();
        record.sitely.noindex |= robots.any(|value| value.to_str().is_ok_and(order::is_noindex));
        if !same_place(&record.url, url) || !same_site(&record.canonical, url) {
            record.status = Status::Moved;
        }
        record.fit();
        reading
    }
}

fn read_page(mut record: Record, source: &Source) -> Reading {
    let all = Tag::all_in(source);
    let tags = Tags::new(&all, record.final_url());
    order::fill(&mut record, &tags, Page::Text(source));
    let refresh = leads::refresh(&tags, source).filter(|next| next != record.final_url());
    let declared = tags.first(&["rel=opensite"], |href| tags.url(href)).map(|(url, _)| url);
    let oembed = record.oembed_to_fetch(leads::oembed(&tags));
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
    let file = Media {
        url: record.final_url().clone(),
        media_type: Some(media_type.to_owned()),
        width: None,
        height: None,
    };
    match kind {
        Kind::Video => record.sitely.video = record.credit("video", Some((file, "URL"))),
        Kind::Audio => record.sitely.audio = record.credit("audio", Some((file, "URL"))),
        _ => {}
    }
    Reading { record, refresh: None, declared: None, oembed: None }
}
