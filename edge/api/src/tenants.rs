//! Tenants, as the operator manages them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Time;

/// A null is the deployment's own setting.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct TenantSettings {
    pub hostnames: Vec<String>,
    /// The ids or hostnames of the operator's packages that it may use.
    pub sites: Option<Vec<String>>,
    /// Whether its index and its pages need no key.
    pub public: bool,
    pub cors_origins: Option<Vec<String>>,
    #[schemars(range(min = 1))]
    pub rate_limit_per_minute: Option<u32>,
    /// The names of the gateways that it may use.
    pub gateways: Vec<String>,
    /// Whether its own packages may make requests other than GET.
    pub any_method: bool,
    /// What all its consumers together may have.
    pub quotas: Option<Quotas>,
    /// What each of its consumers may have.
    pub consumer_quotas: Option<Quotas>,
}

/// A null is the deployment's own setting.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Quotas {
    /// Those that are kept, ended or not.
    pub jobs: Option<u32>,
    pub watches: Option<u32>,
    /// Those that unfinished jobs may yet read.
    pub urls: Option<u32>,
    /// What its jobs and watches have stored.
    pub bytes: Option<u64>,
}

/// Some of the settings. They stay JSON, since a null differs from a key that is left out.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(description = "")]
pub struct TenantChanges(#[schemars(with = "TenantSettings")] pub Map<String, Value>);

#[derive(Debug, Deserialize, JsonSchema)]
pub struct NewTenant {
    #[serde(default)]
    #[schemars(!default, with = "String", pattern("^[a-z0-9][a-z0-9-]{0,62}$"))]
    pub id: Value,
    #[serde(flatten)]
    #[schemars(with = "TenantSettings")]
    pub settings: TenantChanges,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tenant {
    #[serde(flatten)]
    pub settings: TenantSettings,
    pub id: String,
    pub created_at: Time,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TenantList {
    pub tenants: Vec<Tenant>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreatedTenant {
    #[serde(flatten)]
    pub tenant: Tenant,
    /// Shown only this once.
    pub admin_secret: String,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TenantSecret {
    pub id: String,
    /// Shown only this once.
    pub admin_secret: String,
}
