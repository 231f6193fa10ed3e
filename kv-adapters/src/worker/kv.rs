//! The hot cache, on KV.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use worker::{Env, KvStore};

use super::advice::kv_failed;
use super::calls::Calls;
use crate::{HotCache, StoreError};

/// KV refuses a shorter expiry, and one that does not fit 32 bits.
const TTL_SECONDS: (u64, u64) = (60, 365 * 24 * 3600);

pub(super) struct Kv(pub(super) Env, pub(super) Rc<Calls>);

impl Kv {
    fn store(&self) -> Result<KvStore, StoreError> {
        self.1.kv.update(|calls| calls + 1);
        self.0.kv("CACHE").map_err(kv_failed)
    }
}

#[async_trait(?Send)]
impl HotCache for Kv {
    async fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        self.store()?.get(key).text().await.map_err(kv_failed)
    }

    async fn put(&self, key: &str, value: &str, ttl: Duration) -> Result<(), StoreError> {
        let put = self.store()?.put(key, value).map_err(kv_failed)?;
        let ttl = ttl.as_secs().clamp(TTL_SECONDS.0, TTL_SECONDS.1);
        put.expiration_ttl(ttl).execute().await.map_err(kv_failed)
    }

    async fn delete(&self, key: &str) -> Result<(), StoreError> {
        self.store()?.delete(key).await.map_err(kv_failed)
    }

    async fn sweep(&self, _: usize) -> Result<Option<usize>, StoreError> {
        Ok(None)
    }

    /// One costs as much as five rows of D1.
    fn has_costly_writes(&self) -> bool {
        true
    }
}
