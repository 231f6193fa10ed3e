//! One app's view of a page: the tags that it picks, and what it makes of the picture.

use url::Url;

use super::consumers::{Consumer, Keys, Limit, PageLimit, Relative};
use crate::address::local_host;
use crate::tag::Tags;
use crate::text::tidy;
use crate::{Record, Tag};

const CARD_TEXT: [&str; 4] = ["og:title", "twitter:title", "og:description", "twitter:description"];

pub(crate) const LARGE_CARD: &str = "summary_large_image";
/// From this size, every app that has a large card draws it.
pub(crate) const LARGE_SIZE: (u32, u32) = (600, 315);

pub(crate) struct View<'r> {
    pub(crate) consumer: &'static Consumer,
    record: &'r Record,
    tags: &'r Tags<'r>,
}

/// Why an app shows no picture.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum PictureFault {
    Missing,
    Relative,
    Unreachable(String),
    Format(Option<String>),
    TooSmall(u32, u32),
    TooHeavy(u64),
}

/// A picture that an app shows, and its size if that is known or declared.
pub(crate) struct Shown {
    pub(crate) url: Url,
    pub(crate) size: Option<(u32, u32)>,
}

impl<'r> View<'r> {
    pub(crate) fn new(consumer: &'static Consumer, record: &'r Record, tags: &'r Tags<'r>) -> Self {
        Self { consumer, record, tags }
    }

    /// Whether the app reads as far as the tag.
    pub(crate) fn reaches(&self, tag: &Tag) -> bool {
        match self.consumer.page {
            PageLimit::Unknown | PageLimit::Rumoured(_) => true,
            PageLimit::Start(limit) => tag.offset < limit,
            PageLimit::Head(limit) => tag.in_head && tag.offset < limit,
            PageLimit::Whole(limit) => self.record.sitely.bytes <= limit,
        }
    }

    /// The tag that the app would take if it read the whole page.
    pub(crate) fn wanted(&self, keys: Keys) -> Option<&'r Tag> {
        self.find(keys, |_| true)
    }

    pub(crate) fn taken(&self, keys: Keys) -> Option<&'r Tag> {
        self.find(keys, |tag| self.reaches(tag))
    }

    pub(crate) fn text(&self, keys: Keys) -> Option<String> {
        tidy(&self.taken(keys)?.value)
    }

    fn find(&self, keys: Keys, reached: impl Fn(&Tag) -> bool) -> Option<&'r Tag> {
        let among = |group: &[&str]| {
            self.tags.all.iter().find(|tag| {
                group.iter().any(|key| tag.is(key)) && reached(tag) && !tag.value.trim().is_empty()
            })
        };
        let shuns_plain = self.consumer.plain_only_alone && among(&CARD_TEXT).is_some();
        keys.iter().take(if shuns_plain { 1 } else { keys.len() }).find_map(|group| among(group))
    }

    /// The picture that the app shows, or everything that keeps it from showing one.
    pub(crate) fn picture(&self) -> Result<Shown, Vec<PictureFault>> {
        self.judge(self.taken(self.consumer.image))
    }

    /// The same, for the picture in any tag.
    pub(crate) fn judge(&self, tag: Option<&Tag>) -> Result<Shown, Vec<PictureFault>> {
        let (rules, written) = (&self.consumer.picture, tag.map_or("", |tag| tag.value.trim()));
        let Some(url) = self.tags.url(written) else {
            let local = local_host(written)
                .map(|host| PictureFault::Unreachable(format!("{host} is not on the public web")));
            return Err(vec![local.unwrap_or(PictureFault::Missing)]);
        };
        let resolves = rules.relative == Relative::FromRoot && written.starts_with('/');
        let mut faults = Vec::from_iter(
            (Url::parse(written).is_err() && !resolves).then_some(PictureFault::Relative),
        );
        let fetched = self.record.picture(&url);
        if let Some(picture) = fetched {
            let is_read =
                picture.format.as_deref().is_some_and(|format| rules.formats.contains(&format));
            let of_format = (!is_read).then(|| PictureFault::Format(picture.format.clone()));
            faults.extend(picture.unreachable.clone().map(PictureFault::Unreachable).or(of_format));
            let weight = picture
                .bytes
                .filter(|&bytes| rules.max_bytes.is_some_and(|most| bytes > most as u64));
            faults.extend(weight.map(PictureFault::TooHeavy));
        }
        let declared = self.tags.image("og:image").filter(|image| image.url == url);
        let size = fetched
            .and_then(|picture| picture.size)
            .or_else(|| declared.and_then(|image| image.width.zip(image.height)));
        let small =
            size.filter(|&(width, height)| width < rules.min_size.0 || height < rules.min_size.1);
        faults.extend(small.map(|(width, height)| PictureFault::TooSmall(width, height)));
        if faults.is_empty() { Ok(Shown { url, size }) } else { Err(faults) }
    }

    /// Whether the page asks for its picture to span the card.
    pub(crate) fn is_asked_for_large(&self) -> bool {
        self.tags
            .named("twitter:card")
            .next_back()
            .is_some_and(|tag| tag.value.trim() == LARGE_CARD)
    }
}

impl Shown {
    pub(crate) fn is_thumbnail(&self) -> bool {
        self.size.is_some_and(|(width, height)| width < LARGE_SIZE.0 || height < LARGE_SIZE.1)
    }
}

impl Limit {
    /// The text as it is shown, if it has to be cut.
    pub(crate) fn cut(self, text: &str) -> Option<String> {
        let (end, dots) = match self {
            Self::Chars(limit) => {
                text.chars().nth(limit)?;
                (text.char_indices().nth(limit - 1)?.0, "…")
            }
            Self::Bytes(limit) if text.len() > limit => {
                (text.floor_char_boundary(limit - 3), "...")
            }
            Self::Bytes(_) => return None,
        };
        Some(format!("{}{dots}", text[..end].trim_end()))
    }
}
