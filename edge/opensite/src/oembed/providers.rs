//! The public list of oEmbed providers, for pages that do not link to theirs.

use url::{Position, Url};

/// Each line has a host's last two labels, an endpoint, and the patterns of its pages without their schemes.
const PROVIDERS: &str = include_str!("providers.txt");

pub(super) fn oembed_of(page: &Url) -> Option<Url> {
    let host = page.domain()?;
    let site = host.rmatch_indices('.').nth(1).map_or(host, |(dot, _)| &host[dot + 1..]);
    let start = memchr::memmem::find(PROVIDERS.as_bytes(), format!("\n{site} ").as_bytes())?;
    let lines = PROVIDERS[start + 1..].lines();
    let endpoint =
        lines.map_while(|line| line.strip_prefix(site)?.strip_prefix(' ')).find_map(|line| {
            let (endpoint, patterns) = line.split_once(' ')?;
            patterns.split(' ').any(|pattern| covers(pattern, host, page)).then_some(endpoint)
        })?;
    let mut url = Url::parse(endpoint).ok()?;
    url.query_pairs_mut().append_pair("url", page.as_str()).append_pair("format", "json");
    Some(url)
}

/// The host is matched apart, so that a star in it cannot reach into the path.
fn covers(pattern: &str, host: &str, page: &Url) -> bool {
    let (hosts, paths) = pattern.split_at(pattern.find('/').unwrap_or(pattern.len()));
    (matches(hosts, host) || hosts.strip_prefix("*.") == Some(host))
        && matches(paths, &page[Position::BeforePath..])
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    between.is_some_and(|text| {
        middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1)).is_some()
    })
}
