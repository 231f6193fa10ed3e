//! URLs as people type them, brought to the one form that is fetched and cached.

use percent_encoding::percent_decode_str;
use url::{ParseError, Url};

use crate::quoted;

/// The longest URL that is accepted.
pub const MAX_URL_BYTES: usize = 8 * 1024;

/// Query parameters that only tell a site where its visitor came from. `utm_*` are dropped too.
const TRACKING_PARAMETERS: [&str; 14] = [
    "_ga", "_gl", "dclid", "fbclid", "gbraid", "gclid", "igshid", "mc_cid", "mc_eid", "msclkid",
    "ttclid", "twclid", "wbraid", "yclid",
];

/// Why some text is not a URL that can be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{url} is not a usable URL: {reason}")]
pub struct UrlError {
    url: String,
    reason: String,
}

/// Parses and normalises a URL. A missing scheme means https. The fragment and tracking parameters
/// are dropped, and percent-encoding in the path is made uniform.
///
/// # Errors
/// It is malformed, not http or https, carries credentials, or is longer than [`MAX_URL_BYTES`].
pub fn parse_url(text: &str) -> Result<Url, UrlError> {
    let fail = |reason: &str| UrlError { url: quoted(text), reason: reason.to_owned() };
    let too_long = || fail(&format!("it is longer than the limit of {MAX_URL_BYTES} bytes"));
    let text = &*as_meant(text);
    if text.len() > MAX_URL_BYTES {
        return Err(too_long());
    }
    // `example.com:8080/` parses, with `example.com` for a scheme.
    let bare = text.trim_start_matches("//");
    let starts_with_host = bare
        .split(['/', ':', '?', '#'])
        .next()
        .is_some_and(|first| first.contains('.') || first == "localhost");
    let parsed =
        if starts_with_host { Url::parse(&format!("https://{bare}")) } else { Url::parse(text) };
    let mut url = parsed.map_err(|error| match error {
        ParseError::RelativeUrlWithoutBase => fail("it has no host name"),
        error => fail(&error.to_string()),
    })?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(fail("only http and https are read"));
    }
    if matches!(url.host_str(), Some("http" | "https")) {
        return Err(fail("it has two schemes"));
    }
    if !url.username().is_empty() || url.password().is_some() {
        let url = quoted(&format!("…@{}", url.host_str().unwrap_or_default()));
        return Err(UrlError { url, reason: "it carries a user name or password".to_owned() });
    }
    if let Some(host) = url.domain().and_then(|domain| domain.strip_suffix('.')).map(str::to_owned)
    {
        url.set_host(Some(&host)).map_err(|error| fail(&error.to_string()))?;
    }
    url.set_path(&uniform_escapes(url.path()));
    retain_query(&mut url, |name| {
        !name.starts_with("utm_") && !TRACKING_PARAMETERS.contains(&name)
    });
    if url.as_str().len() > MAX_URL_BYTES { Err(too_long()) } else { Ok(url) }
}

/// Without what comes along when a URL is copied from a mail or a chat: its wrapping, spaces, and marks that cannot be seen.
fn as_meant(pasted: &str) -> String {
    let is_mark = |c: char| matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
    // Within a path, joiners are part of Persian words and of emoji.
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{200c}' | '\u{200d}');
    let seen = pasted.replace(is_mark, "");
    let text = seen.trim_matches(is_blank);
    let unwrapped = [('<', '>'), ('"', '"'), ('\'', '\''), ('“', '”')]
        .into_iter()
        .find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close));
    let text =
        unwrapped.unwrap_or(text).split('#').next().unwrap_or_default().trim_matches(is_blank);
    match text.split_once("://") {
        Some((scheme, rest)) if !scheme.contains(['/', '?']) => {
            format!("{}://{}", scheme.trim_end(), rest.trim_start())
        }
        _ => text.to_owned(),
    }
}

/// Keeps the query parameters that `keep` names, spelled as they were.
pub(crate) fn retain_query(url: &mut Url, keep: impl Fn(&str) -> bool) {
    let pairs = url.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty());
    let kept: Vec<_> = pairs.filter(|pair| keep(pair.split('=').next().unwrap_or(pair))).collect();
    let query = kept.join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
}

/// RFC 3986, 6.2.2: escapes in upper case, and none for unreserved characters.
fn uniform_escapes(path: &str) -> String {
    let mut parts = path.split('%');
    let mut uniform = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (digits, rest) = part.split_at_checked(2).unwrap_or(("", part));
        match percent_decode_str(&format!("%{digits}")).collect::<Vec<_>>()[..] {
            [byte] if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => {
                uniform.push(byte.into())
            }
            [_] => uniform.extend(["%", &digits.to_ascii_uppercase()]),
            _ => uniform.extend(["%", digits]),
        }
        uniform.push_str(rest);
    }
    uniform
}
