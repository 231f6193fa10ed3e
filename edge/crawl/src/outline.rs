//! What a crawl needs of a page: where it leads, and what tells it from others.

use std::collections::{BTreeSet, HashSet};

use http::{HeaderMap, header};
use sitely_extract::{FlatNode, FlatTree, Limits, decode};
use sitely_prose::View;
use url::Url;

use crate::digest::digest;
use crate::spelling::{plain_path, site_of};

const MAX_LINKS: usize = 10_000;
const MAX_LINK_BYTES: usize = 2048;
const MAX_FEEDS: usize = 5;
const MAX_TEXT_BYTES: usize = 1 << 20;
/// These, and their first three letters or more, are left out of a page's wording.
const CALENDAR_WORDS: [&str; 19] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

/// What a crawl needs of a page.
#[derive(Debug, Clone)]
pub struct Outline {
    /// The URL that answered.
    pub url: Url,
    /// Those that may be followed, each once, in the page's order.
    pub links: Vec<Url>,
    /// Its RSS and Atom feeds.
    pub feeds: Vec<Url>,
    pub(crate) canonical: Option<Url>,
    /// A digest of its title, its text and its pictures' paths.
    pub(crate) text: String,
    /// The same, but for the order of the words, and without numbers and dates.
    pub(crate) wording: String,
}

impl Outline {
    /// Of a response's whole body. Only HTML has links.
    pub fn of(url: &Url, headers: &HeaderMap, body: &[u8], limits: Limits) -> Self {
        let content_type = headers.get(header::CONTENT_TYPE).and_then(|own| own.to_str().ok());
        let (links, feeds, url) = (Vec::new(), Vec::new(), url.clone());
        if content_type.is_some_and(|own| !own.to_ascii_lowercase().contains("html")) {
            let text = digest([if body.is_empty() { url.as_str().as_bytes() } else { body }]);
            return Self { url, links, feeds, canonical: None, wording: text.clone(), text };
        }
        let source = decode(body, content_type);
        let tree = FlatTree::parse(&source, limits);
        let (text, wording) = digests(&tree);
        let mut outline = Self { url, links, feeds, canonical: None, text, wording };
        outline.find_links(&tree);
        let tags = headers.get_all("x-robots-tag").into_iter().filter_map(|own| own.to_str().ok());
        let metas = named(&tree, "meta")
            .filter(|meta| meta.attribute("name").is_some_and(|name| is_for_us(&name)));
        let rules = metas.filter_map(|meta| meta.attribute("content"));
        if tags.map(Into::into).chain(rules).any(|rules| says_nofollow(&rules)) {
            (outline.links, outline.feeds) = Default::default();
        }
        outline
    }

    /// The same for two pages with the same text, if they differ only in their queries or name one canonical page.
    pub fn twin_key(&self) -> String {
        let url = self.canonical.as_ref().unwrap_or(&self.url);
        digest(["twin", site_of(url), &plain_path(url).to_lowercase(), &self.text])
    }

    /// The same, told from others by a digest of its typed data, which may be all in its scripts.
    #[must_use]
    pub fn with_data(self, digest: &str) -> Self {
        Self { text: digest.to_owned(), wording: digest.to_owned(), ..self }
    }

    fn find_links(&mut self, tree: &FlatTree<'_>) {
        let base =
            named(tree, "base").find_map(|base| self.url.join(&base.attribute("href")?).ok());
        let (base, mut met) = (base.unwrap_or(self.url.clone()), HashSet::new());
        for node in tree.nodes(tree.indices()) {
            let has = |name: &str, word: &str| {
                let words = node.attribute(name).unwrap_or_default();
                words
                    .split([' ', '\t', '\n', ',', '/', '+'])
                    .any(|own| own.eq_ignore_ascii_case(word))
            };
            let target = match node.name() {
                "a" | "area" | "link" => node.attribute("href"),
                "frame" => node.attribute("src"),
                "meta" if has("http-equiv", "refresh") => {
                    node.attribute("content").and_then(|content| {
                        Some(
                            content
                                .split_once('=')?
                                .1
                                .trim()
                                .trim_matches(['\'', '"'])
                                .to_owned()
                                .into(),
                        )
                    })
                }
                _ => None,
            };
            let url = target
                .filter(|own| own.len() <= MAX_LINK_BYTES)
                .and_then(|own| base.join(&own).ok());
            let Some(mut url) = url.filter(|url| matches!(url.scheme(), "http" | "https")) else {
                continue;
            };
            url.set_fragment(None);
            match node.name() {
                "link" if has("rel", "canonical") => _ = self.canonical.get_or_insert(url),
                "link"
                    if has("rel", "alternate") && (has("type", "rss") || has("type", "atom")) =>
                {
                    self.feeds.extend((self.feeds.len() < MAX_FEEDS).then_some(url));
                }
                "link" if !has("rel", "next") && !has("rel", "prev") => {}
                _ if has("rel", "nofollow") || self.links.len() == MAX_LINKS => {}
                _ => self.links.extend(met.insert(url.clone()).then_some(url)),
            }
        }
    }
}

fn named<'t>(tree: &'t FlatTree<'_>, name: &'static str) -> impl Iterator<Item = FlatNode<'t>> {
    tree.nodes(tree.indices()).filter(move |node| node.name() == name)
}

fn is_for_us(agent: &str) -> bool {
    ["robots", "sitely"].iter().any(|own| agent.trim().eq_ignore_ascii_case(own))
}

/// In a header, the rules may follow the name of the one crawler that they are for.
fn says_nofollow(rules: &str) -> bool {
    let rules = rules.to_ascii_lowercase();
    let is_rule =
        |name: &str| name.contains(',') || name.starts_with("max-") || name == "unavailable_after";
    let rules = match rules.split_once(':') {
        Some((agent, rest)) if is_for_us(agent) => rest,
        Some((agent, _)) if !is_rule(agent.trim()) => "",
        _ => &rules,
    };
    rules
        .split(',')
        .any(|rule| rule.trim() == "none" || rule.split(' ').any(|word| word == "nofollow"))
}

fn digests(tree: &FlatTree<'_>) -> (String, String) {
    let title = named(tree, "title").next().and_then(|title| title.children().next());
    let title = title.map(FlatNode::text).unwrap_or_default();
    let text = format!("{title} {}", View::of(tree).text(tree.node(0), MAX_TEXT_BYTES));
    let sources = named(tree, "img").filter_map(|picture| picture.attribute("src"));
    let pictures = digest(sources.map(|own| own.split('?').next().unwrap_or_default().to_owned()));
    let lower = text.to_lowercase();
    let is_date =
        |word: &str| word.len() >= 3 && CALENDAR_WORDS.iter().any(|own| own.starts_with(word));
    let words = lower.split(|c: char| !c.is_alphanumeric());
    // A word with a digit is a number or an id. But some scripts have no spaces, and there only the digits go.
    let words =
        words.filter(|word| !(word.is_ascii() && word.contains(char::is_numeric) || is_date(word)));
    let words: BTreeSet<_> = words.flat_map(|word| word.split(char::is_numeric)).collect();
    (digest([&text, &pictures]), digest(words.into_iter().chain([pictures.as_str()])))
}
