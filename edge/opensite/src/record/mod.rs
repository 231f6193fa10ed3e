//! The record: what a careful reader concluded about one URL.

mod bodies;
mod pictures;
mod size;

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::text::domain;
use crate::{Changes, Finding, Image, Media, Picture, Player, Tag, Visit};

pub(crate) const VERSION: &str = "0.1";
pub(crate) const MAX_KEYWORDS: usize = 64;
pub(crate) const MAX_KEYWORD_BYTES: usize = 100;
pub(crate) const MAX_FEEDS: usize = 16;

/// An OpenSite record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Record {
    /// The specification's version.
    #[schemars(extend("enum" = [VERSION]))]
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
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub fetched_at: Timestamp,
    /// Whether it is there to be read.
    pub status: Status,
    /// Who made the record.
    pub source: Source,
    /// The meta tags as written, by prefix: `og:image:width` is `cards["og"]["image:width"]`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cards: BTreeMap<String, BTreeMap<String, String>>,
    /// Its JSON-LD blocks, without the texts that are the page's content, such as `articleBody`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub jsonld: Vec<Value>,
    /// What the specification has no place for.
    #[serde(default)]
    // Listings leave it out.
    #[schemars(!default, skip_serializing_if = "Option::is_none", with = "Option<Details>")]
    pub sitely: Details,
}

/// The site that a page is on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RecordSite")]
#[non_exhaustive]
pub struct Site {
    /// Its name, or else its domain.
    pub name: String,
    /// Its origin.
    pub web: String,
}

/// What a page is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RecordKind")]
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RecordStatus")]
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RecordSource")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Source {
    /// A reader, from the page.
    Read,
    /// The site itself.
    Declared,
}

/// Who wrote a page.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RecordDetails")]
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
    /// The site's best icon.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub icon: Option<Image>,
    /// The page's video.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub video: Option<Media>,
    /// The page's audio.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audio: Option<Media>,
    /// The player that embeds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub player: Option<Player>,
    /// The stable name of the `reason`: `not_found`, `blocked`, `forbidden_by_robots`, `captcha`, `consent` or `login`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// Why it is blocked or gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What could not be read: a JSON-LD block, a side fetch.
    pub problems: Vec<String>,
    /// What is wrong with its cards. It is worked out at each reading, and not read back.
    #[serde(skip_deserializing)]
    pub advice: Vec<Finding>,
    /// How it differs from the reading before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Changes>,
    /// If it does not differ, the last differences that there were.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_changes: Option<Changes>,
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

    /// Notes where a key's value came from.
    pub(crate) fn credit<T>(&mut self, key: &str, found: Option<(T, &str)>) -> Option<T> {
        let (value, source) = found?;
        self.sitely.sources.insert(key.to_owned(), source.to_owned());
        Some(value)
    }
}
