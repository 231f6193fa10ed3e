//! What one cell or line of a list is.

use sitely_site::parse_url;
use url::Host;

const HEADINGS: [&str; 13] = [
    "url", "urls", "uri", "link", "links", "href", "loc", "address", "website", "websites", "page",
    "pages", "domain",
];

/// Without the space, the invisible marks and the quotes round it.
pub(super) fn unquoted(text: &str) -> String {
    let is_padding =
        |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}');
    let text = text.trim_matches(is_padding);
    match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) => inner.replace("\"\"", "\"").trim_matches(is_padding).to_owned(),
        None => text.to_owned(),
    }
}

pub(super) fn starts_with_scheme(text: &str) -> bool {
    let start = text.get(..8).unwrap_or(text).to_ascii_lowercase();
    start.starts_with("http://") || start.starts_with("https://")
}

/// Without a scheme, a price or a version would pass for an IP address.
pub(super) fn is_url(text: &str) -> bool {
    let has_name = |name: &str| {
        let ending = name.rsplit('.').next().unwrap_or_default();
        ending.starts_with("xn--") || ending.len() > 1 && ending.chars().all(char::is_alphabetic)
    };
    starts_with_scheme(text)
        || parse_url(text)
            .is_ok_and(|url| matches!(url.host(), Some(Host::Domain(name)) if has_name(name)))
}

/// The lower, the more surely a column with this heading is the one to read.
pub(super) fn heading_rank(text: &str) -> Option<usize> {
    let text = text.to_lowercase();
    let words: Vec<_> =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    match words[..] {
        _ if is_url(&text) => None,
        [word] => HEADINGS.iter().position(|own| *own == word),
        ["page" | "web" | "source" | "target", last] if HEADINGS.contains(&last) => {
            Some(HEADINGS.len())
        }
        _ => None,
    }
}

pub(super) fn is_heading(text: &str) -> bool {
    heading_rank(text).is_some()
}
