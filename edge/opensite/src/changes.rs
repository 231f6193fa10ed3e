//! How a reading differs from the one before.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Record;

const MAX_CHANGES: usize = 40;
const MAX_VALUE_BYTES: usize = 400;

/// How a reading differs from the one before.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Changes {
    /// When that one was made.
    pub since: Timestamp,
    /// The record's keys that differ, and then the card tags.
    pub keys: Vec<Change>,
}

/// One value that differs. A long one is cut.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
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
    pub(crate) fn between(previous: &Record, current: &Record) -> Self {
        let (before, after) = (values(previous), values(current));
        let find = |values: &'_ [(String, String)], key: &str| {
            values.iter().find(|(own, _)| own == key).map(|(_, value)| value.clone())
        };
        let removed = before.iter().filter(|(key, _)| find(&after, key).is_none());
        let keys = after.iter().chain(removed).filter_map(|(key, _)| {
            let (before, after) = (find(&before, key), find(&after, key));
            (before != after).then(|| Change {
                key: cut(key),
                before: before.as_deref().map(cut),
                after: after.as_deref().map(cut),
            })
        });
        Self { since: previous.fetched_at, keys: keys.take(MAX_CHANGES).collect() }
    }
}

fn cut(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(MAX_VALUE_BYTES)];
    format!("{kept}{}", if kept.len() < text.len() { "…" } else { "" })
}

/// What people see of a page, by name.
fn values(record: &Record) -> Vec<(String, String)> {
    let image = record.image.as_ref();
    let picture = image.and_then(|image| record.picture(&image.url));
    let own = [
        ("status", Some(record.status.to_string())),
        ("title", Some(record.title.clone()).filter(|title| !title.is_empty())),
        ("description", record.description.clone()),
        ("image", image.map(|image| image.url.to_string())),
        (
            "image size",
            picture
                .and_then(|picture| picture.size)
                .map(|(width, height)| format!("{width}×{height}")),
        ),
        ("canonical", Some(record.canonical.to_string())),
        ("kind", Some(record.kind.to_string())),
        ("site", Some(record.site.name.clone())),
        ("author", record.author.as_ref().and_then(|author| author.name.clone())),
        ("language", record.language.clone()),
        ("published_at", record.published_at.clone()),
        ("modified_at", record.modified_at.clone()),
    ];
    let own = own.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
    // Other prefixes hold tokens that change with every request.
    let tags = ["og", "twitter"].into_iter().flat_map(|prefix| {
        let tags = record.cards.get(prefix).into_iter().flatten().take(MAX_CHANGES);
        tags.map(move |(key, value)| (format!("{prefix}:{key}"), value.clone()))
    });
    own.chain(tags).collect()
}
