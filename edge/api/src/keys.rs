//! Consumers, their keys, signed URLs and usage.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Time;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Signup {
    pub email: String,
    pub name: Option<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KeyLabel {
    pub label: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewKey {
    pub consumer_id: String,
    /// Shown only this once.
    pub api_key: String,
    pub key_id: String,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KeyList {
    pub keys: Vec<Key>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Key {
    pub key_id: String,
    pub label: Option<String>,
    pub created_at: Time,
    /// Whether it is the one that asked.
    pub current: bool,
}

/// Seven days.
pub const MAX_SIGNED_SECONDS: u64 = 7 * 24 * 3600;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct UrlToSign {
    /// The path and query of a GET.
    pub path: String,
    /// In seconds.
    #[schemars(range(min = 1, max = MAX_SIGNED_SECONDS))]
    pub expires_in: u64,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SignedUrl {
    pub url: String,
    pub expires_at: Time,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Days {
    /// The first day, in UTC.
    #[schemars(extend("format" = "date"))]
    pub from: Option<String>,
    /// The last day.
    #[schemars(extend("format" = "date"))]
    pub to: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    #[schemars(extend("format" = "date"))]
    pub from: String,
    #[schemars(extend("format" = "date"))]
    pub to: String,
    pub totals: UsageCounts,
    pub usage: Vec<KeyUsage>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UsageCounts {
    pub requests: i64,
    pub cache_hits: i64,
    pub live_fetches: i64,
    pub errors: i64,
}

/// What one key did on one day.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KeyUsage {
    #[serde(flatten)]
    pub counts: UsageCounts,
    #[schemars(extend("format" = "date"))]
    pub day: String,
    pub key_id: String,
    pub consumer_id: String,
}
