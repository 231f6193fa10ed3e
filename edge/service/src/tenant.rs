//! Tenants, and which one a request is for.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sitely_kv_adapters::{Database, Platform, Row, Statement, StoreError};
use sitely_site::{Site, quoted};

use crate::Service;
use crate::answer::ApiError;
use crate::snapshot::Snapshot;

/// Isolates may write for a deleted tenant until their snapshots are renewed, and their requests over.
const LAST_WRITES: Duration = Duration::from_secs(15 * 60);

macro_rules! deletions {
    ($($table:literal),*) => {
        &[$(concat!("DELETE FROM ", $table, " WHERE rowid IN (SELECT rowid FROM ", $table, " WHERE tenant_id = ?1 LIMIT ?2) RETURNING 1")),*]
    };
}

/// Each deletes some of one tenant's rows.
const DELETIONS: &[&str] = deletions!(
    "api_keys",
    "consumers",
    "usage",
    "records",
    "cache_rows",
    "packages",
    "drift_samples",
    "drift_suspicions",
    "drift_rounds",
    "drift_reports"
);

pub(crate) struct Tenant {
    /// Random, so that a name that is deleted and made again inherits nothing.
    pub(crate) id: String,
    /// What the API calls its id. The root's is empty.
    pub(crate) name: String,
    pub(crate) settings: TenantSettings,
    pub(crate) secret_hash: Option<String>,
    pub(crate) created_at: i64,
}

/// As the API gives them and the database holds them. `None` is the deployment's own.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct TenantSettings {
    pub(crate) hostnames: Vec<String>,
    /// The ids or hostnames of the operator's packages that it may use.
    pub(crate) sites: Option<Vec<String>>,
    pub(crate) public: bool,
    pub(crate) cors_origins: Option<Vec<String>>,
    pub(crate) rate_limit_per_minute: Option<u32>,
}

/// How a request named its tenant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entrance {
    Root,
    Path,
    Hostname,
}

impl Tenant {
    pub(crate) async fn load_all(database: &dyn Database) -> Result<Vec<Self>, StoreError> {
        let read = Statement::new(
            "SELECT id, name, settings, secret_hash, created_at FROM tenants WHERE deleted_at IS NULL",
        );
        let tenant = |row: &Row| {
            Ok(Self {
                id: row.text(0)?.to_owned(),
                name: row.text(1)?.to_owned(),
                settings: serde_json::from_str(row.text(2)?).map_err(StoreError::database)?,
                secret_hash: row.text(3).ok().map(str::to_owned),
                created_at: row.integer(4)?,
            })
        };
        database.query(read).await?.iter().map(tenant).collect()
    }

    pub(crate) fn is_root(&self) -> bool {
        self.name.is_empty()
    }

    pub(crate) fn enables(&self, site: &Site) -> bool {
        let names_it = |name: &String| {
            *name == site.id || format!("https://{name}").parse().is_ok_and(|url| site.covers(&url))
        };
        self.settings.sites.as_ref().is_none_or(|names| names.iter().any(names_it))
    }
}

/// Finds the tenant of a request. On a tenant's own hostname there is no way to another.
pub(crate) async fn enter(
    service: &Service,
    platform: &Platform,
    hostname: Option<&str>,
    path: &str,
) -> Result<(Arc<Snapshot>, Arc<Tenant>, Entrance), ApiError> {
    let mut snapshot = service.snapshot.get(platform).await?;
    let mapped =
        hostname.and_then(|hostname| snapshot.by_hostname.get(hostname.trim_end_matches('.')));
    let (tenant, entrance) =
        match (mapped, path.strip_prefix("/t/").and_then(|rest| rest.split('/').next())) {
            (Some(tenant), _) => (Arc::clone(tenant), Entrance::Hostname),
            (None, None) => (Arc::clone(&snapshot.root), Entrance::Root),
            (None, Some(name)) => {
                // It may have been made a moment ago, on another isolate.
                if !snapshot.by_name.contains_key(name) {
                    snapshot = service.snapshot.current(platform).await?;
                }
                (
                    Arc::clone(snapshot.by_name.get(name).ok_or_else(|| unknown(name))?),
                    Entrance::Path,
                )
            }
        };
    Ok((snapshot, tenant, entrance))
}

pub(crate) fn unknown(name: &str) -> ApiError {
    ApiError::not_found("unknown_tenant", format_args!("there is no tenant {}", quoted(name)))
}

/// Deletes up to `limit` rows of each kind that a deleted tenant has, and says whether it may have more.
pub(crate) async fn delete_data(
    platform: &Platform,
    id: &str,
    limit: usize,
) -> Result<bool, StoreError> {
    let mut more = false;
    for sql in DELETIONS {
        more |=
            platform.database.query(Statement::new(sql).bind(id).bind(limit as i64)).await?.len()
                == limit;
    }
    Ok(more)
}

/// Goes on with one deleted tenant's data, and at last deletes its row. Says whether there may be more to do.
pub(crate) async fn sweep(platform: &Platform, limit: usize) -> Result<bool, StoreError> {
    let settled = platform.runtime.now().checked_sub(LAST_WRITES).unwrap_or_default();
    let rows = platform
        .database
        .query(Statement::new("SELECT id FROM tenants WHERE deleted_at < ?1 LIMIT 1").bind(settled))
        .await?;
    let Some(id) = rows.first().map(|row| row.text(0)).transpose()? else { return Ok(false) };
    if !delete_data(platform, id, limit).await? {
        let last =
            ["DELETE FROM index_sizes WHERE tenant_id = ?1", "DELETE FROM tenants WHERE id = ?1"];
        platform.database.batch(last.map(|sql| Statement::new(sql).bind(id)).into()).await?;
    }
    Ok(true)
}
