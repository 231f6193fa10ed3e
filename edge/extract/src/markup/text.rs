//! From a range of the source to the text that a browser reads there.

use std::borrow::Cow;
use std::ops::Range;

pub(crate) fn slice<'s>(source: &'s str, range: &Range<usize>) -> &'s str {
    source.get(range.clone()).unwrap_or_default()
}

/// A browser reads CRLF and a lone CR as LF, before it decodes any entity.
pub(crate) fn normalize_newlines(raw: &str) -> Cow<'_, str> {
    match memchr::memchr(b'\r', raw.as_bytes()) {
        None => raw.into(),
        Some(_) => raw.replace("\r\n", "\n").replace('\r', "\n").into(),
    }
}

pub(crate) fn decode_text(raw: &str) -> Cow<'_, str> {
    htmlize::unescape(normalize_newlines(raw))
}

pub(crate) fn decode_attribute(raw: &str) -> Cow<'_, str> {
    match memchr::memchr2(b'&', b'\r', raw.as_bytes()) {
        None => raw.into(),
        Some(_) => htmlize::unescape_attribute(normalize_newlines(raw)),
    }
}
