//! Cookies for the length of one redirect chain, since some sites redirect until theirs comes back.
//!
//! Ready-made jars read the system clock, which panics in wasm.

use cookie::Cookie;
use http::{HeaderMap, HeaderValue, header};
use jiff::Timestamp;
use url::Url;

const MAX_COOKIES: usize = 50;
const MAX_COOKIE_BYTES: usize = 4096;

#[derive(Default)]
pub(crate) struct CookieJar(Vec<StoredCookie>);

struct StoredCookie {
    name: String,
    value: String,
    domain: String,
    with_subdomains: bool,
    path: String,
    secure: bool,
}

impl CookieJar {
    pub(crate) fn store(&mut self, url: &Url, headers: &HeaderMap, now: Timestamp) {
        let host = url.host_str().unwrap_or_default();
        let lines =
            headers.get_all(header::SET_COOKIE).iter().filter_map(|line| line.to_str().ok());
        for cookie in lines
            .filter(|line| line.len() <= MAX_COOKIE_BYTES)
            .filter_map(|line| Cookie::parse(line).ok())
        {
            let domain = cookie.domain().map(str::to_ascii_lowercase);
            if domain.as_ref().is_some_and(|domain| {
                domain != host && !(domain.contains('.') && is_subdomain(host, domain))
            }) {
                continue;
            }
            let folder = url.path().rsplit_once('/').map_or("", |(folder, _)| folder);
            let stored = StoredCookie {
                name: cookie.name().to_owned(),
                value: cookie.value().to_owned(),
                with_subdomains: domain.is_some(),
                domain: domain.unwrap_or_else(|| host.to_owned()),
                path: cookie
                    .path()
                    .filter(|path| path.starts_with('/'))
                    .unwrap_or(folder)
                    .trim_end_matches('/')
                    .to_owned(),
                secure: cookie.secure().unwrap_or(false),
            };
            self.0.retain(|own| {
                (&own.name, &own.domain, &own.path) != (&stored.name, &stored.domain, &stored.path)
            });
            let has_passed = || {
                cookie
                    .expires_datetime()
                    .is_some_and(|expiry| expiry.unix_timestamp() <= now.as_second())
            };
            if !cookie.max_age().map_or_else(has_passed, |age| !age.is_positive())
                && self.0.len() < MAX_COOKIES
            {
                self.0.push(stored);
            }
        }
    }

    pub(crate) fn add_to(&self, headers: &mut HeaderMap, url: &Url) {
        let host = url.host_str().unwrap_or_default();
        let applies = |stored: &&StoredCookie| {
            (stored.domain == host || stored.with_subdomains && is_subdomain(host, &stored.domain))
                && url
                    .path()
                    .strip_prefix(&stored.path)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
                && (!stored.secure || url.scheme() == "https")
        };
        let pairs: Vec<_> = self
            .0
            .iter()
            .filter(applies)
            .map(|stored| format!("{}={}", stored.name, stored.value))
            .collect();
        let line = HeaderValue::try_from(pairs.join("; ")).ok().filter(|line| !line.is_empty());
        headers.extend(line.map(|line| (header::COOKIE, line)));
    }
}

fn is_subdomain(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|prefix| prefix.ends_with('.'))
}
