//! Hosts that a tenant has bound to a platform's package.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewBinding {
    /// The id of a platform's package, such as `shopify`.
    pub package: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Binding {
    pub host: String,
    pub package: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct BindingList {
    pub bindings: Vec<Binding>,
}
