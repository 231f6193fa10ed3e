//! What a request for typed data says.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Envelope;

#[derive(Debug, Clone, JsonSchema)]
#[schemars(rename_all = "camelCase")]
pub struct ExtractOptions {
    /// Extracts again, whatever the cache holds.
    #[schemars(with = "Option<bool>")]
    pub fresh: bool,
    /// The oldest data wanted, such as 90s, 15m, 2h or 1d.
    #[schemars(with = "Option<String>", pattern("^[0-9]+[smhd]$"))]
    pub max_age: Option<Duration>,
    /// Whether older data will do when extraction fails.
    #[schemars(with = "Option<bool>", extend("default" = true))]
    pub accept_stale: bool,
    /// Asks for the same page in this locale.
    pub locale: Option<String>,
    /// The resources wanted, separated by commas. By default, all of the page's.
    #[schemars(with = "Option<String>")]
    pub resources: Vec<String>,
    /// Adds each field's source, or why it is absent.
    #[schemars(with = "Option<bool>")]
    pub explain: bool,
    /// Walks on from this page, and joins the lists.
    #[schemars(with = "Option<bool>")]
    pub paginate: bool,
    /// The most pages in one answer.
    #[schemars(range(min = 1))]
    pub max_pages: Option<usize>,
    /// Resumes a walk.
    pub cursor: Option<String>,
}

#[derive(Debug, JsonSchema)]
pub struct PackageChoice {
    /// The id of a platform's package, such as `shopify` or `feed`, to read any host with.
    pub package: Option<String>,
}

#[derive(Debug, JsonSchema)]
pub struct VersionPin {
    /// Pins the package's major version.
    #[schemars(rename = "X-Sitely-Site-Version")]
    pub version: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Batch {
    // Each is read on its own, so that a bad one fails alone.
    #[schemars(with = "Vec<BatchEntry>")]
    pub requests: Vec<Value>,
}

#[derive(Debug, JsonSchema)]
#[schemars(untagged)]
pub enum BatchEntry {
    Url(UrlEntry),
    Resource(ResourceEntry),
}

#[derive(Debug, JsonSchema)]
pub struct UrlEntry {
    pub url: String,
    /// The id of a platform's package, to read any host with.
    pub package: Option<String>,
    pub options: Option<ExtractOptions>,
}

#[derive(Debug, JsonSchema)]
pub struct ResourceEntry {
    pub site: String,
    pub resource: String,
    pub params: Option<Map<String, Value>>,
    pub version: Option<String>,
    pub options: Option<ExtractOptions>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BatchResults {
    /// One for each request, in order.
    pub results: Vec<Envelope>,
}
