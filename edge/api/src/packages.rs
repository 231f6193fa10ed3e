//! Uploaded packages, their reviews, and drift.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Time;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PackageStatus {
    Unverified,
    Verified,
    DriftSuspected,
    Removed,
}

/// What a reviewer made of the site behind a package.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum IdentityBucket {
    Reputable,
    Gray,
    Hostile,
}

/// A package's `dist/site.json`, as `sitely build` writes it.
#[derive(Debug, JsonSchema)]
pub struct PackageUpload {
    pub format: u32,
    pub definition: Map<String, Value>,
    pub manifest: Map<String, Value>,
    pub checks: Option<BTreeMap<String, bool>>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Version {
    pub id: String,
    pub version: String,
    pub active: bool,
    pub status: PackageStatus,
    pub identity_bucket: Option<IdentityBucket>,
    pub reason: Option<String>,
    pub verified_origins: Vec<String>,
    /// Null for the version that is built in.
    pub installed_at: Option<Time>,
    /// The commit that it was built from, on its publisher's word.
    pub source_commit: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct SourceCommit {
    /// The id of the commit that the package was built from.
    pub commit: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VersionList {
    pub versions: Vec<Version>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct VersionChanges {
    /// Any but `drift_suspected`, which only live pages can raise.
    pub status: Option<PackageStatus>,
    pub identity_bucket: Option<IdentityBucket>,
    pub reason: Option<String>,
    pub active: Option<bool>,
    /// One of a family's origins, to which `status` then applies.
    pub origin: Option<String>,
}

/// A consumer's report of wrong data.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct NewReport {
    pub url: String,
    pub resource: Option<String>,
    pub field: Option<String>,
    pub note: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub url: String,
    pub resource: Option<String>,
    pub field: Option<String>,
    pub note: Option<String>,
    pub reported_at: Time,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Accepted {
    pub accepted: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PackageFilter {
    /// Only this package.
    pub site: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DriftOverview {
    pub packages: Vec<PackageDrift>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PackageDrift {
    #[serde(flatten)]
    pub survey: Survey,
    pub id: String,
    pub version: String,
    pub status: PackageStatus,
    pub suspicions: Vec<Suspicion>,
    pub reports: Vec<Report>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    /// Distinct URLs.
    pub samples: i64,
    /// Those that gave no data.
    pub failures: i64,
    pub fields: Vec<Presence>,
}

/// How often an optional field was present, beside how often its package says that it is.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Presence {
    pub field: String,
    pub declared: f64,
    pub observed: Option<f64>,
    pub samples: i64,
    pub malformed: i64,
}

/// A field that seems to have broken.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Suspicion {
    /// Null outside a family.
    pub origin: Option<String>,
    pub field: String,
    /// `presence`, `field_error`, `validation` or `fixtures`.
    pub signal: String,
    pub message: String,
    pub since: Time,
}
