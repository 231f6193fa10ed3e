//! Sources for a list, from some of its items.

use super::candidate::Candidate;
use super::example::Sample;
use super::places::{self, Hint};
use super::singles::{self, SELECTORS_TRIED};
use crate::page::{Id, Page};
use crate::value::Sought;

const SELECTORS_PER_PLACE: usize = 5;
const PLACES_TRIED: usize = 10;
/// How far above its one known item a list's element is looked for.
const MAX_ITEM_DEPTH: usize = 4;
/// What it costs that a selector takes too much, or too little.
const MISMATCH: u32 = 7;

/// `last` is another of its items, if one is known.
pub(super) fn candidates(
    sample: &Sample<'_>,
    first: &Sought<'_>,
    last: Option<&Sought<'_>>,
    hint: &Hint,
) -> Vec<Candidate> {
    let (page, is_split) = (&sample.page, |own: &Candidate| own.source.get("split").is_some());
    let mut all: Vec<_> =
        sample.data.iter().flat_map(|data| singles::from_data(data, first, hint)).collect();
    all.extend(singles::from_markup(sample, first, hint, None).into_iter().filter(is_split));
    let others = last.map(|last| places::in_markup(page, last, hint, None));
    for place in places::in_markup(page, first, hint, None).iter().take(PLACES_TRIED) {
        let other =
            others.as_ref().map(|others| partner(page, place.id, others.iter().map(|own| own.id)));
        if other == Some(None) {
            continue;
        }
        let own = selectors(page, place.id, other.flatten()).into_iter().map(|(cost, css)| {
            let cost = cost + singles::selector_cost(sample, &css, place, first, hint);
            singles::candidate(page, place, first, cost, Some(css))
        });
        let mut own: Vec<_> = own.collect();
        own.sort_by_key(|own| own.cost);
        all.extend(own.into_iter().take(SELECTORS_PER_PLACE));
    }
    all
}

/// Of `others`, the nearest that could be in one list with `item`.
pub(super) fn partner(page: &Page<'_>, item: Id, others: impl Iterator<Item = Id>) -> Option<Id> {
    let alike =
        others.filter(|other| *other != item && page.nodes[*other].tag() == page.nodes[item].tag());
    alike.min_by_key(|other| (!page.are_parallel(item, *other), other.abs_diff(item)))
}

/// Selectors for the list that has `item` and `other`, each with its cost.
pub(super) fn selectors(page: &Page<'_>, item: Id, other: Option<Id>) -> Vec<(u32, String)> {
    // The list is taken to be all that stand as these do, and have the best name that they share.
    let shared = page.nodes[item].names.iter().skip(1).find(|name| {
        name.cost <= 4 && other.is_none_or(|other| page.nodes[other].has_name(&name.css))
    });
    let is_peer = |id: &Id| {
        shared.is_none_or(|name| page.nodes[*id].has_name(&name.css))
            && page.are_parallel(*id, item)
    };
    let peers_in = |list: Id| page.span(Some(list)).filter(is_peer).collect::<Vec<_>>();
    let peers = match other {
        Some(other) => page.common_ancestor(item, other).map(peers_in),
        None => {
            page.ancestors(item).take(MAX_ITEM_DEPTH).map(peers_in).find(|peers| peers.len() > 1)
        }
    };
    let peers = peers.unwrap_or_else(|| vec![item]);
    let paths = page.paths(item, None);
    let costed =
        paths.iter().filter(|path| !path.has_position()).take(SELECTORS_TRIED).filter_map(|path| {
            let matches: Vec<_> = page.matches(path, None).take(4 * peers.len() + 50).collect();
            let found = matches.iter().filter(|id| peers.binary_search(id).is_ok()).count();
            let faults = u32::from(found < matches.len())
                + u32::from(2 * found < matches.len())
                + u32::from(found < peers.len());
            let has_both =
                matches.contains(&item) && other.is_none_or(|other| matches.contains(&other));
            has_both.then(|| (path.cost + MISMATCH * faults, path.to_string()))
        });
    let mut all: Vec<_> = costed.collect();
    all.sort_by_key(|(cost, _)| *cost);
    all
}
