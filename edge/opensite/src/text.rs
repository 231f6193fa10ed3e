//! Text and addresses, as a record holds them.

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

const MAX_TEXT_BYTES: usize = 4096;
const MAX_URL_BYTES: usize = 8192;

/// On one line and trimmed. Blank text is no answer.
pub(crate) fn tidy(text: &str) -> Option<String> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}');
    let mut line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    line.truncate(line.floor_char_boundary(MAX_TEXT_BYTES));
    // What is left of a character that the text was cut within.
    line.truncate(line.trim_end_matches([char::REPLACEMENT_CHARACTER, ' ']).len());
    (!line.is_empty()).then_some(line)
}

pub(crate) fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
        && url.username().is_empty()
        && url.password().is_none()
        && url.as_str().len() <= MAX_URL_BYTES
}

/// The host as people say it.
pub(crate) fn domain(url: &Url) -> &str {
    let host = url.host_str().unwrap_or_default();
    host.strip_prefix("www.").unwrap_or(host)
}

/// Whether they differ in no more than scheme and `www.`.
pub(crate) fn same_site(one: &Url, other: &Url) -> bool {
    domain(one) == domain(other) && one.port() == other.port()
}

/// Whether they are on one site and at one path, whatever their queries.
pub(crate) fn same_place(one: &Url, other: &Url) -> bool {
    same_site(one, other) && same_path(one, other)
}

/// Whether they differ in no more than a trailing slash, and in how they are escaped.
pub(crate) fn same_path(one: &Url, other: &Url) -> bool {
    let [one, other] = [one, other].map(|url| percent_decode_str(url.path().trim_end_matches('/')));
    one.eq(other)
}

pub(crate) fn pixels(text: &str) -> Option<u32> {
    text.trim().trim_end_matches("px").parse().ok().filter(|&pixels| pixels > 0)
}

pub(crate) fn json_pixels(size: &Value) -> Option<u32> {
    let number = || size.as_u64()?.try_into().ok().filter(|&pixels| pixels > 0);
    size.as_str().map_or_else(number, pixels)
}
