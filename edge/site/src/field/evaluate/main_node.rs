//! The page's own node, among those of its type: its product, and not a related one.

use serde_json::Value;
use sitely_values::words;
use url::Url;

use super::{Evaluator, Item, Values, Wait};
use crate::field::property::at;
use crate::scalar::Scalar;

/// Where a node says which page it is on.
const ADDRESSES: [&str; 5] =
    ["url", "mainEntityOfPage", "offers.url", "hasVariant.url", "hasVariant.offers.url"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    AtThisUrl,
    AtCanonicalUrl,
    NamedAsTitle,
    NamedInTitle,
    None,
    OfAnotherPage,
}

impl Evaluator<'_> {
    /// A node at the page's own URL comes first whatever follows, so it alone needs no waiting.
    pub(super) fn main_nodes<'s>(&self, mut nodes: Values<'s>, clues: [usize; 3]) -> Values<'s> {
        let (url, matches) =
            (&self.page.response.url, clues.map(|query| &self.page.matches[query]));
        let [canonical, title, heading] =
            matches.map(|own| own.found.first().and_then(|found| found.value.as_str()));
        let canonical = canonical.and_then(|href| url.join(href).ok());
        let titles: Vec<_> = title
            .into_iter()
            .chain(heading)
            .map(words)
            .filter(|title| !title.trim().is_empty())
            .collect();
        let claim = |item: &Item<'_>| {
            let Item::Value(node) = item else { return Claim::None };
            let addresses = addresses(node, url);
            let names = ["name", "headline", "title"]
                .iter()
                .filter_map(|key| Scalar::String.text_of(node.get(key)?));
            let names: Vec<_> = names.map(|name| words(&name)).collect();
            let is_named = |test: fn(&String, &String) -> bool| {
                names.iter().any(|name| titles.iter().any(|title| test(name, title)))
            };
            match () {
                () if addresses.iter().any(|own| is_same_page(own, url)) => Claim::AtThisUrl,
                () if addresses.iter().any(|own| {
                    canonical.as_ref().is_some_and(|other| is_same_page(own, other))
                }) =>
                {
                    Claim::AtCanonicalUrl
                }
                () if is_named(|name, title| name == title) => Claim::NamedAsTitle,
                () if is_named(|name, title| title.contains(name) || name.contains(title)) => {
                    Claim::NamedInTitle
                }
                () if !titles.is_empty()
                    && addresses
                        .iter()
                        .any(|own| own.host() == url.host() && own.path() != "/") =>
                {
                    Claim::OfAnotherPage
                }
                () => Claim::None,
            }
        };
        let unsettled = clues.into_iter().find(|query| !self.page.matches[*query].settled);
        let wait = nodes.wait.or(unsettled.map(|query| Wait { query, seen: None }));
        let least = if wait.is_some() { Claim::AtThisUrl } else { Claim::None };
        let mut ranked: Vec<_> = nodes
            .items
            .drain(..)
            .map(|item| (claim(&item), item))
            .filter(|(own, _)| *own <= least)
            .collect();
        ranked.sort_by_key(|(claim, _)| *claim);
        Values { items: ranked.into_iter().map(|(_, item)| item).collect(), wait }
    }
}

/// An `@id` such as `#product` says nothing: every product on a page may have one.
fn addresses(node: &Value, base: &Url) -> Vec<Url> {
    let ids = if node.get("url").is_none() { at(node, "@id") } else { Vec::new() };
    let found: Vec<_> = ADDRESSES.iter().flat_map(|path| at(node, path)).chain(ids).collect();
    let texts = found.iter().filter_map(|address| Scalar::Url.text_of(address));
    texts
        .filter(|text| text.starts_with(['/', 'h']))
        .filter_map(|text| base.join(&text).ok())
        .collect()
}

/// Hosts differ between mirrors, and a query gains variants and trackers. A parameter that both have has to agree.
fn is_same_page(one: &Url, other: &Url) -> bool {
    one.path().trim_end_matches('/') == other.path().trim_end_matches('/')
        && one
            .query_pairs()
            .all(|(name, value)| other.query_pairs().all(|(own, its)| own != name || its == value))
}
