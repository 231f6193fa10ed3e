//! The addresses in a page's tags, which its templates often get wrong.

use percent_encoding::percent_decode_str;
use url::{Host, Url};

use crate::text::{domain, is_web, same_site};

/// What programs print for a value that they do not have.
const NO_VALUE: [&str; 6] = ["undefined", "null", "None", "NaN", "false", "[object Object]"];
/// The start of a placeholder that was never filled in.
const PLACEHOLDERS: [&str; 6] = ["{{", "${", "{%", "<%", "<?", "#{"];
const LOCAL_SUFFIXES: [&str; 5] = ["localhost", "localdomain", "local", "internal", "lan"];
/// Those that no file's name ends in.
const COMMON_DOMAINS: [&str; 9] = ["com", "net", "org", "edu", "gov", "io", "co", "uk", "de"];

/// The http or https address that `reference` stands for, unless no visitor of `base` could use it.
pub(crate) fn web_url(base: &Url, reference: &str) -> Option<Url> {
    let reference = Some(reference.trim()).filter(|text| !text.is_empty())?;
    let url = match lacks_scheme(base, reference) {
        true => base.join(&format!("//{reference}")),
        false => base.join(reference),
    };
    url.ok().filter(|url| {
        is_web(url)
            && (url == base
                || !has_hole(url, base)
                    && (!is_on_test_domain(url)
                        || url.scheme() == "https"
                        || is_on_test_domain(base))
                    && (!is_local(url) || is_local(base) || same_site(url, base)))
    })
}

/// Local servers for development, such as Valet, name their sites so.
fn is_on_test_domain(url: &Url) -> bool {
    url.domain().is_some_and(|name| name.ends_with(".test"))
}

/// `example.com/a` is a relative path to a browser, and never to its author.
fn lacks_scheme(base: &Url, reference: &str) -> bool {
    let (first, has_path) =
        reference.split_once('/').map_or((reference, false), |(first, _)| (first, true));
    let name = first.to_ascii_lowercase();
    let is_own =
        name.strip_suffix(domain(base)).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    let is_common = name
        .rsplit_once('.')
        .is_some_and(|(rest, last)| !rest.is_empty() && COMMON_DOMAINS.contains(&last));
    name.contains('.')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-'))
        && (is_own || has_path && (is_common || name.starts_with("www.")))
}

/// A word that the page's own address has is its subject: `/wiki/null` is a page.
fn has_hole(url: &Url, base: &Url) -> bool {
    let decoded = |url: &Url| percent_decode_str(url.as_str()).decode_utf8_lossy().into_owned();
    let (text, own) = (decoded(url), decoded(base));
    let path = text.split(['?', '#']).next().unwrap_or_default();
    let is_hole = |part: &str| {
        let stem = part.split('.').next().unwrap_or(part);
        let is_joined = part.contains('.') && part.ends_with("undefined");
        (NO_VALUE.contains(&stem) || is_joined || part.starts_with('{') && part.ends_with('}'))
            && !own.contains(part)
    };
    path.split('/').any(is_hole)
        || PLACEHOLDERS.iter().any(|mark| text.contains(mark) && !own.contains(mark))
}

/// The host of an address that only its author's own machine or network can reach.
pub(crate) fn local_host(reference: &str) -> Option<String> {
    let url = Url::parse(reference.trim()).ok().filter(is_web)?;
    (is_local(&url) || is_on_test_domain(&url)).then(|| url.authority().to_owned())
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name
            .trim_end_matches('.')
            .rsplit_once('.')
            .is_none_or(|(_, last)| LOCAL_SUFFIXES.contains(&last)),
        Some(Host::Ipv4(ip)) => {
            ip.is_loopback() || ip.is_private() || ip.is_unspecified() || ip.is_link_local()
        }
        Some(Host::Ipv6(ip)) => {
            ip.is_loopback()
                || ip.is_unique_local()
                || ip.is_unspecified()
                || ip.is_unicast_link_local()
        }
        None => true,
    }
}
