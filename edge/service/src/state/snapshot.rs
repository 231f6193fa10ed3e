//! What every request needs from the database, kept per isolate so that few have to ask.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use sha2::Sha256;
use sitely_kv_adapters::{Platform, Statement, StoreError, elapsed, migrate};

use super::tenant::{self, Tenant};
use super::uploaded::UploadedPackages;
use crate::base::{ApiError, sql};

const MAX_AGE: Duration = Duration::from_secs(60);

/// The version of the signing key that is made at first start.
pub(crate) const STORED_KEY_VERSION: u8 = 1;

pub(crate) struct Snapshot {
    revision: i64,
    pub(crate) root: Arc<Tenant>,
    pub(crate) by_name: HashMap<String, Arc<Tenant>>,
    pub(crate) by_hostname: HashMap<String, Arc<Tenant>>,
    pub(crate) uploaded: UploadedPackages,
    stored_secret: String,
}

impl Snapshot {
    /// A MAC under the stored signing key, derived for one purpose.
    pub(crate) fn stored_mac(&self, purpose: &str) -> Hmac<Sha256> {
        derive_mac(self.stored_secret.as_bytes(), purpose)
    }

    pub(crate) fn tenant_named(&self, name: &str) -> Result<Arc<Tenant>, ApiError> {
        self.by_name.get(name).cloned().ok_or_else(|| tenant::unknown(name))
    }

    async fn load(
        Platform { database, runtime, .. }: &Platform,
        earlier: Option<&Self>,
    ) -> Result<Self, StoreError> {
        // The revision is read first, so that a change in mid-load is loaded again.
        let version = i64::from(STORED_KEY_VERSION);
        let read = || {
            database.query(sql!(
                "SELECT number, secret FROM revision, signing_keys WHERE version = ?1",
                version
            ))
        };
        let mut rows = read().await?;
        if rows.is_empty() {
            // Of several isolates that start at once, the first to write decides for all.
            let tenant = "INSERT OR IGNORE INTO tenants (id, name, created_at) VALUES (?1, '', ?2)";
            let key = "INSERT OR IGNORE INTO signing_keys (version, secret, created_at) VALUES (?1, ?2, ?3)";
            let (id, secret, now) =
                (runtime.random_id(), hex::encode(runtime.random()), runtime.now());
            database.batch(vec![sql!(tenant, id, now), sql!(key, version, secret, now)]).await?;
            rows = read().await?;
        }
        let row = rows.first().ok_or(StoreError::database("the signing key is missing"))?;
        let tenants = Tenant::load_all(database.as_ref()).await?.into_iter().map(Arc::new);
        let mut by_name: HashMap<_, _> =
            tenants.map(|tenant| (tenant.name.clone(), tenant)).collect();
        let hostnames = |tenant: &Arc<Tenant>| {
            tenant
                .settings
                .hostnames
                .iter()
                .map(|hostname| (hostname.clone(), Arc::clone(tenant)))
                .collect::<Vec<_>>()
        };
        Ok(Self {
            revision: row.integer(0)?,
            root: by_name.remove("").ok_or(StoreError::database("the root tenant is missing"))?,
            by_hostname: by_name.values().flat_map(hostnames).collect(),
            by_name,
            uploaded: UploadedPackages::load(
                database.as_ref(),
                earlier.map(|earlier| &earlier.uploaded),
            )
            .await?,
            stored_secret: row.text(1)?.to_owned(),
        })
    }
}

pub(crate) fn derive_mac(secret: &[u8], purpose: &str) -> Hmac<Sha256> {
    // HMAC pads a key to a block with zeros. Doing that here leaves no length to be refused.
    let keyed = |key: &[u8]| {
        let mut block = hmac::digest::Key::<Hmac<Sha256>>::default();
        block[..32].copy_from_slice(&<Sha256 as sha2::Digest>::digest(key));
        Hmac::<Sha256>::new(&block)
    };
    keyed(&keyed(secret).chain_update(purpose).finalize().into_bytes())
}

/// Holds plain data, and is never locked across an await: on Workers one request cannot wake another.
#[derive(Default)]
pub(crate) struct SnapshotCell(Mutex<Option<(Arc<Snapshot>, Timestamp)>>);

impl SnapshotCell {
    /// One that is a minute old at most.
    pub(crate) async fn get(&self, platform: &Platform) -> Result<Arc<Snapshot>, StoreError> {
        match self.cached() {
            Some((cached, checked_at))
                if elapsed(checked_at, platform.runtime.now()) < MAX_AGE
                    && !platform.database.joins_instances() =>
            {
                Ok(cached)
            }
            // A database that is down has not changed either.
            Some((cached, _)) => {
                Ok(platform.ok_or_log(self.current(platform).await).unwrap_or(cached))
            }
            None => self.current(platform).await,
        }
    }

    /// The database's own.
    pub(crate) async fn current(&self, platform: &Platform) -> Result<Arc<Snapshot>, StoreError> {
        let (now, database) = (platform.runtime.now(), platform.database.as_ref());
        let unchanged = match self.cached() {
            None => migrate(database).await.map(|()| None)?,
            Some((cached, _)) => {
                let rows = database.query(sql!("SELECT number FROM revision")).await?;
                rows.first()
                    .is_some_and(|row| row.integer(0) == Ok(cached.revision))
                    .then_some(cached)
            }
        };
        let snapshot = match unchanged {
            Some(cached) => cached,
            None => Arc::new(
                Snapshot::load(platform, self.cached().as_ref().map(|(cached, _)| &**cached))
                    .await?,
            ),
        };
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // A slow load must not replace a later one.
        if slot.as_ref().is_none_or(|(cached, checked_at)| {
            cached.revision <= snapshot.revision || *checked_at < now
        }) {
            *slot = Some((Arc::clone(&snapshot), now));
        }
        Ok(snapshot)
    }

    /// Changes what a snapshot holds. This isolate sees it at once, and the others within a minute.
    pub(crate) async fn change(
        &self,
        platform: &Platform,
        mut statements: Vec<Statement>,
    ) -> Result<Arc<Snapshot>, StoreError> {
        statements.push(sql!("UPDATE revision SET number = number + 1"));
        platform.database.batch(statements).await?;
        self.current(platform).await
    }

    fn cached(&self) -> Option<(Arc<Snapshot>, Timestamp)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
