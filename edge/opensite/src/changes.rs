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
    pub(crate) fn between(
        since: Timestamp,
        before: &[(String, String)],
        after: &[(String, String)],
    ) -> Self {
        let find = |values: &'_ [(String, String)], key: &str| {
            values.iter().find(|(own, _)| own == key).map(|(_, value)| value.clone())
        };
        let removed = before.iter().filter(|(key, _)| find(after, key).is_none());
        let keys = after.iter().chain(removed).filter_map(|(key, _)| {
            let (before, after) = (find(before, key), find(after, key));
            (before != after).then(|| Change {
                key: cut(key),
                before: before.as_deref().map(cut),
                after: after.as_deref().map(cut),
            })
        });
        Self { since, keys: keys.take(MAX_CHANGES).collect() }
    }
}

fn cut(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(MAX_VALUE_BYTES)];
    format!("{kept}{}", if kept.len() < text.len() { "…" } else { "" })
}
