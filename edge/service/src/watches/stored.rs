//! A watch in the database. Its JSON may gain fields, and none may change its meaning.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sitely_api::{ErrorBody, WatchStatus};
use sitely_kv_adapters::StoreError;
use url::Url;

use crate::base::sql;
use crate::context::Context;
use crate::owners::Owner;
use crate::readings::AnyReading;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Spec {
    pub(super) url: Url,
    #[serde(flatten)]
    pub(super) reading: AnyReading,
    pub(super) every: Duration,
    /// As it was given.
    pub(super) every_text: String,
    pub(super) fields: Vec<String>,
}

/// How its checks have gone.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Standing {
    pub(super) status: WatchStatus,
    /// When the last one began.
    pub(super) checked_at: Option<Timestamp>,
    /// Tells a check whether it was the one that got stored.
    pub(super) check_id: String,
    /// In a row.
    pub(super) failures: u32,
    pub(super) error: Option<ErrorBody>,
}

/// The last reading that succeeded.
#[derive(Serialize, Deserialize)]
pub(super) struct Baseline {
    /// Only the fields that count.
    pub(super) data: Value,
    /// The names of those that its package had.
    pub(super) columns: Vec<String>,
}

pub(super) struct StoredWatch {
    pub(super) id: String,
    pub(super) tenant_id: String,
    pub(super) revision: i64,
    pub(super) owner: Owner,
    pub(super) spec: Spec,
    pub(super) standing: Standing,
    pub(super) baseline: Option<Baseline>,
}

impl StoredWatch {
    pub(super) async fn load(cx: &Context<'_>, id: &str) -> Result<Option<Self>, StoreError> {
        let rows = cx.query(sql!("SELECT tenant_id, revision, owner, spec, standing, baseline FROM watches WHERE id = ?1", id)).await?;
        let Some(row) = rows.first() else { return Ok(None) };
        Ok(Some(Self {
            id: id.to_owned(),
            tenant_id: row.text(0)?.to_owned(),
            revision: row.integer(1)?,
            owner: row.json(2)?,
            spec: row.json(3)?,
            standing: row.json(4)?,
            baseline: row.optional_json(5)?,
        }))
    }
}
