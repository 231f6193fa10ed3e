//! The way from the top of a JSON value to something in it, and the sources that take that way.

use serde_json::{Value, json};

use super::names::{GENERATED, is_identifier, volatility};
use super::selectors::POSITION;

/// A longer path is too likely to be rearranged, so its end is searched for too.
const LONG: usize = 6;
/// An item of a list may be told from the others by one of these.
const LABELS: [&str; 6] = ["__typename", "type", "@type", "name", "label", "key"];

#[derive(Clone, Copy)]
pub(crate) enum Turn<'v> {
    Key(&'v str),
    /// An index, and the list.
    Item(usize, &'v [Value]),
}

/// Calls `visit` with each text and number, and the way to it.
pub(crate) fn leaves<'v>(
    value: &'v Value,
    way: &mut Vec<Turn<'v>>,
    visit: &mut dyn FnMut(&[Turn<'v>], &'v Value),
) {
    let mut descend = |turn, inner| {
        way.push(turn);
        leaves(inner, way, visit);
        way.pop();
    };
    match value {
        Value::Object(members) => {
            members.iter().for_each(|(key, inner)| descend(Turn::Key(key), inner))
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(index, inner)| descend(Turn::Item(index, items), inner)),
        Value::Null => {}
        leaf => visit(way, leaf),
    }
}

pub(crate) fn keys<'v>(way: &[Turn<'v>]) -> Vec<&'v str> {
    way.iter()
        .filter_map(|turn| if let Turn::Key(key) = turn { Some(*key) } else { None })
        .collect()
}

/// Such a key is the id of what is under it.
fn is_id(key: &str) -> bool {
    volatility(key) >= GENERATED
        || key.contains([':', '(', '/', ' ', '\'', '\\'])
        || !key.contains(char::is_alphabetic)
        || key.len() < 2
}

/// Each with its cost. `is_list` says that every item on the way is wanted, and not the first.
pub(crate) fn sources(way: &[Turn<'_>], is_schema_org: bool, is_list: bool) -> Vec<(u32, Value)> {
    // That a value is one of several makes it likelier to be there by chance.
    let choices = way.iter().filter(|turn| match turn {
        Turn::Key(key) => is_id(key),
        // In schema.org the first is the main one.
        Turn::Item(index, items) => items.len() > 1 && !(is_schema_org && *index == 0),
    });
    let choices = (choices.count() as u32).saturating_sub(is_list.into());
    let keys = keys(way);
    let cost =
        3 * choices + keys.len().saturating_sub(1) as u32 / if is_schema_org { 1 } else { 3 };
    let written = |way: &[Turn<'_>], item: &dyn Fn(usize, &[Value]) -> String| -> String {
        let turn = |turn: &Turn<'_>| match turn {
            Turn::Key(key) if is_id(key) => ".*".to_owned(),
            Turn::Key(key) if is_identifier(key) && !key.contains('-') => format!(".{key}"),
            Turn::Key(key) => format!("['{key}']"),
            Turn::Item(index, items) => item(*index, items),
        };
        way.iter().map(turn).collect()
    };
    // A source's last list is read as its items.
    let way = if let [start @ .., Turn::Item(index, _)] = way
        && (is_list || *index == 0)
    {
        start
    } else {
        way
    };
    let any = |_: usize, _: &[Value]| "[*]".to_owned();
    let mut sources = vec![match is_schema_org
        && !keys.is_empty()
        && !keys.iter().any(|key| key.contains('.'))
    {
        true => (cost, json!({"property": keys.join(".")})),
        false => (cost, json!({"json": format!("${}", written(way, &any))})),
    }];
    for length in [2, 3].into_iter().filter(|_| way.len() > LONG) {
        let end = written(&way[way.len() - length..], &any);
        let is_named = end.starts_with('.') && !end.starts_with(".*");
        sources.extend(
            is_named
                .then(|| (cost.min(8) + 5 - length as u32, json!({"json": format!("$.{end}")}))),
        );
    }
    if choices > 0 {
        let labelled = |index: usize, items: &[Value]| {
            let label = LABELS.into_iter().filter(|key| keys.last() != Some(key)).find_map(|key| {
                let text = items[index][key]
                    .as_str()
                    .filter(|text| text.len() < 30 && !text.contains(['\'', '\\']))?;
                items
                    .iter()
                    .any(|other| other[key] != text)
                    .then(|| format!("[?@['{key}']=='{text}']"))
            });
            label.unwrap_or_else(|| any(index, items))
        };
        sources.push((cost + 2, json!({"json": format!("${}", written(way, &labelled))})));
        let placed = written(way, &|index, _| format!("[{index}]"));
        sources
            .extend((!is_list).then(|| (cost + POSITION, json!({"json": format!("${placed}")}))));
    }
    sources
}
