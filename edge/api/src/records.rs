//! The OpenSite index.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sitely_opensite::Preview;
pub use sitely_opensite::Record;
use url::Url;

use crate::{ErrorBody, Time};

pub const MAX_LISTED_RECORDS: usize = 200;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Paging {
    /// From the page before.
    pub cursor: Option<String>,
    /// The most in one answer.
    #[schemars(with = "Option<usize>", range(min = 1, max = MAX_LISTED_RECORDS))]
    pub limit: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RecordList {
    pub host: String,
    /// Without `cards`, `jsonld` and `sitely`.
    #[schemars(with = "Vec<Record>")]
    pub records: Vec<Box<RawValue>>,
    pub has_more: bool,
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cards {
    #[serde(flatten)]
    pub preview: Preview,
    pub url: Url,
    #[schemars(with = "Time")]
    pub fetched_at: Timestamp,
    /// Why the page could not be read again, if the cards are from an old record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stale: Option<ErrorBody>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PageToRead {
    /// A page's URL. Without a scheme it is https.
    pub url: String,
    /// Lets a record that is read with a key be listed to people without one.
    pub list: Option<bool>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RecordUrl {
    /// A page's URL. Without a scheme it is https.
    #[serde(default)]
    #[schemars(!default)]
    pub url: String,
    /// Lets a record that is read with a key be listed to people without one.
    #[schemars(with = "Option<bool>")]
    pub list: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RecordQuery {
    /// A page's URL. Without a scheme it is https.
    #[serde(default)]
    #[schemars(!default)]
    pub url: String,
    /// Lets a record that is read with a key be listed to people without one.
    #[schemars(with = "Option<bool>")]
    pub list: Option<String>,
    /// The only optional keys wanted, such as `image,sitely.icon`.
    pub fields: Option<String>,
    /// Adds `sitely.proxied`.
    #[schemars(with = "Option<bool>")]
    pub proxy: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RecordToRead {
    #[serde(flatten)]
    pub page: PageToRead,
    /// The only optional keys wanted, such as `image` and `sitely.icon`.
    pub fields: Option<Vec<String>>,
    /// Adds `sitely.proxied`.
    pub proxy: Option<bool>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordBatch {
    pub urls: Vec<String>,
    /// The only optional keys wanted, such as `image` and `sitely.icon`.
    pub fields: Option<Vec<String>>,
    /// Adds `sitely.proxied`.
    pub proxy: Option<bool>,
    /// Lets the records be listed to people without a key.
    pub list: Option<bool>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RecordResults {
    /// One for each URL, in order.
    pub results: Vec<RecordResult>,
}

/// It has either `record` or `error`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct RecordResult {
    /// As it was given.
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Record>")]
    pub record: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorBody>,
}

/// Signed addresses of a record's pictures, at the picture proxy.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Proxied {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub icon: Option<String>,
    pub expires_at: Time,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PictureQuery {
    /// The picture's URL.
    #[serde(default)]
    #[schemars(!default)]
    pub url: String,
    /// A cached copy will do only if it was fetched after this time, in milliseconds since 1970.
    #[schemars(with = "Option<u64>")]
    pub read_after: Option<String>,
}
