//! What a page offers when no value is named: a base schema, its main list and its tables.

use std::collections::HashMap;

use serde_json::{Map, Value, json};
use sitely_extract::Take;

use super::error::LearnError;
use super::example::{Sample, Wants};
use super::trial::{self, OPTIONAL};
use crate::page::names::words_in;
use crate::page::{Id, Node, Page};

/// The most particular first.
const BASES: [&str; 11] = [
    "Recipe",
    "MusicAlbum",
    "SoftwareApplication",
    "Product",
    "JobPosting",
    "Event",
    "Book",
    "Movie",
    "Question",
    "Article",
    "VideoObject",
];
const MIN_ITEMS: usize = 3;
const MAX_COLUMNS: usize = 6;
const MAX_TABLES: usize = 3;
/// An item's text counts up to this, so that a long article's sections do not pass for a list.
const FULL_ITEM_BYTES: usize = 200;

pub(super) fn base_schema(sample: &Sample<'_>) -> Result<Option<&'static str>, LearnError> {
    if !sample.data.iter().any(|data| data.is_schema_org()) {
        return Ok(None);
    }
    let data = trial::read(
        sample.example,
        BASES.iter().map(|name| (name.to_lowercase(), json!({"extends": name}))).collect(),
    )?;
    let is_named =
        |node: &Value| ["name", "headline", "title"].iter().any(|key| node.get(key).is_some());
    Ok(BASES.into_iter().find(|name| is_named(&data[name.to_lowercase()])))
}

/// The page's heading, as an author would have named it.
pub(super) fn title(page: &Page<'_>) -> Wants {
    let with_tag =
        |tag: &str| page.nodes.iter().find(|node| node.tag() == tag && !node.text().is_empty());
    Vec::from_iter(
        with_tag("h1")
            .or(with_tag("title"))
            .map(|node| ("title".to_owned(), node.text().to_owned())),
    )
}

/// The first two items of the largest run of like elements, as an author would have named them.
pub(super) fn main_list(sample: &Sample<'_>) -> Wants {
    let (page, mut runs) = (&sample.page, HashMap::<_, Vec<Id>>::new());
    for (id, node) in page
        .nodes
        .iter()
        .enumerate()
        .filter(|(id, node)| node.end > id + 2 && !node.text().is_empty())
    {
        let name =
            node.names.iter().skip(1).find(|name| name.css.contains('.')).unwrap_or(&node.names[0]);
        if !matches!(&*name.css, "tr" | "td" | "p" | "span" | "div" | "section") {
            runs.entry((node.parent, &name.css)).or_default().push(id);
        }
    }
    let runs = runs
        .into_values()
        .filter(|items| items.len() >= MIN_ITEMS && !page.is_peripheral(items[0]));
    let weight = |items: &Vec<Id>| {
        items.iter().map(|id| page.nodes[*id].text().len().min(FULL_ITEM_BYTES)).sum::<usize>()
    };
    let mut runs: Vec<_> = runs.collect();
    runs.sort_by_key(|items| (std::cmp::Reverse(weight(items)), items[0]));
    let wants = |items: &Vec<Id>| {
        let [first, second] = [items[0], items[1]].map(|item| columns(sample, item));
        let in_both = first.into_iter().filter_map(|(name, value)| {
            let other = second.iter().find(|(own, other)| *own == name && *other != value)?;
            Some([value, other.1.clone()].map(|value| (format!("items[].{name}"), value)))
        });
        Some(in_both.take(MAX_COLUMNS).flatten().collect::<Wants>()).filter(|wants| wants.len() > 2)
    };
    runs.iter().take(3).find_map(wants).unwrap_or_default()
}

/// An item's heading, link and picture, and each text that its class names.
fn columns(sample: &Sample<'_>, item: Id) -> Wants {
    let (page, mut columns) = (&sample.page, Wants::new());
    let within = || page.span(Some(item)).map(|id| (id, &page.nodes[id]));
    let mut add = |name: &str, value: Option<String>| {
        let value = value.filter(|value| {
            !value.is_empty() && !columns.iter().any(|(own, other)| own == name || other == value)
        });
        columns.extend(value.map(|value| (name.to_owned(), value)));
    };
    let link = |node: &Node<'_>, name| {
        Some(String::from(sample.url().join(node.attribute(name)?).ok()?))
            .filter(|url| url.starts_with("http"))
    };
    let heading = within().find(|(_, node)| matches!(node.tag(), "h1" | "h2" | "h3" | "h4"));
    let main_link = within()
        .filter(|(_, node)| node.tag() == "a" && node.text().len() > 12)
        .min_by_key(|(id, _)| heading.is_none_or(|(own, _)| !page.span(Some(own)).contains(id)));
    add("title", heading.or(main_link).map(|(_, node)| node.text().to_owned()));
    add(
        "url",
        main_link
            .or(within().find(|(_, node)| node.tag() == "a"))
            .and_then(|(_, node)| link(node, "href")),
    );
    add(
        "image",
        within().find(|(_, node)| node.tag() == "img").and_then(|(_, node)| link(node, "src")),
    );
    for (_, node) in within().filter(|(id, node)| node.end == id + 1 && node.text().len() < 500) {
        if let Some(name) = node.names.get(1).filter(|name| name.cost <= 2) {
            add(
                &field_name(
                    &words_in(&name.css)
                        .into_iter()
                        .skip(1)
                        .filter(|word| word != "itemprop")
                        .collect::<Vec<_>>()
                        .join(" "),
                    0,
                ),
                Some(node.text().to_owned()),
            );
        }
    }
    columns
}

