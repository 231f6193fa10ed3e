//! A tag's attributes, as ranges of the source that are decoded only when read.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use lol_html::html_content::SourceLocation;

use super::halt::ReplayReason;
use crate::dom::fingerprint::{Feature, Fingerprint};
use crate::markup::text::{decode_attribute, slice};
use crate::markup::tokenizer::StartTag;

/// Finding an attribute is a linear search.
const MAX_ATTRIBUTES: usize = 256;

/// Shared, because a browser reopens an unclosed formatting element with the same attributes.
#[derive(Clone, Default)]
pub(crate) struct Attributes(Option<Rc<[Span]>>);

struct Span {
    name: Range<usize>,
    value: Range<usize>,
}

impl Attributes {
    pub(crate) fn of(tag: &StartTag<'_>) -> Result<Self, ReplayReason> {
        let range =
            |location: Option<SourceLocation>| location.map_or(0..0, |location| location.bytes());
        let spans = tag.attributes().iter().map(|attribute| Span {
            name: range(attribute.name_source_location()),
            value: range(attribute.value_source_location()),
        });
        match spans.len() {
            0 => Ok(Self(None)),
            1..=MAX_ATTRIBUTES => Ok(Self(Some(spans.collect()))),
            _ => Err(ReplayReason::RareSyntax),
        }
    }

    pub(crate) fn get<'s>(&self, source: &'s str, name: &str) -> Option<Cow<'s, str>> {
        let span = self.spans().iter().find(|span| {
            span.name.len() == name.len() && slice(source, &span.name).eq_ignore_ascii_case(name)
        })?;
        Some(decode_attribute(slice(source, &span.value)))
    }

    /// Of attributes with the same name, only the first counts.
    pub(crate) fn iter<'s>(
        &self,
        source: &'s str,
    ) -> impl Iterator<Item = (&'s str, Cow<'s, str>)> {
        let spans = self.spans();
        spans.iter().enumerate().filter_map(move |(index, span)| {
            let name = slice(source, &span.name);
            let repeated = spans[..index]
                .iter()
                .any(|earlier| slice(source, &earlier.name).eq_ignore_ascii_case(name));
            (!repeated).then(|| (name, decode_attribute(slice(source, &span.value))))
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        self.spans().iter().map(|span| span.name.len() + span.value.len()).sum()
    }

    /// As they are written, with any that are repeated.
    pub(crate) fn raw<'s>(&self, source: &'s str) -> impl Iterator<Item = (&'s str, &'s str)> {
        self.spans().iter().map(move |span| (slice(source, &span.name), slice(source, &span.value)))
    }

    pub(super) fn fingerprint(&self, source: &str) -> Fingerprint {
        let mut fingerprint = Fingerprint::default();
        for span in self.spans() {
            let name = source.as_bytes().get(span.name.clone()).unwrap_or_default();
            let value = || decode_attribute(slice(source, &span.value));
            fingerprint |= Fingerprint::of(Feature::Attribute, name);
            if name.eq_ignore_ascii_case(b"class") {
                for class in value().split_ascii_whitespace() {
                    fingerprint |= Fingerprint::of(Feature::Class, class);
                }
            } else if name.eq_ignore_ascii_case(b"id") {
                fingerprint |= Fingerprint::of(Feature::Id, &*value());
            }
        }
        fingerprint
    }

    fn spans(&self) -> &[Span] {
        self.0.as_deref().unwrap_or_default()
    }
}
