//! A page, with the values that are wanted of it.

use serde_json::{Value, json};
use sitely_extract::Tree;
use sitely_site::{Response, quoted};
use url::Url;

use super::error::LearnError;
use crate::page::data::Data;
use crate::page::names::is_identifier;
use crate::page::{Page, tree};

/// A page with scripts and less text than this is drawn by them.
const MIN_VISIBLE_BYTES: usize = 200;
/// Of a list that was read before, so many items stand for all.
const ITEMS_KEPT: usize = 2;

/// Each field's name and a value of it. `tags[]` is an item of a list, `rows[].title` a field of such an item, and
/// `seller.name` a field of an object.
pub type Wants = Vec<(String, String)>;

/// A response to learn from.
pub struct Example {
    /// Its URL is one that the page's patterns match.
    pub response: Response,
    /// As it was sent.
    pub body: Vec<u8>,
    /// It may lack some of the other examples' fields.
    pub wants: Wants,
}

/// An example that has been indexed.
pub(super) struct Sample<'s> {
    pub(super) example: &'s Example,
    pub(super) page: Page<'s>,
    pub(super) data: Vec<Data>,
}

impl Example {
    /// The wants that a field's earlier value stands for.
    pub fn wants_in(name: &str, value: &Value) -> Wants {
        match value {
            Value::Array(items) => items
                .iter()
                .take(ITEMS_KEPT)
                .flat_map(|item| Self::wants_in(&format!("{name}[]"), item))
                .collect(),
            Value::Object(price)
                if price.contains_key("amount")
                    && price.keys().all(|key| key == "amount" || key == "currency") =>
            {
                vec![(
                    name.to_owned(),
                    format!(
                        "{:.2} {}",
                        value["amount"].as_f64().unwrap_or_default(),
                        value["currency"].as_str().unwrap_or("¤")
                    ),
                )]
            }
            Value::Object(fields) => fields
                .iter()
                .flat_map(|(key, inner)| Self::wants_in(&format!("{name}.{key}"), inner))
                .collect(),
            Value::Null => Vec::new(),
            scalar => vec![(
                name.to_owned(),
                scalar.as_str().map_or_else(|| scalar.to_string(), str::to_owned),
            )],
        }
    }

    pub(super) fn json(&self) -> Option<Value> {
        serde_json::from_slice(&self.body)
            .ok()
            .filter(|own: &Value| own.is_object() || own.is_array())
    }

    pub(super) fn tree(&self) -> Result<Tree, LearnError> {
        let content_type =
            self.response.headers.get("content-type").and_then(|own| own.to_str().ok());
        Ok(tree(if self.json().is_some() { b"" } else { &self.body }, content_type)?)
    }

    pub(super) fn values(&self, name: &str) -> Vec<&str> {
        self.wants.iter().filter(|(own, _)| own == name).map(|(_, value)| value.as_str()).collect()
    }

    pub(super) fn check_names(&self) -> Result<(), LearnError> {
        for (name, value) in &self.wants {
            let (list, rest) = name.split_once("[]").unwrap_or((name, ""));
            let clashes = |(other, _): &(String, String)| {
                other.strip_prefix(name.as_str()).is_some_and(|more| more.starts_with(['.', '[']))
            };
            let fault = if !list.split('.').all(is_identifier)
                || !rest.is_empty() && !rest.strip_prefix('.').is_some_and(is_identifier)
            {
                "is not a name such as title, tags[], rows[].title or seller.name"
            } else if value.is_empty() {
                "has no value"
            } else if self.wants.iter().any(clashes) {
                "is both one value, and a list or an object"
            } else if list == name && self.values(name).len() > 1 {
                "has several values; for a list, end its name with []"
            } else {
                continue;
            };
            return Err(LearnError::Name(format!("{} {fault}", quoted(name))));
        }
        Ok(())
    }
}

impl<'s> Sample<'s> {
    pub(super) fn new(example: &'s Example, tree: &'s Tree) -> Self {
        let page = Page::new(tree);
        let data = example
            .json()
            .map_or_else(|| page.data(), |value| vec![Data { cost: 0, source: json!({}), value }]);
        Self { example, page, data }
    }

    pub(super) fn url(&self) -> &'s Url {
        &self.example.response.url
    }

    /// The texts of the elements that have no others in them.
    fn leaves(&self) -> impl Iterator<Item = &str> {
        self.page
            .nodes
            .iter()
            .enumerate()
            .filter(|(id, node)| node.end <= id + 3)
            .map(|(_, node)| node.text())
            .filter(|text| !text.is_empty())
    }

    /// The end of a message, if the page is only a shell for its scripts.
    pub(super) fn script_advice(&self) -> &'static str {
        let is_shell = self.page.nodes.iter().any(|node| node.tag() == "script")
            && self.leaves().map(str::len).sum::<usize>() < MIN_VISIBLE_BYTES;
        if is_shell {
            "; it seems to be drawn by JavaScript, so learn from the JSON that it loads, or use a renderer"
        } else {
            ""
        }
    }

    /// Says that a value is not there, and what is most like it.
    pub(super) fn lacks(&self, name: &str, value: &str) -> String {
        let start =
            |text: &str| text.chars().take(100).flat_map(char::to_lowercase).collect::<String>();
        let wanted = start(value);
        let nearest = self
            .leaves()
            .map(|text| (strsim::normalized_levenshtein(&wanted, &start(text)), text))
            .max_by(|one, other| one.0.total_cmp(&other.0));
        let advice = match (self.script_advice(), nearest) {
            ("", Some((_, text))) => format!("; the nearest text is {}", quoted(text)),
            (advice, _) => advice.to_owned(),
        };
        format!("{name}: {} is not in the page {}{advice}", quoted(value), self.url())
    }
}
