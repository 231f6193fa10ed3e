//! The record: what a careful reader concluded about one URL.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::text::domain;
use crate::{Changes, Finding, Picture, Tag, Visit};

pub(crate) const VERSION: &str = "0.1";
pub(crate) const MAX_KEYWORDS: usize = 64;
pub(crate) const MAX_KEYWORD_BYTES: usize = 100;
pub(crate) const MAX_FEEDS: usize = 16;
/// Less a margin, for the note that says what was cut.
const MAX_BYTES: usize = 256_000 - 2000;

/// An OpenSite record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// The specification's version.
    pub opensite: String,
    /// The URL as it was asked for.
    pub url: Url,
    /// The address that the page gives as its own, or else where the redirects ended.
    pub canonical: Url,
    /// The site that it is on.
    pub site: Site,
    /// What it is.
    pub kind: Kind,
    /// May be empty.
    pub title: String,
    /// A line about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Its picture.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
    /// A BCP 47 tag.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// The first of its authors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<Author>,
    /// Its keywords, in lower case.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Its RSS, Atom and JSON feeds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub feeds: Vec<Url>,
    /// ISO 8601: an instant in UTC, a local time if the page names no zone, or a date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published_at: Option<String>,
    /// Likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modified_at: Option<String>,
    /// When it was read.
    pub fetched_at: Timestamp,
    /// Whether it is there to be read.
    pub status: Status,
    /// Who made the record.
    pub source: Source,
    /// The meta tags as written, by prefix: `og:image:width` is `cards["og"]["image:width"]`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cards: BTreeMap<String, BTreeMap<String, String>>,
    /// Its JSON-LD blocks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub jsonld: Vec<Value>,
    /// What the specification has no place for.
    #[serde(default)]
    pub sitely: Details,
}

/// The site that a page is on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Site {
    /// Its name, or else its domain.
    pub name: String,
    /// Its origin.
    pub web: String,
}

/// What a page is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are the specification's")]
pub enum Kind {
    Site,
    Page,
    Article,
    Profile,
    Product,
    Event,
    Video,
    Audio,
    Podcast,
    Episode,
    Stream,
    Feed,
    Other,
}

/// Whether a page is there to be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// It is.
    Live,
    /// It answered 404 or 410.
    Gone,
    /// It is, but its canonical address is on another site, or it redirects to another host or path.
    Moved,
    /// The site does not let it be read.
    Blocked,
}

/// Who made a record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Source {
    /// A reader, from the page.
    Read,
    /// The site itself.
    Declared,
}

/// A page's picture.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Image {
    /// An http or https address.
    pub url: Url,
    /// In pixels: as declared, until the picture has been fetched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    /// Likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    /// What it shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alt: Option<String>,
}

impl From<Url> for Image {
    fn from(url: Url) -> Self {
        Self { url, width: None, height: None, alt: None }
    }
}

/// Who wrote a page.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Author {
    /// Never a URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Their `OpenProfile.md`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Url>,
}

/// How a record came about.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Details {
    /// The tag behind each of the record's keys.
    pub sources: BTreeMap<String, String>,
    /// The page's tags in order, repeats included.
    pub tags: Vec<Tag>,
    /// Each URL that the one asked for led to. The last is the one that answered.
    pub redirects: Vec<Url>,
    /// Whether it was a `<meta>` refresh that led there, which most apps do not follow.
    pub refreshed: bool,
    /// The bytes of the page that were read. None are, of what is not HTML.
    pub bytes: usize,
    /// Whether the page went on past a limit.
    pub truncated: bool,
    /// Whether the page asks to be left out of indexes.
    pub noindex: bool,
    /// The pictures that were fetched.
    pub pictures: Vec<Picture>,
    /// Why it is blocked or gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What could not be read: a JSON-LD block, a side fetch.
    pub problems: Vec<String>,
    /// What is wrong with its cards. [`Record::conclude`] works it out, and it is not read back.
    #[serde(skip_deserializing)]
    pub advice: Vec<Finding>,
    /// How it differs from the reading before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Changes>,
}

impl Record {
    /// The record of a page that may not be read.
    pub fn blocked(visit: &Visit, reason: impl Into<String>) -> Self {
        Self::unread(visit, Status::Blocked, reason.into())
    }

    /// The record of a page that answered 404 or 410. It keeps the title of the `last` one.
    pub fn gone(visit: &Visit, reason: impl Into<String>, last: Option<&Self>) -> Self {
        let title = last.map(|last| last.title.clone()).unwrap_or_default();
        Self { title, ..Self::unread(visit, Status::Gone, reason.into()) }
    }

    fn unread(visit: &Visit, status: Status, reason: String) -> Self {
        let mut record = Self { status, ..Self::blank(visit) };
        record.sitely.reason = Some(reason);
        record
    }

    pub(crate) fn blank(visit: &Visit) -> Self {
        let url = visit.final_url();
        Self {
            opensite: VERSION.to_owned(),
            url: visit.url.clone(),
            canonical: url.clone(),
            site: Site { name: domain(url).to_owned(), web: url.origin().ascii_serialization() },
            kind: Kind::Page,
            title: String::new(),
            description: None,
            image: None,
            language: None,
            author: None,
            tags: Vec::new(),
            feeds: Vec::new(),
            published_at: None,
            modified_at: None,
            fetched_at: visit.fetched_at,
            status: Status::Live,
            source: Source::Read,
            cards: BTreeMap::new(),
            jsonld: Vec::new(),
            sitely: Details {
                redirects: visit.redirects.clone(),
                refreshed: visit.refreshed,
                ..Details::default()
            },
        }
    }

    /// The URL that answered.
    pub fn final_url(&self) -> &Url {
        self.sitely.redirects.last().unwrap_or(&self.url)
    }

    /// Adds the advice, and the changes since the `previous` reading. It comes after any side fetches.
    pub fn conclude(&mut self, previous: Option<&Self>) {
        self.sitely.advice = self.preview().advice;
        self.sitely.changes = previous.map(|previous| Changes::between(previous, self));
        self.fit();
    }

    /// Notes where a key's value came from.
    pub(crate) fn credit<T>(&mut self, key: &str, found: Option<(T, &str)>) -> Option<T> {
        let (value, source) = found?;
        self.sitely.sources.insert(key.to_owned(), source.to_owned());
        Some(value)
    }

    /// Cuts what is most easily spared, until the record is within the specification's size.
    pub(crate) fn fit(&mut self) {
        let cuts: [fn(&mut Self); 6] = [
            |record| record.jsonld.clear(),
            |record| record.sitely.tags.retain(Tag::is_for_cards),
            |record| record.cards.retain(|prefix, _| prefix == "og" || prefix == "twitter"),
            |record| (record.cards, record.feeds) = Default::default(),
            |record| record.sitely.tags.clear(),
            |record| (record.sitely.advice, record.sitely.changes) = Default::default(),
        ];
        for (cut, what) in cuts.into_iter().zip([
            "`jsonld`",
            "tags that no card reads",
            "other prefixes in `cards`",
            "`cards` and `feeds`",
            "all tags",
            "advice and changes",
        ]) {
            if serde_json::to_vec(self).is_ok_and(|json| json.len() <= MAX_BYTES) {
                break;
            }
            cut(self);
            self.sitely.problems.push(format!("{what} left out, to keep the record within 256 KB"));
        }
    }
}

/// Each of these is shown by the name that it has in JSON.
macro_rules! shown_as_in_json {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.serialize(formatter)
            }
        }
    )*};
}

shown_as_in_json!(Kind, Status, Source, crate::Layout, crate::Level, crate::TagKind);
