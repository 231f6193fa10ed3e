//! What a site declares itself: its descriptor, and records of its own.

use std::time::Duration;

use jiff::Timestamp;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use url::Url;

use crate::address::web_url;
use crate::read::{date, language_tag};
use crate::record::{MAX_FEEDS, MAX_KEYWORD_BYTES, MAX_KEYWORDS, VERSION};
use crate::tag::is_any_of;
use crate::text::{is_web, tidy};
use crate::{Author, Image, Record, Source, Status, Visit};

/// A site's `/.well-known/opensite.json`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Value")]
pub struct Descriptor {
    site: DescribedSite,
    index: IndexWishes,
    refuses: bool,
}

/// A refusal counts however little else the file has, and however it is spelled.
impl TryFrom<Value> for Descriptor {
    type Error = serde_json::Error;

    fn try_from(json: Value) -> Result<Self, Self::Error> {
        let says_no = |value: &Value| {
            let word = value.as_str().map(str::trim).unwrap_or_default();
            *value == false || *value == 0 || is_any_of(word, &["false", "no", "0"])
        };
        let refuses =
            [&json["index"]["allow"], &json["index"], &json["allow"]].into_iter().any(says_no);
        let site = match DescribedSite::deserialize(&json["site"]) {
            Err(_) if refuses => DescribedSite::default(),
            site => site?,
        };
        Ok(Self {
            site,
            index: IndexWishes::deserialize(&json["index"]).unwrap_or_default(),
            refuses,
        })
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
struct DescribedSite {
    name: String,
    #[serde(default, deserialize_with = "lenient")]
    description: Option<String>,
    #[serde(default, deserialize_with = "lenient")]
    image: Option<String>,
    #[serde(default, deserialize_with = "lenient")]
    icon: Option<String>,
    #[serde(default, deserialize_with = "lenient")]
    language: Option<String>,
    #[serde(default, deserialize_with = "lenient")]
    sitemaps: Vec<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
struct IndexWishes {
    #[serde(default, deserialize_with = "lenient")]
    refresh: Option<u64>,
    #[serde(default, deserialize_with = "lenient")]
    records: Option<String>,
}

/// One key of the wrong type must not void the rest.
fn lenient<'de, T: Deserialize<'de> + Default, D: Deserializer<'de>>(
    json: D,
) -> Result<T, D::Error> {
    Ok(T::deserialize(Value::deserialize(json)?).unwrap_or_default())
}

impl Descriptor {
    /// Where an origin keeps it.
    pub const PATH: &str = "/.well-known/opensite.json";
    /// How long a record is fresh where a site does not say.
    pub const DEFAULT_REFRESH: Duration = Duration::from_secs(3600);

    /// Whether the site lets itself be read.
    pub fn allows_reading(&self) -> bool {
        !self.refuses
    }

    /// How long the site's records are fresh.
    pub fn refresh(&self) -> Duration {
        self.index.refresh.map_or(Self::DEFAULT_REFRESH, Duration::from_secs)
    }

    /// The site's sitemaps. `origin` is where the descriptor was found.
    pub fn sitemaps(&self, origin: &Url) -> Vec<Url> {
        self.site.sitemaps.iter().filter_map(|text| resolve(origin, text)).collect()
    }

    /// The JSON Lines file of the site's own records.
    pub fn records(&self, origin: &Url) -> Option<Url> {
        resolve(origin, self.index.records.as_deref()?)
    }
}

fn resolve(origin: &Url, reference: &str) -> Option<Url> {
    web_url(&origin.join(Descriptor::PATH).ok()?, reference)
}

impl Record {
    /// Takes the site's name from the descriptor of the origin that answered, and whatever the page left unsaid.
    pub fn fill_from_descriptor(&mut self, Descriptor { site, .. }: &Descriptor) {
        let source = Some("descriptor");
        if let Some(name) = self.credit("site", tidy(&site.name).zip(source)) {
            self.site.name = name;
        }
        if self.title.is_empty() {
            self.title = self.credit("title", tidy(&site.name).zip(source)).unwrap_or_default();
        }
        if self.description.is_none() {
            self.description =
                self.credit("description", site.description.as_deref().and_then(tidy).zip(source));
        }
        if self.image.is_none() {
            let url = site.image.as_deref().and_then(|url| web_url(self.final_url(), url));
            self.image = self.credit("image", url.map(Image::from).zip(source));
        }
        if self.sitely.icon.is_none() {
            let url = site.icon.as_deref().and_then(|url| web_url(self.final_url(), url));
            self.sitely.icon = self.credit("icon", url.map(Image::from).zip(source));
        }
        if self.language.is_none() {
            self.language = self
                .credit("language", site.language.as_deref().and_then(language_tag).zip(source));
        }
    }

    /// Takes the word of the page's own record, unless that is older than the page's last change.
    /// The tags stay those of the page, since they are what apps read.
    ///
    /// # Errors
    /// It is not a record, or not this page's.
    pub fn prefer_declared(&mut self, json: &[u8]) -> Result<(), serde_json::Error> {
        let declared: Self = serde_json::from_slice(json)?;
        let here = self.final_url();
        if declared.url.origin() != here.origin()
            || ![here, &self.url, &self.canonical].contains(&&declared.url)
        {
            return Err(Error::custom("it is the record of another page"));
        }
        let changed = self.modified_at.as_deref().and_then(|time| time.parse().ok());
        if changed.is_none_or(|changed| declared.fetched_at >= changed) {
            self.take_word_of(declared);
        }
        Ok(())
    }

    /// One line of the records file that the descriptor of `origin` names.
    ///
    /// # Errors
    /// It is not a record, or not of a page on that origin.
    pub fn declared(json: &[u8], origin: &Url, now: Timestamp) -> Result<Self, serde_json::Error> {
        let mut declared: Self = serde_json::from_slice(json)?;
        if declared.url.origin() != origin.origin() || !is_web(&declared.url) {
            return Err(Error::custom("it is the record of a page on another origin"));
        }
        if matches!(declared.status, Status::Gone | Status::Blocked) {
            declared.image = None;
        }
        let mut record = Self::blank(&Visit::new(declared.url.clone(), now));
        record.status = declared.status;
        record.cards = std::mem::take(&mut declared.cards);
        record.jsonld = std::mem::take(&mut declared.jsonld);
        record.take_word_of(declared);
        Ok(record)
    }

    fn take_word_of(&mut self, declared: Self) {
        let text = |text: Option<String>| text.as_deref().and_then(tidy);
        let date = |text: Option<String>| text.as_deref().and_then(date);
        let (mut record, page) = (declared, self.clone());
        record.site.name = tidy(&record.site.name).unwrap_or(page.site.name);
        record.site.web = page.site.web;
        record.tags.truncate(MAX_KEYWORDS);
        record.feeds.retain(is_web);
        record.feeds.truncate(MAX_FEEDS);
        *self = Self {
            opensite: VERSION.to_owned(),
            url: page.url,
            canonical: Some(record.canonical).filter(is_web).unwrap_or(page.canonical),
            title: tidy(&record.title).unwrap_or_default(),
            description: text(record.description),
            image: record.image.filter(|image| is_web(&image.url)).map(|image| Image {
                width: image.width.filter(|&pixels| pixels > 0),
                height: image.height.filter(|&pixels| pixels > 0),
                alt: text(image.alt),
                url: image.url,
            }),
            language: record.language.as_deref().and_then(language_tag),
            author: record.author.map(|author| Author {
                name: text(author.name),
                profile: author.profile.filter(is_web),
            }),
            tags: record
                .tags
                .iter()
                .filter(|tag| tag.len() <= MAX_KEYWORD_BYTES)
                .filter_map(|tag| tidy(&tag.to_lowercase()))
                .collect(),
            published_at: date(record.published_at),
            modified_at: date(record.modified_at),
            // A date in the future would win for ever.
            fetched_at: record.fetched_at.min(page.fetched_at),
            status: page.status,
            source: Source::Declared,
            cards: page.cards,
            jsonld: page.jsonld,
            sitely: page.sitely,
            ..record
        };
        self.sitely.sources.clear();
        self.fit();
    }
}
