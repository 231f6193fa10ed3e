//! The descriptions of what is installed.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};
use sitely_site::{Locales, RateLimit, Ttl};

use crate::{Entries, IdentityBucket, PackageStatus};

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SiteList {
    pub sites: Vec<SiteDescription>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Site")]
pub struct SiteDescription {
    pub id: String,
    pub domain: String,
    pub name: String,
    pub description: Option<String>,
    pub version: String,
    pub status: PackageStatus,
    pub identity_bucket: Option<IdentityBucket>,
    pub origins: Vec<String>,
    /// Whether its origins are separate sites that share their markup.
    pub family: bool,
    /// Whether it reads any host, for a request that names it as `package`.
    pub platform: bool,
    pub locales: Option<Locales>,
    pub rate_limit: Option<RateLimit>,
    pub resources: Vec<ResourceDescription>,
    /// In a family, the status of each origin.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<BTreeMap<String, PackageStatus>>")]
    pub origin_status: Option<Entries<PackageStatus>>,
    /// Each JSON Schema, by name. Left out of the list of sites.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schemas: Option<Map<String, Value>>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResourceDescription {
    pub name: String,
    pub schema: String,
    pub derived_from: Option<String>,
    /// The URL patterns of its page.
    pub urls: Vec<String>,
    /// The JSON Schema of the params in those.
    #[schemars(with = "Map<String, Value>")]
    pub params: Value,
    /// The `default`, `min` and `max` of how long it is fresh.
    #[schemars(with = "BTreeMap<String, String>")]
    pub ttl: Ttl,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SchemaList {
    pub schemas: Vec<SchemaSites>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SchemaSites {
    pub name: String,
    /// The domains of the sites that have it.
    pub sites: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SchemaResourceList {
    pub sites: Vec<SchemaResource>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SchemaResource {
    pub domain: String,
    pub name: String,
    pub resource: String,
}
