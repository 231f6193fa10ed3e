//! Tenants, and the deletion of their data.

use std::collections::BTreeMap;
use std::time::Duration;

use sitely_api::TenantSettings;
use sitely_kv_adapters::{Database, Platform, Row, StoreError};
use sitely_site::{Site, quoted};

use crate::base::{ApiError, sql};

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
    "secrets",
    "drift_samples",
    "drift_suspicions",
    "drift_rounds",
    "drift_reports",
    "watches",
    "watch_changes",
    "deliveries"
);

pub(crate) struct Tenant {
    /// Random, so that a name that is deleted and made again inherits nothing.
    pub(crate) id: String,
    /// What the API calls its id. The root's is empty.
    pub(crate) name: String,
    pub(crate) settings: TenantSettings,
    pub(crate) secret_hash: Option<String>,
    pub(crate) created_at: i64,
    /// Changes with any of its secrets.
    pub(crate) secrets_revision: String,
    /// The id of a platform's package, for each host that it has bound to one.
    pub(crate) bindings: BTreeMap<String, String>,
}

impl Tenant {
    pub(crate) async fn load_all(database: &dyn Database) -> Result<Vec<Self>, StoreError> {
        let read = sql!(
            "SELECT id, name, settings, secret_hash, created_at, secrets_revision, bindings FROM tenants WHERE deleted_at IS NULL",
        );
        let tenant = |row: &Row| {
            Ok(Self {
                id: row.text(0)?.to_owned(),
                name: row.text(1)?.to_owned(),
                settings: row.json(2)?,
                secret_hash: row.text(3).ok().map(str::to_owned),
                created_at: row.integer(4)?,
                secrets_revision: row.text(5)?.to_owned(),
                bindings: row.json(6)?,
            })
        };
        database.query(read).await?.iter().map(tenant).collect()
    }

    pub(crate) fn is_root(&self) -> bool {
        self.name.is_empty()
    }

    /// Whether its pages and its index may be read without a key.
    pub(crate) fn is_public(&self) -> bool {
        self.is_root() || self.settings.public
    }

    pub(crate) fn enables(&self, site: &Site) -> bool {
        let names_it = |name: &String| {
            *name == site.id || format!("https://{name}").parse().is_ok_and(|url| site.covers(&url))
        };
        self.settings.sites.as_ref().is_none_or(|names| names.iter().any(names_it))
    }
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
    // The sweep of jobs deletes these.
    let expire = "UPDATE jobs SET state = 'deleted', expires_at = 0 WHERE tenant_id = ?1 AND state != 'deleted'";
    platform.database.query(sql!(expire, id)).await?;
    let mut more = false;
    for delete in DELETIONS {
        more |= platform.database.query(sql!(delete, id, limit as i64)).await?.len() == limit;
    }
    Ok(more)
}

/// Goes on with one deleted tenant's data, and at last deletes its row. Says whether there may be more to do.
pub(crate) async fn sweep(platform: &Platform, limit: usize) -> Result<bool, StoreError> {
    let settled = platform.runtime.now().checked_sub(LAST_WRITES).unwrap_or_default();
    let find = sql!("SELECT id FROM tenants WHERE deleted_at < ?1 LIMIT 1", settled);
    let rows = platform.database.query(find).await?;
    let Some(id) = rows.first().map(|row| row.text(0)).transpose()? else { return Ok(false) };
    if !delete_data(platform, id, limit).await? {
        let last =
            ["DELETE FROM index_sizes WHERE tenant_id = ?1", "DELETE FROM tenants WHERE id = ?1"];
        platform.database.batch(last.map(|delete| sql!(delete, id)).into()).await?;
    }
    Ok(true)
}
