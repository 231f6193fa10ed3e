use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use lru::LruCache;

use super::lock::lock;
use crate::{HotCache, Runtime, StoreError, after};

/// Past this, the entries least recently used go.
const MAX_BYTES: usize = 64 << 20;
/// Roughly what an entry costs beyond its key and value.
const ENTRY_OVERHEAD: usize = 128;

pub(super) struct Entries {
    by_key: LruCache<String, (Arc<str>, Timestamp)>,
    bytes: usize,
}

impl Default for Entries {
    fn default() -> Self {
        Self { by_key: LruCache::unbounded(), bytes: 0 }
    }
}

impl Entries {
    fn remove(&mut self, key: &str) {
        self.bytes -= self.by_key.pop(key).map_or(0, |(value, _)| weight(key, &value));
    }
}

fn weight(key: &str, value: &str) -> usize {
    key.len() + value.len() + ENTRY_OVERHEAD
}

pub(super) struct MemoryCache {
    pub(super) entries: Arc<Mutex<Entries>>,
    pub(super) runtime: Rc<dyn Runtime>,
}

#[async_trait(?Send)]
impl HotCache for MemoryCache {
    async fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        let entry = lock(&self.entries).by_key.get(key).cloned();
        Ok(entry
            .filter(|(_, expiry)| self.runtime.now() < *expiry)
            .map(|(value, _)| value.as_ref().to_owned()))
    }

    async fn put(&self, key: &str, value: &str, ttl: Duration) -> Result<(), StoreError> {
        let entry = (value.into(), after(self.runtime.now(), ttl));
        let mut entries = lock(&self.entries);
        entries.remove(key);
        entries.by_key.put(key.to_owned(), entry);
        entries.bytes += weight(key, value);
        while entries.bytes > MAX_BYTES
            && let Some((key, (value, _))) = entries.by_key.pop_lru()
        {
            entries.bytes -= weight(&key, &value);
        }
        Ok(())
    }

    async fn delete(&self, key: &str) -> Result<(), StoreError> {
        lock(&self.entries).remove(key);
        Ok(())
    }

    /// Looks at the entries least recently used, which is where expired ones gather.
    async fn sweep(&self, limit: usize) -> Result<Option<usize>, StoreError> {
        let (mut entries, now) = (lock(&self.entries), self.runtime.now());
        let oldest = entries.by_key.iter().rev().take(limit);
        let expired: Vec<_> =
            oldest.filter(|(_, (_, expiry))| *expiry <= now).map(|(key, _)| key.clone()).collect();
        expired.iter().for_each(|key| entries.remove(key));
        Ok(Some(expired.len()))
    }
}
