//! What every request needs from the database, kept per isolate so that few have to ask.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use sha2::Sha256;
use sitely_kv_adapters::{Platform, Statement, StoreError, elapsed, migrate};

const MAX_AGE: Duration = Duration::from_secs(60);

/// The version of the signing key that is made at first start.
pub(crate) const STORED_KEY_VERSION: u8 = 1;

pub(crate) struct Snapshot {
    pub(crate) root_tenant: String,
    stored_secret: String,
    loaded_at: Timestamp,
}

impl Snapshot {
    /// A MAC under the stored signing key, derived for one purpose.
    pub(crate) fn stored_mac(&self, purpose: &str) -> Hmac<Sha256> {
        derive_mac(self.stored_secret.as_bytes(), purpose)
    }

    async fn load(Platform { database, runtime, .. }: &Platform) -> Result<Self, StoreError> {
        migrate(database.as_ref()).await?;
        let now = runtime.now();
        let read = || {
            let sql = "SELECT tenants.id, secret FROM tenants, signing_keys WHERE name = '' AND version = ?1";
            database.query(Statement::new(sql).bind(i64::from(STORED_KEY_VERSION)))
        };
        let mut rows = read().await?;
        if rows.is_empty() {
            // Of several isolates that start at once, the first to write decides for all.
            let tenant = Statement::new(
                "INSERT OR IGNORE INTO tenants (id, name, created_at) VALUES (?1, '', ?2)",
            );
            let key = Statement::new(
                "INSERT OR IGNORE INTO signing_keys (version, secret, created_at) VALUES (?1, ?2, ?3)",
            );
            let key = key
                .bind(i64::from(STORED_KEY_VERSION))
                .bind(hex::encode(runtime.random()))
                .bind(now);
            database.batch(vec![tenant.bind(runtime.random_id()).bind(now), key]).await?;
            rows = read().await?;
        }
        let row = rows.first().ok_or(StoreError::database("the root tenant is missing"))?;
        Ok(Self {
            root_tenant: row.text(0)?.to_owned(),
            stored_secret: row.text(1)?.to_owned(),
            loaded_at: now,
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
pub(crate) struct SnapshotCell(Mutex<Option<Arc<Snapshot>>>);

impl SnapshotCell {
    pub(crate) async fn get(&self, platform: &Platform) -> Result<Arc<Snapshot>, StoreError> {
        let slot = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = slot().clone();
        if let Some(kept) =
            kept.as_ref().filter(|kept| elapsed(kept.loaded_at, platform.runtime.now()) < MAX_AGE)
        {
            return Ok(Arc::clone(kept));
        }
        match (Snapshot::load(platform).await, kept) {
            (Ok(loaded), _) => Ok(Arc::clone(slot().insert(Arc::new(loaded)))),
            (Err(error), None) => Err(error),
            // A database that is down has not changed either.
            (Err(error), Some(kept)) => Ok(platform.forgive(Err(error)).unwrap_or(kept)),
        }
    }
}
