//! Watches, which read a page again and again, and tell what has changed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{ErrorBody, NewWebhook, ReadingKind, Time, Webhook};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWatch {
    pub url: String,
    pub reading: ReadingKind,
    /// The time between two checks, such as 15m, 2h or 1d.
    #[schemars(pattern("^[0-9]+[smhd]$"))]
    pub every: String,
    /// The fields that count, such as `product.price`. By default, all of typed data, and content's `markdown`.
    pub fields: Option<Vec<String>>,
    /// Those of the reading's own route.
    pub options: Option<Map<String, Value>>,
    /// Is told of each change.
    pub webhook: Option<NewWebhook>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WatchStatus {
    /// The page has not been read yet.
    #[default]
    Pending,
    Live,
    /// It answers 404 or 410.
    Gone,
    /// Three checks in a row have failed.
    Unreadable,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Watch {
    pub id: String,
    pub url: String,
    pub reading: ReadingKind,
    pub every: String,
    pub fields: Vec<String>,
    pub status: WatchStatus,
    pub created_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked_at: Option<Time>,
    pub next_check_at: Time,
    /// Why the last check could not read the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorBody>,
    /// Its changes as an Atom feed. The address needs no key, and works as long as the key that asked for it.
    pub feed_url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub webhook: Option<Webhook>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct WatchList {
    /// Newest first.
    pub watches: Vec<Watch>,
    /// For the next page, if there is one.
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CheckedWatch {
    #[serde(flatten)]
    pub watch: Watch,
    /// What this check found, if anything.
    pub change: Option<Change>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub id: String,
    pub at: Time,
    pub kind: ChangeKind,
    pub fields: Vec<FieldChange>,
    /// Whether values were cut or left out, to keep the change within 64 KiB.
    pub truncated: bool,
    /// Why the page is gone or unreadable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorBody>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Changed,
    Gone,
    Unreadable,
    /// It can be read again. Its fields are compared with those from before.
    Restored,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FieldChange {
    /// Such as `product.price` or `stories[2].title`. For `markdown`, the values are the passages that differ.
    pub path: String,
    /// Null if it was absent.
    pub before: Value,
    /// Null if it is absent now.
    pub after: Value,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChangeList {
    /// The latest hundred, newest first.
    pub changes: Vec<Change>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ChangeOptions {
    /// `atom` gives a feed.
    pub format: Option<ChangeFormat>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeFormat {
    Json,
    Atom,
}
