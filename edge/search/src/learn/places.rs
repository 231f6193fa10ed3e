//! Where a value is: in which elements, and at which paths of the page's data.

use serde_json::{Value, json};
use sitely_extract::Take;

use super::candidate::merged;
use crate::page::json_path::{self, Turn};
use crate::page::names::words_in;
use crate::page::{Id, Page};
use crate::value::{Fit, Kind, Sought};

const MAX_PLACES: usize = 24;
/// Each group's words mean the same in a field's name, a class and a key.
const SYNONYMS: [&str; 10] = [
    "title name headline heading h1",
    "author by byline creator user owner artist seller developer channel",
    "brand vendor manufacturer maker",
    "image img picture photo cover poster thumbnail",
    "description summary abstract text body",
    "date published time created released release",
    "price amount cost",
    "rating score stars votes vote upvote points",
    "url link href",
    "tag keyword topic genre category",
];

/// An element's text or attribute that gives the value.
pub(super) struct Place {
    pub(super) id: Id,
    /// With the keys that read it.
    pub(super) fit: Fit,
}

/// What a field's name says about where its value belongs.
pub(super) struct Hint(Vec<String>);

impl Hint {
    pub(super) fn new(name: &str) -> Self {
        Self(stems(name.rsplit('.').next().unwrap_or(name)))
    }

    pub(super) fn is_id(&self) -> bool {
        self.0
            .last()
            .is_some_and(|word| ["id", "sku", "asin", "code", "number"].contains(&word.as_str()))
    }

    /// 0 if these names have one of its words, 1 for a synonym, and `otherwise` for neither.
    pub(super) fn cost(&self, names: &str, otherwise: u32) -> u32 {
        let theirs = stems(names);
        let shares = |group: &&str| {
            [&self.0, &theirs]
                .iter()
                .all(|words| stems(group).iter().any(|word| words.contains(word)))
        };
        if self.0.iter().any(|word| {
            theirs.iter().any(|own| own == word || word.len() > 3 && own.contains(word.as_str()))
        }) {
            0
        } else if SYNONYMS.iter().any(shares) {
            1
        } else {
            otherwise
        }
    }
}

fn stems(name: &str) -> Vec<String> {
    words_in(name)
        .iter()
        .map(|word| {
            word.strip_suffix("ies")
                .map_or(word.trim_end_matches('s').to_owned(), |stem| format!("{stem}y"))
        })
        .collect()
}

/// The likeliest first.
pub(super) fn in_markup(
    page: &Page<'_>,
    sought: &Sought<'_>,
    hint: &Hint,
    scope: Option<Id>,
) -> Vec<Place> {
    let mut places = Vec::new();
    for id in page.span(scope) {
        let node = &page.nodes[id];
        let mut add = |fits: Vec<Fit>, cost: u32, keys: Value| {
            places.extend(fits.into_iter().map(|fit| Place {
                id,
                fit: Fit { cost: cost + fit.cost, keys: merged(&[&keys, &fit.keys]) },
            }));
        };
        let fits = sought.fits(node.text());
        if !fits.is_empty() && fits.iter().all(|fit| fit.cost > 0) && node.end > id + 1 {
            for (take, name) in [(Take::OwnText, "own_text"), (Take::Lines, "lines")] {
                let text = node.element.take(take).unwrap_or_default();
                let text = text
                    .as_str()
                    .unwrap_or_default()
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" ");
                add(
                    sought.fits(&text).into_iter().filter(|fit| fit.cost == 0).collect(),
                    1,
                    json!({"take": name}),
                );
            }
        }
        // What only wraps the value may hold more on another page.
        let is_wrapper = !fits.is_empty()
            && (id + 1..node.end).any(|inner| page.nodes[inner].text() == node.text());
        let is_shown = fits.iter().any(|fit| fit.cost == 0);
        let has_better = !fits.is_empty()
            && !is_shown
            && (id + 1..node.end)
                .any(|inner| sought.fits(page.nodes[inner].text()).iter().any(|fit| fit.cost == 0));
        // A number that is shown may be rounded on another page, as 9.3k is. One in an attribute beside it will not be.
        let is_number = matches!(sought.kind, Kind::Integer | Kind::Number);
        add(
            fits,
            4 * u32::from(sought.kind == Kind::Url || has_better)
                + u32::from(is_wrapper)
                + u32::from(is_number),
            json!({}),
        );
        for (name, text) in node.attributes.iter().filter(|(name, _)| {
            !matches!(&**name, "class" | "id" | "style" | "d" | "width" | "height")
        }) {
            let fits = sought.fits(text.trim());
            let cost = match name.as_str() {
                _ if fits.is_empty() => continue,
                "content" | "datetime" => 0,
                _ if is_number && is_shown => 0,
                "href" | "src" => 8 * u32::from(sought.kind != Kind::Url),
                "title" | "alt" | "aria-label" | "value" => 3,
                other => 1 + hint.cost(other, if sought.is_common() { 12 } else { 4 }),
            };
            add(fits, cost, json!({"attr": name}));
        }
    }
    places.sort_by_cached_key(|Place { id, fit }| {
        let near = page.lineage(*id).take(3).flat_map(|id| &page.nodes[id].names);
        let names: Vec<_> = near.map(|name| name.css.as_str()).collect();
        fit.cost + hint.cost(&names.join(" "), 3)
    });
    places.truncate(MAX_PLACES);
    places
}

/// The likeliest first.
pub(super) fn in_json<'v>(
    value: &'v Value,
    sought: &Sought<'_>,
    hint: &Hint,
) -> Vec<(Vec<Turn<'v>>, Fit)> {
    let mut places = Vec::new();
    json_path::leaves(value, &mut Vec::new(), &mut |way, leaf| {
        for mut fit in sought.fits_leaf(leaf) {
            let keys = json_path::keys(way);
            let (nearest, unnamed) = (
                keys[keys.len().saturating_sub(2)..].join(" "),
                if sought.is_common() { 12 } else { 5 },
            );
            fit.cost += hint
                .cost(&nearest, unnamed)
                .min(1 + 2 * u32::from(!sought.is_item) + hint.cost(&keys.join(" "), unnamed));
            // The object round a price has its currency too.
            if let (Kind::Money, [around @ .., Turn::Key("price" | "amount" | "value")]) =
                (sought.kind, way)
            {
                places.push((
                    around.to_vec(),
                    Fit { cost: fit.cost.saturating_sub(6), keys: json!({}) },
                ));
            }
            places.push((way.to_vec(), fit));
        }
    });
    places.sort_by_key(|(way, fit)| fit.cost as usize + way.len() / 2);
    places.truncate(MAX_PLACES);
    places
}
