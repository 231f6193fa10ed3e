//! What schema.org and Open Graph say of where a value stands, which one page cannot show.

use serde_json::{Value, json};

use super::candidate::merged;
use super::places::Hint;

/// The tag that is meant for each of these fields.
const OWN_TAGS: [(&str, &str); 2] =
    [("image", "meta[property='og:image']"), ("url", "link[rel='canonical']")];
/// A product has its price at one of these, by whether it has variants, a range of prices or a tax note.
const PRICES: [&str; 5] = [
    "offers.price",
    "offers.priceSpecification.price",
    "offers.lowPrice",
    "hasVariant.offers.price",
    "hasVariant.offers.priceSpecification.price",
];

pub(super) fn is_own_tag(css: &str, hint: &Hint) -> bool {
    OWN_TAGS.iter().any(|(name, tag)| css == *tag && hint.cost(name, 1) == 0)
}

/// The sources, and after them the other places that schema.org has for the same value.
pub(super) fn with_other_spellings(mut sources: Vec<Value>) -> Vec<Value> {
    let is_price = |source: &&Value| PRICES.iter().any(|path| source["property"] == *path);
    let Some(found) = sources.iter().find(is_price).cloned() else { return sources };
    for path in PRICES {
        if !sources.iter().any(|source| source["property"] == path) {
            sources.push(merged(&[&found, &json!({"property": path})]));
        }
    }
    sources
}
