//! The many ways to spell one page's address.

use url::Url;

use crate::digest::digest;

/// Parameters that say who is visiting, or from where. [`sitely_site::parse_url`] has dropped the commonest already.
const VISITOR_PARAMETERS: [&str; 14] = [
    "_hsenc",
    "_hsmi",
    "cfid",
    "cftoken",
    "jsessionid",
    "mkt_tok",
    "oscsid",
    "phpsessid",
    "ref",
    "ref_src",
    "referrer",
    "replytocom",
    "srsltid",
    "zenid",
];
const VISITOR_PREFIXES: [&str; 4] = ["aspsessionid", "mtm_", "pk_", "utm_"];
/// With a short value these may name a story or a talk.
const SESSION_PARAMETERS: [&str; 4] = ["session", "session_id", "sessionid", "sid"];
const MIN_SESSION_BYTES: usize = 12;
const INDEX_FILES: [&str; 5] =
    ["index.html", "index.htm", "index.php", "default.aspx", "default.asp"];

/// The same for two URLs that differ only in their scheme, `www.`, slashes, an index file, the order of their
/// parameters, or what they say of the visitor.
pub fn page_key(url: &Url) -> String {
    let url = without_visitor(url.clone());
    let mut pairs: Vec<_> =
        url.query_pairs().map(|(name, value)| format!("{name}={value}")).collect();
    pairs.sort();
    pairs.dedup();
    digest([site_of(&url), &plain_path(&url)].into_iter().chain(pairs.iter().map(String::as_str)))
}

/// Its host and port, without `www.`.
pub(crate) fn site_of(url: &Url) -> &str {
    url.authority().strip_prefix("www.").unwrap_or(url.authority())
}

pub(crate) fn plain_path(url: &Url) -> String {
    let mut segments: Vec<_> = url.path().split('/').filter(|own| !own.is_empty()).collect();
    segments.pop_if(|last| INDEX_FILES.iter().any(|file| last.eq_ignore_ascii_case(file)));
    segments.join("/")
}

pub(crate) fn without_visitor(mut url: Url) -> Url {
    if let Some(start) = url.path().to_ascii_lowercase().find(";jsessionid=") {
        let path = url.path()[..start].to_owned();
        url.set_path(&path);
    }
    let is_of_page = |pair: &&str| {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        let name = &*name.to_ascii_lowercase();
        !(VISITOR_PARAMETERS.contains(&name)
            || VISITOR_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            || SESSION_PARAMETERS.contains(&name) && value.len() >= MIN_SESSION_BYTES)
    };
    let query =
        url.query().unwrap_or_default().split('&').filter(is_of_page).collect::<Vec<_>>().join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    url
}
