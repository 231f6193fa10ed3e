//! Spin's store has no expiry, so each value starts with a line that holds its own.

use std::time::Duration;

use async_trait::async_trait;
use spin_sdk::key_value::Store;

use super::SpinRuntime;
use crate::{HotCache, Runtime, StoreError, after};

pub(super) struct KeyValue;

async fn store() -> Result<Store, StoreError> {
    Store::open_default().await.map_err(StoreError::hot_cache)
}

#[async_trait(?Send)]
impl HotCache for KeyValue {
    async fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        let stored = store().await?.get(key).await.map_err(StoreError::hot_cache)?;
        Ok(stored.as_deref().and_then(unexpired).map(str::to_owned))
    }

    async fn put(&self, key: &str, value: &str, ttl: Duration) -> Result<(), StoreError> {
        let expiry = after(SpinRuntime.now(), ttl).as_millisecond();
        store().await?.set(key, format!("{expiry}\n{value}")).await.map_err(StoreError::hot_cache)
    }

    async fn delete(&self, key: &str) -> Result<(), StoreError> {
        store().await?.delete(key).await.map_err(StoreError::hot_cache)
    }
}

fn unexpired(stored: &[u8]) -> Option<&str> {
    let (expiry, value) = str::from_utf8(stored).ok()?.split_once('\n')?;
    (SpinRuntime.now().as_millisecond() < expiry.parse().ok()?).then_some(value)
}
