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
