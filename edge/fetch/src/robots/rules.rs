//! What a robots.txt says to one crawler, by RFC 9309 and with the slips that Google's parser forgives.

use std::time::Duration;

use percent_encoding::percent_decode;
use url::{Position, Url};

use crate::ContentSignal;

/// The least that the RFC lets a crawler read.
pub(super) const MAX_BYTES: usize = 500 * 1024;

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Agent,
    Allow,
    Disallow,
    Delay,
    Signal,
    Sitemap,
}

const SPELLINGS: [(Key, &[&str]); 6] = [
    (Key::Agent, &["user-agent", "user agent", "useragent"]),
    (Key::Allow, &["allow", "alow", "allaw"]),
    (Key::Disallow, &["disallow", "dissallow", "dissalow", "disalow", "diasllow", "disallaw"]),
    (Key::Delay, &["crawl-delay", "crawl delay", "crawldelay"]),
    (Key::Signal, &["content-signals", "content-signal"]),
    (Key::Sitemap, &["sitemaps", "sitemap", "site-map", "site map"]),
];

/// The rules of the groups that name a crawler, or else of those for `*`.
#[derive(Default)]
#[doc(hidden)]
pub struct RobotsRules<'t> {
    /// Each pattern, and whether it allows.
    rules: Vec<(&'t str, bool)>,
    pub crawl_delay: Option<Duration>,
    /// Each list of signals, after the path that it is for if it has one.
    signals: Vec<&'t str>,
}

impl<'t> RobotsRules<'t> {
    /// A file addresses a crawler by the first word of its `user_agent`.
    pub fn new(text: &'t str, user_agent: &str) -> Self {
        let name = product_token(user_agent);
        let names_it =
            |agent: &str| !name.is_empty() && product_token(agent).eq_ignore_ascii_case(name);
        let is_named = records(text).any(|(key, agent)| key == Key::Agent && names_it(agent));
        let applies = |agent: &str| {
            if is_named { names_it(agent) } else { agent.split_whitespace().next() == Some("*") }
        };
        // Only a rule ends a group's list of agents. A delay or a signal is meant for those straight above it, though.
        let (mut all, mut in_group, mut is_addressed) = (Self::default(), false, false);
        let (mut follows_rule, mut follows_agent) = (true, false);
        for (key, value) in records(text).filter(|(key, _)| *key != Key::Sitemap) {
            match key {
                Key::Agent => {
                    in_group = applies(value) || in_group && !follows_rule;
                    is_addressed = applies(value) || is_addressed && follows_agent;
                    follows_rule = false;
                }
                Key::Delay => {
                    let delay = value
                        .parse()
                        .ok()
                        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
                    all.crawl_delay =
                        all.crawl_delay.into_iter().chain(delay.filter(|_| is_addressed)).min();
                }
                Key::Signal => all.signals.extend(is_addressed.then_some(value)),
                _ => {
                    all.rules.extend(
                        (in_group && !value.is_empty()).then_some((value, key == Key::Allow)),
                    );
                    follows_rule = true;
                }
            }
            follows_agent = key == Key::Agent;
        }
        all
    }

    pub fn content_signal(&self, url: &Url) -> ContentSignal {
        let mut signal = ContentSignal::default();
        for line in &self.signals {
            let (pattern, list) =
                line.split_once(' ').filter(|_| line.starts_with('/')).unwrap_or(("/", line));
            if is_match(pattern, false, url.path()) {
                signal.add(list);
            }
        }
        signal
    }

    /// The longest pattern that matches decides, and of equals one that allows.
    pub fn allows(&self, url: &Url) -> bool {
        let path = comparable(&url[Position::BeforePath..Position::AfterQuery], false);
        let matching = self.rules.iter().filter_map(|&(pattern, allows)| {
            let (open, is_anchored) =
                pattern.strip_suffix('$').map_or((pattern, false), |open| (open, true));
            let root = if open.starts_with(['/', '*']) { "" } else { "/" };
            let open = comparable(&[root, open].concat(), true);
            is_match(&open, is_anchored, &path)
                .then_some((open.len() + usize::from(is_anchored), allows))
        });
        url.path() == "/robots.txt" || matching.max().is_none_or(|(_, allows)| allows)
    }
}

pub(super) fn sitemaps(text: &str) -> Vec<Url> {
    records(text)
        .filter(|(key, _)| *key == Key::Sitemap)
        .filter_map(|(_, url)| url.parse().ok())
        .collect()
}

fn records(text: &str) -> impl Iterator<Item = (Key, &str)> {
    // The line that the limit cuts could say the opposite of what it was meant to.
    let end = if text.len() > MAX_BYTES {
        text[..text.floor_char_boundary(MAX_BYTES + 1)].rfind(['\n', '\r'])
    } else {
        Some(text.len())
    };
    text[..end.unwrap_or_default()].split(['\n', '\r']).filter_map(|line| {
        let line = line
            .split('#')
            .next()?
            .trim_start_matches(['\u{feff}', char::REPLACEMENT_CHARACTER])
            .trim();
        let spellings = SPELLINGS
            .iter()
            .flat_map(|(key, spellings)| spellings.iter().map(move |own| (*key, own)));
        spellings.into_iter().find_map(|(key, spelling)| {
            let (written, rest) = line.split_at_checked(spelling.len())?;
            let value = rest.trim_start().strip_prefix(':').or(rest.strip_prefix([' ', '\t']))?;
            written.eq_ignore_ascii_case(spelling).then_some((key, value.trim()))
        })
    })
}

/// `sitely` of `sitely/0.1 (+https://example.com)`.
#[doc(hidden)]
pub fn product_token(agent: &str) -> &str {
    agent
        .split(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_'))
        .next()
        .unwrap_or_default()
}

/// One spelling for all that mean the same. Only what has a meaning of its own unescaped stays escaped.
fn comparable(text: &str, is_pattern: bool) -> String {
    let (mut spelled, mut rest, mut in_query) = (String::new(), text.as_bytes(), false);
    while let Some(&first) = rest.first() {
        let escaped = rest.get(..3).filter(|_| first == b'%').and_then(|escape| {
            let mut decoded = percent_decode(escape);
            decoded.next().filter(|_| decoded.next().is_none())
        });
        let byte = escaped.unwrap_or(first);
        let is_plain = match byte {
            b'*' => is_pattern && escaped.is_none(),
            b'/' | b'?' => in_query || escaped.is_none(),
            b'%' => false,
            _ => byte.is_ascii_graphic(),
        };
        in_query |= byte == b'?' && is_plain;
        if is_plain {
            spelled.push(byte.into())
        } else {
            spelled.push_str(percent_encoding::percent_encode_byte(byte))
        }
        rest = &rest[if escaped.is_some() { 3 } else { 1 }..];
    }
    spelled
}

fn is_match(pattern: &str, is_anchored: bool, path: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(rest) = path.strip_prefix(parts.next().unwrap_or_default()) else { return false };
    let Some(last) = parts.next_back() else { return !is_anchored || rest.is_empty() };
    let rest = parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1));
    rest.is_some_and(|rest| if is_anchored { rest.ends_with(last) } else { rest.contains(last) })
}
