//! What the answers of several routes share.

use std::borrow::Cow;
use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A time in UTC, to the millisecond.
#[derive(Debug, Clone, Copy, JsonSchema)]
#[schemars(inline, description = "", extend("format" = "date-time"))]
pub struct Time(#[schemars(with = "String")] pub Timestamp);

impl Time {
    /// From a time as the database holds it.
    pub fn from_millisecond(millisecond: i64) -> Self {
        Self(Timestamp::from_millisecond(millisecond).unwrap_or_default())
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.3}", self.0)
    }
}

impl Serialize for Time {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Timestamp::deserialize(deserializer).map(Self)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Error")]
pub struct ErrorBody {
    /// The stable name of the cause, such as `invalid_api_key`.
    pub kind: Cow<'static, str>,
    pub message: String,
    /// When it is worth asking again, in seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<u64>,
    /// For a challenge, whose it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<String>,
}

/// Why the request was not served. On the extract routes, a 404 or 429 is an envelope, which has this key too.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ErrorAnswer {
    pub error: ErrorBody,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    #[schemars(extend("enum" = ["ok", "degraded"]))]
    pub status: &'static str,
    pub version: &'static str,
    /// The stores that do not work. Cached pages may still be served.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failing: Vec<StoreName>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StoreName {
    HotCache,
    DatabaseReads,
    DatabaseWrites,
    Gate,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PageUrl {
    /// A page's URL. Without a scheme it is https.
    #[serde(default)]
    #[schemars(!default)]
    pub url: String,
}
