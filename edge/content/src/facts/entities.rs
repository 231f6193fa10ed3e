//! The page's own schema.org items, read as a package that extends their base schemas would read them.

use std::sync::OnceLock;

use serde_json::{Map, Value, json};
use sitely_api::PageType;
use sitely_site::{Definition, ReadOptions, Response, Site};
use sitely_values::words;

use super::page::Page;

pub(super) type Entity = Map<String, Value>;

/// What a page can be about, the more particular first, each with the ends of its subtypes' names.
const SCHEMAS: [(&str, &[&str]); 9] = [
    ("Product", &["Product", "ProductGroup", "ProductModel", "Vehicle", "Car"]),
    ("Recipe", &["Recipe"]),
    ("JobPosting", &["JobPosting"]),
    ("Event", &["Event", "Festival", "Hackathon"]),
    ("Movie", &["Movie"]),
    ("Book", &["Book", "Audiobook"]),
    ("Question", &["Question"]),
    ("Article", &["Article", "BlogPosting", "ForumPosting", "MediaPosting", "Report"]),
    ("VideoObject", &["VideoObject"]),
];

/// Each is compiled when a page first has its type.
static SITES: [OnceLock<Option<Site>>; SCHEMAS.len()] = [const { OnceLock::new() }; SCHEMAS.len()];

/// The main one first.
pub(super) fn declared(page: &Page<'_>, page_type: Option<PageType>) -> Vec<Entity> {
    let (types, title) = (types_in(page), words(&page.declaration.record.title));
    let heading = page
        .layout
        .title
        .map(|row| words(&page.text(&page.layout.segments[row])))
        .unwrap_or_default();
    let mut found = Vec::new();
    for ((schema, ends), site) in SCHEMAS.into_iter().zip(&SITES) {
        let count = types.iter().filter(|own| ends.iter().any(|end| own.ends_with(end))).count();
        let Some(entity) = (count > 0)
            .then(|| read(page, site.get_or_init(|| compile(schema)).as_ref()?))
            .flatten()
        else {
            continue;
        };
        let name = ["name", "headline", "title"]
            .iter()
            .find_map(|key| entity.get(*key)?.as_str())
            .map(words)
            .unwrap_or_default();
        let is_named = [&title, &heading].iter().any(|own| is_like(own, &name));
        let is_here = entity
            .get("url")
            .and_then(Value::as_str)
            .is_some_and(|url| url.ends_with(page.declaration.record.canonical.path()));
        // One of several that the page is not named after is an entry of a list, and so is a question in a box.
        let is_alone = count == 1
            && schema != "Question"
            && !matches!(page_type, Some(PageType::Listing | PageType::Collection));
        if is_named
            || is_here
            || is_alone
            || schema == "Product" && page_type == Some(PageType::Product)
        {
            found.push((!is_named && !is_here, entity));
        }
    }
    found.sort_by_key(|(is_aside, _)| *is_aside);
    found.into_iter().map(|(_, entity)| entity).collect()
}

/// Whether most of a name's words are in a title.
fn is_like(title: &str, name: &str) -> bool {
    let own: Vec<_> = name.split_whitespace().take(50).collect();
    let shared = own.iter().filter(|word| title.contains(&format!(" {word} "))).count();
    shared > 0 && 3 * shared >= 2 * own.len().min(title.split_whitespace().count().max(3))
}

/// The type of every item that the page declares.
fn types_in(page: &Page<'_>) -> Vec<String> {
    let (mut types, mut pending) = (Vec::new(), Vec::from_iter(&page.declaration.record.jsonld));
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(node) => {
                let own = node.get("@type").into_iter().flat_map(|own| {
                    own.as_array().map_or(std::slice::from_ref(own), Vec::as_slice)
                });
                types.extend(own.filter_map(Value::as_str).map(str::to_owned));
                pending.extend(node.values());
            }
            _ => {}
        }
    }
    let items =
        page.markup.nodes(page.markup.indices()).filter_map(|node| node.attribute("itemtype"));
    types.extend(items.map(|own| own.trim().trim_end_matches('/').to_owned()));
    types
}

fn compile(schema: &str) -> Option<Site> {
    let definition = json!({
        "site": {"id": "entities", "name": "Entities", "version": "1.0.0", "origins": ["entities.example"]},
        "pages": {"any": {"url": "/", "validate": "html"}},
        "resources": {"entity": {"page": "any", "ttl": "daily", "extends": schema}},
    });
    Definition::from_value(definition).compile().ok()
}

fn read(page: &Page<'_>, site: &Site) -> Option<Entity> {
    let target = site.target("https://entities.example/".parse().ok()?, None).ok()?;
    let response = Response::ok(page.declaration.record.final_url().clone());
    match target.read_tree(&response, ReadOptions::default(), page.markup)?.data.remove("entity")? {
        Value::Object(entity) => Some(entity),
        _ => None,
    }
}
