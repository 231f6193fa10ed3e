//! The envelope that every typed extraction comes in.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;
use sitely_site::FieldReport;

use crate::{ErrorBody, Time};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EnvelopeStatus {
    Success,
    Stale,
    NoMatchingSite,
    Blocked,
    ForbiddenByRobots,
    RateLimited,
    Error,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    pub status: EnvelopeStatus,
    /// The resources, by name. Null unless `status` is `success` or `stale`.
    #[schemars(with = "Option<BTreeMap<String, Value>>")]
    pub data: Option<Entries<Box<RawValue>>>,
    pub site: Option<EnvelopeSite>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locale: Option<String>,
    pub cached: bool,
    pub extracted_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cached_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pagination: Option<Pagination>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorBody>,
    /// Each field's source, or why it is absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<BTreeMap<String, FieldReport>>")]
    pub explain: Option<Entries<FieldReport>>,
    /// `drift_suspected` while the package is, and `follow_up_limit` for a field that was left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
}

impl Envelope {
    /// One value of its data.
    pub fn value<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let (_, json) = self.data.as_ref()?.0.iter().find(|(own, _)| own == name)?;
        serde_json::from_str(json.get()).ok()
    }

    /// One with no data and no site.
    pub fn new(status: EnvelopeStatus, error: Option<ErrorBody>, time: Time) -> Self {
        Self {
            status,
            data: None,
            site: None,
            url: None,
            locale: None,
            cached: false,
            extracted_at: time,
            cached_at: None,
            pagination: None,
            error,
            explain: None,
            warnings: Vec::new(),
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EnvelopeSite {
    pub domain: String,
    pub name: String,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pagination {
    pub pages_returned: usize,
    pub has_more: bool,
    /// Resumes the walk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_pages: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_items: Option<u64>,
    pub stopped_by: StoppedBy,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorBody>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StoppedBy {
    LastPage,
    MaxPages,
    Time,
    Size,
    Loop,
    Error,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Warning {
    pub kind: &'static str,
    pub message: String,
    pub field: String,
}

/// Entries that are written as a JSON object, in order.
#[derive(Debug)]
pub struct Entries<T>(pub Vec<(String, T)>);

impl<T: Serialize> Serialize for Entries<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}
