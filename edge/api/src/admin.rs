//! Caches, hosts and scheduled work, as an admin sees them.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Time;

/// One of the two.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct PageOrSite {
    /// One page.
    pub url: Option<String>,
    /// A whole site.
    pub site: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Deleted {
    pub deleted: usize,
    /// Whether the same request would delete more.
    pub more: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HostReport {
    #[serde(flatten)]
    pub state: LaneReport,
    pub host: String,
    /// The lane of record reads.
    pub records: Option<LaneReport>,
    /// The lane of this tenant's own packages.
    pub tenant: Option<LaneReport>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LaneReport {
    #[schemars(extend("enum" = ["closed", "open", "probing"]))]
    pub breaker: String,
    /// When an open breaker lets a probe through.
    #[schemars(with = "Option<Time>")]
    pub open_until: Option<Timestamp>,
    pub recent_calls: usize,
    pub recent_failures: usize,
    pub in_flight: usize,
    #[schemars(with = "Option<Time>")]
    pub next_token_at: Option<Timestamp>,
    /// When a pause that the host asked for ends.
    #[schemars(with = "Option<Time>")]
    pub paused_until: Option<Timestamp>,
    /// What the rate is divided by.
    pub slowdown: f64,
}

/// What one slice of the scheduled work did. A count is null where the platform expires things by itself.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Maintenance {
    pub cache_rows: usize,
    pub records: usize,
    pub hot_entries: Option<usize>,
    pub gate_cells: Option<usize>,
    pub walk: WalkReport,
    /// Whether another slice would probably find more.
    pub more: bool,
}

/// What one slice of the sitemap walks did.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WalkReport {
    pub pages_read: usize,
    pub records_declared: usize,
    pub problems: Vec<String>,
    /// Whether another slice could go on at once.
    #[serde(default)]
    pub more: bool,
}

impl WalkReport {
    /// Only the first twenty are kept.
    pub fn note(&mut self, problem: String) {
        self.problems.extend((self.problems.len() < 20).then_some(problem));
    }
}

/// What a deployment found on checking itself.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Checkup {
    pub version: String,
    /// The setting `PUBLIC_URL`.
    pub public_url: Option<String>,
    pub checks: Vec<Check>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub name: String,
    pub ok: bool,
    /// What was found.
    pub message: String,
    /// What to do, unless it is `ok`.
    pub fix: Option<String>,
}
