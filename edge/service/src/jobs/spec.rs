//! What a job is to do. The database holds it as JSON, so fields may be added, and none may change its meaning.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sitely_crawl::Scope;
use sitely_kv_adapters::StoreError;
use url::Url;

use crate::base::sql;
use crate::context::Context;
use crate::owners::Owner;
use crate::readings::AnyReading;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Spec {
    #[serde(flatten)]
    pub(super) reading: AnyReading,
    pub(super) source: Source,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum Source {
    List {
        /// What its busiest host's rate allows.
        least_time: Duration,
    },
    Crawl(Box<Crawl>),
    /// A crawl of one origin's sitemaps, for the operator's index. It has no results.
    Walk(Url),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Crawl {
    pub(crate) scope: Scope,
    pub(crate) depth: Option<u32>,
    pub(crate) sitemaps: Sitemaps,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Sitemaps {
    Include,
    Skip,
    /// No link is followed.
    Only,
}

/// A job that has not ended, as the engine needs it.
pub(super) struct OpenJob {
    pub(super) id: String,
    pub(super) tenant_id: String,
    /// A walk has none.
    pub(super) owner: Option<Owner>,
    pub(super) spec: Spec,
    pub(super) max_results: usize,
    pub(super) results: usize,
    /// The items that a crawl has had.
    pub(super) found: usize,
}

impl OpenJob {
    pub(super) async fn load(cx: &Context<'_>, id: &str) -> Result<Option<Self>, StoreError> {
        let read = "SELECT tenant_id, owner, spec, max_results, succeeded + failed, found FROM jobs WHERE id = ?1 AND state = 'open'";
        let rows = cx.query(sql!(read, id)).await?;
        let Some(row) = rows.first() else { return Ok(None) };
        Ok(Some(Self {
            id: id.to_owned(),
            tenant_id: row.text(0)?.to_owned(),
            owner: row.optional_json(1)?,
            spec: row.json(2)?,
            max_results: row.integer(3)? as usize,
            results: row.integer(4)? as usize,
            found: row.integer(5)? as usize,
        }))
    }

    pub(super) fn is_list(&self) -> bool {
        matches!(self.spec.source, Source::List { .. })
    }

    pub(super) fn is_walk(&self) -> bool {
        matches!(self.spec.source, Source::Walk(_))
    }
}
