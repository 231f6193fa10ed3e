//! Spin's store has no expiry, so each value starts with a line that holds its own.

use std::collections::BTreeSet;
use std::time::Duration;

use async_trait::async_trait;
use spin_sdk::key_value::Store;

use super::listing_lock;
use super::runtime::SpinRuntime;
use crate::{HotCache, Runtime, StoreError, after};

const SWEEP_CURSOR: &str = "sweep-cursor";

pub(super) struct KeyValue;

async fn store() -> Result<Store, StoreError> {
    Store::open_default().await.map_err(StoreError::hot_cache)
}

#[async_trait(?Send)]
impl HotCache for KeyValue {
    async fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        Ok(stored(key).await?.as_deref().and_then(unexpired).map(str::to_owned))
    }

    async fn put(&self, key: &str, value: &str, ttl: Duration) -> Result<(), StoreError> {
        let expiry = after(SpinRuntime.now(), ttl).as_millisecond();
        let _held = listing_lock::for_call().await;
        store().await?.set(key, format!("{expiry}\n{value}")).await.map_err(StoreError::hot_cache)
    }

    async fn delete(&self, key: &str) -> Result<(), StoreError> {
        let _held = listing_lock::for_call().await;
        store().await?.delete(key).await.map_err(StoreError::hot_cache)
    }

    /// Takes the next keys in order, from where the last sweep ended.
    async fn sweep(&self, limit: usize) -> Result<Option<usize>, StoreError> {
        let last = self.get(SWEEP_CURSOR).await?.unwrap_or_default();
        let (keys, mut deleted) = (keys_after(&last, limit).await?, 0);
        for key in &keys {
            if stored(key).await?.is_some_and(|stored| unexpired(&stored).is_none()) {
                self.delete(key).await?;
                deleted += 1;
            }
        }
        self.put(
            SWEEP_CURSOR,
            keys.last().filter(|_| keys.len() == limit).map_or("", String::as_str),
            Duration::MAX,
        )
        .await?;
        Ok(Some(deleted))
    }
}

async fn stored(key: &str) -> Result<Option<Vec<u8>>, StoreError> {
    let _held = listing_lock::for_call().await;
    store().await?.get(key).await.map_err(StoreError::hot_cache)
}

/// The store can only list all its keys.
async fn keys_after(last: &str, limit: usize) -> Result<BTreeSet<String>, StoreError> {
    let (store, _held) = (store().await?, listing_lock::for_listing().await);
    let (mut listing, mut keys) = (store.get_keys().await, BTreeSet::new());
    while let Some(key) = listing.next().await {
        keys.extend(Some(key).filter(|key| key.as_str() > last));
        if keys.len() > limit {
            keys.pop_last();
        }
    }
    listing.result().await.map_err(StoreError::hot_cache)?;
    Ok(keys)
}

fn unexpired(stored: &[u8]) -> Option<&str> {
    let (expiry, value) = str::from_utf8(stored).ok()?.split_once('\n')?;
    (SpinRuntime.now().as_millisecond() < expiry.parse().ok()?).then_some(value)
}
