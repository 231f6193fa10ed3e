//! Sources for a list of objects, from the fields of some of its items.

use serde_json::{Value, json};

use super::candidate::{Candidate, merged, shortlist};
use super::example::Sample;
use super::places::{self, Hint};
use super::{lists, singles};
use crate::page::Id;
use crate::page::data::Data;
use crate::page::json_path::{self, Turn};
use crate::value::{Kind, Sought};

const PLACES_TRIED: usize = 6;
const MAX_ITEM_DEPTH: usize = 10;
const MAX_LISTS: usize = 5;
const CANDIDATES_PER_COLUMN: usize = 10;

/// One field of the items.
pub(super) struct Column<'c> {
    pub(super) name: &'c str,
    pub(super) kinds: &'c [(u32, Kind)],
    /// In the items' order. There is at least one.
    pub(super) values: Vec<&'c str>,
}

/// A source for the items, and those that may give each column within an item.
pub(super) struct Rows {
    pub(super) cost: u32,
    pub(super) source: Value,
    pub(super) columns: Vec<(String, Vec<Candidate>)>,
}

pub(super) fn candidates(sample: &Sample<'_>, name: &str, columns: &[Column<'_>]) -> Vec<Rows> {
    let Some((key, &(_, kind))) = columns.first().and_then(|key| Some((key, key.kinds.first()?)))
    else {
        return Vec::new();
    };
    let (hint, sought) = (Hint::new(key.name), |text| Sought::new(text, kind, sample.url()));
    let (first, last) = (sought(key.values[0]), key.values[1..].last().map(|text| sought(text)));
    let mut all = in_markup(sample, columns, (&first, last.as_ref()), &hint);
    for data in &sample.data {
        for (way, _) in places::in_json(&data.value, &first, &hint).iter().take(PLACES_TRIED) {
            all.extend(in_data(sample, data, way, columns));
        }
    }
    let whole_cost = |rows: &Rows| {
        let columns =
            rows.columns.iter().filter_map(|(_, own)| Some(own.first()?.cost)).sum::<u32>();
        rows.cost
            + Hint::new(name).cost(&rows.source.to_string(), 1)
            + columns / rows.columns.len() as u32
    };
    all.sort_by_cached_key(whole_cost);
    all.dedup_by(|one, other| one.source == other.source);
    all.truncate(MAX_LISTS);
    all
}

/// `None` unless the item has every column.
fn columns_by(
    sample: &Sample<'_>,
    columns: &[Column<'_>],
    find: impl Fn(&Sought<'_>, &Hint) -> Vec<Candidate>,
) -> Option<Vec<(String, Vec<Candidate>)>> {
    let column = |Column { name, kinds, values }: &Column<'_>| {
        let of_kind = |(extra, kind): &(u32, Kind)| {
            let found = find(&Sought::new(values[0], *kind, sample.url()), &Hint::new(name));
            found
                .into_iter()
                .map(|own| Candidate { cost: own.cost + extra, ..own })
                .collect::<Vec<_>>()
        };
        let mut all = shortlist(kinds.iter().flat_map(of_kind).collect());
        all.truncate(CANDIDATES_PER_COLUMN);
        (!all.is_empty()).then(|| ((*name).to_owned(), all))
    };
    columns.iter().map(column).collect()
}

fn in_markup(
    sample: &Sample<'_>,
    columns: &[Column<'_>],
    (first, last): (&Sought<'_>, Option<&Sought<'_>>),
    hint: &Hint,
) -> Vec<Rows> {
    let (page, mut all, mut tried) = (&sample.page, Vec::new(), Vec::new());
    let others = last.map(|last| places::in_markup(page, last, hint, None));
    for place in places::in_markup(page, first, hint, None).iter().take(PLACES_TRIED) {
        let other = others
            .as_ref()
            .map(|others| lists::partner(page, place.id, others.iter().map(|own| own.id)));
        if other == Some(None) {
            continue;
        }
        let other = other.flatten();
        let apart = page
            .lineage(place.id)
            .take(MAX_ITEM_DEPTH)
            .take_while(|id| other.is_none_or(|other| !page.span(Some(*id)).contains(&other)));
        let items: Vec<_> = apart
            .enumerate()
            .map(|(depth, item)| (item, other.and_then(|other| page.lineage(other).nth(depth))))
            .collect();
        // An item that is whole comes before one that runs on into its next sibling.
        let found = [false, true].into_iter().find_map(|runs_on| {
            let with_columns = |&(item, other): &(Id, Option<Id>)| {
                let next = page.next_sibling(item).filter(|next| runs_on && Some(*next) != other);
                Some((
                    item,
                    other,
                    columns_by(sample, columns, |sought, hint| {
                        within(sample, sought, hint, item, next)
                    })?,
                ))
            };
            let found: Vec<_> = items.iter().filter_map(with_columns).take(3).collect();
            (!found.is_empty()).then_some(found)
        });
        for (item, other, columns) in found.unwrap_or_default() {
            if !tried.contains(&item) {
                tried.push(item);
                let best = lists::selectors(page, item, other).into_iter().take(2);
                all.extend(best.map(|(cost, css)| Rows {
                    cost: singles::MARKUP + cost,
                    source: json!({"each": css}),
                    columns: columns.clone(),
                }));
            }
        }
    }
    all
}

fn within(
    sample: &Sample<'_>,
    sought: &Sought<'_>,
    hint: &Hint,
    item: Id,
    next: Option<Id>,
) -> Vec<Candidate> {
    let mut all = singles::from_markup(sample, sought, hint, Some(item));
    for next in next.into_iter() {
        all.extend(singles::from_markup(sample, sought, hint, Some(next)).into_iter().map(|own| {
            let css = format!(
                "+ {} {}",
                sample.page.nodes[next].tag(),
                own.source["css"].as_str().unwrap_or_default()
            );
            Candidate {
                cost: own.cost + 3,
                source: merged(&[&own.source, &json!({"css": css.trim_end()})]),
                ..own
            }
        }));
    }
    all
}

/// The items are those of the innermost list on the `way` whose item has every column.
fn in_data(
    sample: &Sample<'_>,
    data: &Data,
    way: &[Turn<'_>],
    columns: &[Column<'_>],
) -> Option<Rows> {
    way.iter().enumerate().rev().find_map(|(depth, turn)| {
        let Turn::Item(index, items) = turn else { return None };
        let item = Data { cost: 0, source: json!({}), value: items[*index].clone() };
        let columns =
            columns_by(sample, columns, |sought, hint| singles::from_data(&item, sought, hint))?;
        let (cost, path) = json_path::sources(&way[..=depth], data.is_schema_org(), true)
            .into_iter()
            .min_by_key(|(cost, _)| *cost)?;
        Some(Rows {
            cost: data.cost + cost,
            source: merged(&[&data.source, &path, &json!({"list": true})]),
            columns,
        })
    })
}
