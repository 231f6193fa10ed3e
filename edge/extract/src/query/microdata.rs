//! A microdata item as JSON, shaped like JSON-LD so that one path reads either.

use serde_json::{Map, Value};

use crate::dom::content;
use crate::dom::node::{Cursor, Edge, Flow, Node};
use crate::limits::LimitError;

/// Items nested deeper are left empty, which also ends `itemref` cycles.
const MAX_NESTING: usize = 16;

pub(crate) fn item<N: Node>(element: Cursor<'_, N>) -> Result<Value, LimitError> {
    read_item(element, 0)
}

fn read_item<N: Node>(element: Cursor<'_, N>, nesting: usize) -> Result<Value, LimitError> {
    let mut item = Map::new();
    for item_type in element.node.attribute("itemtype").unwrap_or_default().split_ascii_whitespace()
    {
        let name = item_type.trim_end_matches('/').rsplit('/').next().unwrap_or(item_type);
        add(&mut item, "@type", name.into());
    }
    if let Some(id) = element.node.attribute("itemid") {
        add(&mut item, "@id", id.into());
    }
    if nesting < MAX_NESTING {
        for property in properties(element) {
            for name in
                property.node.attribute("itemprop").unwrap_or_default().split_ascii_whitespace()
            {
                let value = property_value(property, nesting)?;
                let bytes = size_of::<Value>() + name.len() + value.as_str().map_or(0, str::len);
                element.budget.capture(bytes)?;
                add(&mut item, name, value);
            }
        }
    }
    Ok(Value::Object(item))
}

/// The elements that may carry the item's properties: its own, then those its `itemref` names.
fn properties<N: Node>(item: Cursor<'_, N>) -> Vec<Cursor<'_, N>> {
    let is_item = |element: Cursor<'_, N>| element.node.attribute("itemscope").is_some();
    let references = item.node.attribute("itemref").unwrap_or_default();
    let referenced: Vec<_> = references
        .split_ascii_whitespace()
        .filter_map(|id| item.move_to(item.node.element_by_id(id)))
        .filter(|element| element.node.identity() != item.node.identity())
        .collect();
    let mut found = Vec::new();
    for (index, root) in [item].into_iter().chain(referenced).enumerate() {
        if index > 0 {
            found.push(root);
            if is_item(root) {
                continue;
            }
        }
        root.walk(|edge| match edge {
            Edge::Enter(element) if element.is_element() => {
                found.extend(element.node.attribute("itemprop").map(|_| element));
                if is_item(element) { Flow::Skip } else { Flow::Descend }
            }
            _ => Flow::Descend,
        });
    }
    found
}

fn property_value<N: Node>(property: Cursor<'_, N>, nesting: usize) -> Result<Value, LimitError> {
    let element = property.node;
    if element.attribute("itemscope").is_some() {
        return read_item(property, nesting + 1);
    }
    let standard = match element.name() {
        "audio" | "embed" | "iframe" | "img" | "source" | "track" | "video" => "src",
        "a" | "area" | "link" => "href",
        "object" => "data",
        "data" | "meter" => "value",
        "time" => "datetime",
        _ => "content",
    };
    // The standard reads `content` on `meta` alone; schema.org's own examples put it on any element.
    let value = element.attribute(standard).or_else(|| element.attribute("content"));
    Ok(value.map_or_else(|| content::text(property, |_| false).into(), Value::from))
}

/// A name seen once holds its value; a repeated one holds a list.
pub(super) fn add(item: &mut Map<String, Value>, name: &str, value: Value) {
    match item.get_mut(name) {
        None => drop(item.insert(name.to_owned(), value)),
        Some(Value::Array(values)) => values.push(value),
        Some(single) => *single = Value::Array(vec![single.take(), value]),
    }
}
