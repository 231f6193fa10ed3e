//! What became of each field.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where a field's value came from, or why there is none. Within a list, the counts cover all the
/// items, and the texts are those of the first item to which they apply.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FieldReport {
    /// The source that supplied the value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// For each source, the step at which its value was lost.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// How many times the field had a value.
    pub present: u32,
    /// How many times it had none.
    pub absent: u32,
    /// Of those, how many times something was there that is not of the field's type.
    pub malformed: u32,
    /// With [`trace`](crate::ReadOptions::trace), each source and step that was first tried, and the
    /// first few values that it gave.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub steps: Vec<(String, Vec<serde_json::Value>)>,
}

impl FieldReport {
    pub(super) fn supplied_by(&mut self, source: &str) {
        self.present += 1;
        self.source.get_or_insert_with(|| source.to_owned());
    }

    pub(super) fn lost(&mut self, reason: &str, is_malformed: bool) {
        self.absent += 1;
        self.malformed += u32::from(is_malformed);
        self.reason.get_or_insert_with(|| reason.to_owned());
    }
}
