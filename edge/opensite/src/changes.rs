//! How a reading differs from the one before.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) const MAX_CHANGES: usize = 40;
const MAX_VALUE_BYTES: usize = 400;

/// How a reading differs from the one before.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Changes {
    /// When that one was made.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub since: Timestamp,
    /// The record's keys that differ, and then the card tags.
    pub keys: Vec<Change>,
    /// The pictures whose files differ, by address, and then the apps whose cards do, by name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cards: Vec<Change>,
    /// The findings that have gone, and then those that have come, by code.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub advice: Vec<Change>,
}

/// One value that differs. A long one is cut.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Change {
    /// A key of the record, or a tag such as `og:title`.
    pub key: String,
    /// What it was.
    pub before: Option<String>,
    /// What it is.
    pub after: Option<String>,
}

impl Changes {
    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && self.cards.is_empty() && self.advice.is_empty()
    }
}

impl Change {
    pub(crate) fn new(key: &str, before: Option<&str>, after: Option<&str>) -> Self {
        Self { key: cut(key), before: before.map(cut), after: after.map(cut) }
    }
}

pub(crate) fn differences(before: &[(String, String)], after: &[(String, String)]) -> Vec<Change> {
    fn find<'v>(values: &'v [(String, String)], key: &str) -> Option<&'v str> {
        values.iter().find(|(own, _)| own == key).map(|(_, value)| value.as_str())
    }
    let removed = before.iter().filter(|(key, _)| find(after, key).is_none());
    let changes = after.iter().chain(removed).filter_map(|(key, _)| {
        let (before, after) = (find(before, key), find(after, key));
        (before != after).then(|| Change::new(key, before, after))
    });
    changes.take(MAX_CHANGES).collect()
}

fn cut(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(MAX_VALUE_BYTES)];
    format!("{kept}{}", if kept.len() < text.len() { "…" } else { "" })
}
