//! A reading's fields, laid flat: the columns of a CSV, and what a watch can be told to look at.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sitely_api::ContentFormat;
use sitely_site::{Page, Resource};

const OF_CONTENT: [&str; 7] =
    ["title", "description", "authors", "publishedAt", "language", "canonical", "pageType"];
const OF_RECORD: [&str; 13] = [
    "canonical",
    "site.name",
    "kind",
    "title",
    "description",
    "image.url",
    "image.alt",
    "language",
    "author.name",
    "tags",
    "feeds",
    "published_at",
    "modified_at",
];

/// A job stores its own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Column {
    /// The keys that lead to its value.
    pub(crate) path: Vec<String>,
    /// Whether the first of them is a list, and the rest are within each item.
    pub(crate) is_in_list: bool,
}

impl Column {
    pub(crate) fn name(&self) -> String {
        self.path.join(".")
    }

    fn named(name: &str) -> Self {
        Self { path: name.split('.').map(str::to_owned).collect(), is_in_list: false }
    }
}

pub(super) fn of_content(formats: &[ContentFormat]) -> Vec<Column> {
    let formats = formats
        .iter()
        .map(|format| Column::named(serde_json::json!(format).as_str().unwrap_or_default()));
    OF_CONTENT.map(Column::named).into_iter().chain(formats).collect()
}

pub(super) fn of_record() -> Vec<Column> {
    OF_RECORD.map(Column::named).into()
}

/// Of its `wanted` resources, or of all if none is named.
pub(super) fn of_page(page: &Page, wanted: &[String]) -> Vec<Column> {
    let resources =
        page.resources.iter().filter(|own| wanted.is_empty() || wanted.contains(&own.name));
    resources.flat_map(of_resource).collect()
}

/// A list within a resource is one column.
fn of_resource(resource: &Resource) -> Vec<Column> {
    fn add(schema: &Value, column: Column, columns: &mut Vec<Column>) {
        let Some(properties) = schema["properties"].as_object() else {
            return columns.push(column);
        };
        for (name, schema) in properties {
            let path = column.path.iter().chain([name]).cloned().collect();
            add(schema, Column { path, ..column }, columns);
        }
    }
    let (schema, mut columns) = (resource.schema(), Vec::new());
    let items = schema.get("items");
    let whole = Column { path: vec![resource.name.clone()], is_in_list: items.is_some() };
    add(items.unwrap_or(&schema), whole, &mut columns);
    columns
}
