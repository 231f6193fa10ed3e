//! One app's view of a page: the tags that it picks, and what it makes of the picture.

use url::Url;

use super::consumers::{Consumer, Keys, Limit, PageLimit, Relative};
use crate::tag::Tags;
use crate::text::tidy;
use crate::{Record, Tag};

const CARD_TEXT: [&str; 4] = ["og:title", "twitter:title", "og:description", "twitter:description"];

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

    pub(crate) fn picture(&self) -> Result<Shown, PictureFault> {
        let rules = &self.consumer.picture;
        let written = self.taken(self.consumer.image).ok_or(PictureFault::Missing)?.value.trim();
        let url = self.tags.url(written).ok_or(PictureFault::Missing)?;
        let resolves = rules.relative == Relative::FromRoot && written.starts_with('/');
        if Url::parse(written).is_err() && !resolves {
            return Err(PictureFault::Relative);
        }
        let fetched = self.record.picture(&url);
        if let Some(picture) = fetched {
            if let Some(reason) = &picture.unreachable {
                return Err(PictureFault::Unreachable(reason.clone()));
            }
            if picture.format.as_deref().is_none_or(|format| !rules.formats.contains(&format)) {
                return Err(PictureFault::Format(picture.format.clone()));
            }
            if let Some((bytes, _)) =
                picture.bytes.zip(rules.max_bytes).filter(|&(bytes, most)| bytes > most as u64)
            {
                return Err(PictureFault::TooHeavy(bytes));
            }
        }
        let declared = self.tags.image("og:image").filter(|image| image.url == url);
        match fetched
            .and_then(|picture| picture.size)
            .or_else(|| declared.and_then(|image| image.width.zip(image.height)))
        {
            Some((width, height)) if width < rules.min_size.0 || height < rules.min_size.1 => {
                Err(PictureFault::TooSmall(width, height))
            }
            size => Ok(Shown { url, size }),
        }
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
