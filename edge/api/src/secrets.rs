//! The secrets that a tenant's requests can carry.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Time;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSecret {
    /// From 8 to 4,096 printable ASCII characters. It is never shown again.
    // Any JSON is taken, since the message about another type would quote it.
    #[schemars(with = "String")]
    pub value: Value,
    /// The only origins that it is sent to.
    pub origins: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Secret {
    pub name: String,
    pub origins: Vec<String>,
    pub set_at: Time,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SecretList {
    pub secrets: Vec<Secret>,
}