/// In camel case, or by its `number` if it has no Latin letters.
fn field_name(text: &str, number: usize) -> String {
    let mut name = String::new();
    for word in words_in(text).iter().filter(|word| word.is_ascii()).take(4) {
        let (first, rest) = word.split_at(1);
        name += &(if name.is_empty() { first.to_owned() } else { first.to_uppercase() } + rest);
    }
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name
    } else {
        format!("column{}", number + 1)
    }
}

/// A field for each table that has headers and is not for layout.
pub(super) fn tables(page: &Page<'_>) -> Vec<(String, Value)> {
    let table = |(id, node): (Id, &Node<'_>)| {
        let tags: Vec<_> = page.span(Some(id)).skip(1).map(|id| page.nodes[id].tag()).collect();
        let first_cells: Vec<_> =
            tags.iter().filter(|tag| matches!(**tag, "th" | "td")).take(2).collect();
        if tags.contains(&"table") || page.is_peripheral(id) || first_cells.first() != Some(&&"th")
        {
            return None;
        }
        let is_pairs = first_cells.get(1) == Some(&&"td");
        let read = node.element.take(if is_pairs { Take::Pairs } else { Take::Rows }).ok()?;
        let labels =
            if is_pairs { &read } else { read.get(0).filter(|_| read.get(1).is_some())? }
                .as_object()?
                .keys();
        let fields: Map<_, _> = labels
            .take(30)
            .enumerate()
            .map(|(number, label)| {
                (field_name(label, number), json!({"label": label, "presence": OPTIONAL}))
            })
            .collect();
        let css =
            page.paths(id, None).iter().find(|path| page.matches(path, None).eq([id]))?.to_string();
        let (key, take) = if is_pairs { ("css", "pairs") } else { ("each", "rows") };
        (fields.len() > 1)
            .then(|| json!({key: css, "take": take, "presence": OPTIONAL, "fields": fields}))
    };
    let tables =
        page.nodes.iter().enumerate().filter(|(_, node)| node.tag() == "table").filter_map(table);
    (1..=MAX_TABLES)
        .zip(tables)
        .map(|(number, field)| {
            (if number == 1 { "table".to_owned() } else { format!("table{number}") }, field)
        })
        .collect()
}
