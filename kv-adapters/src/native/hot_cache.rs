//! The hot cache, in process memory. Each change is listed in the shared file, so that another server on the
//! same state folder drops its own copy.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use lru::LruCache;
use rusqlite::Connection;

use super::lock::lock;
use super::shared_file::SharedFile;
use crate::{Advice, HotCache, Runtime, StoreError, after};

/// Past this, the entries least recently used go.
const MAX_BYTES: usize = 64 << 20;
/// Roughly what an entry costs beyond its key and value.
const ENTRY_OVERHEAD: usize = 128;
/// A server that falls further behind the list of changes drops everything.
const MAX_CHANGES: i64 = 10_000;

pub(super) struct Entries {
    by_key: LruCache<String, Entry>,
    bytes: usize,
    /// The number of the last change that has been applied.
    seen: i64,
}

#[derive(Clone)]
struct Entry {
    value: Arc<str>,
    digest: i64,
    expiry: Timestamp,
}

impl Default for Entries {
    fn default() -> Self {
        Self { by_key: LruCache::unbounded(), bytes: 0, seen: 0 }
    }
}

impl Entries {
    fn remove(&mut self, key: &str) {
        self.bytes -= self.by_key.pop(key).map_or(0, |entry| weight(key, &entry.value));
    }

    fn catch_up(&mut self, connection: &Connection) -> rusqlite::Result<()> {
        let select = "SELECT number, key, digest FROM changes WHERE number > ?1 ORDER BY number";
        let mut select = connection.prepare_cached(select)?;
        for change in
            select.query_map([self.seen], |row| <(i64, String, Option<i64>)>::try_from(row))?
        {
            let (number, key, digest) = change?;
            if number != self.seen + 1 {
                *self = Self::default();
            } else if self.by_key.peek(&key).map(|entry| entry.digest) != digest {
                self.remove(&key);
            }
            self.seen = number;
        }
        Ok(())
    }
}

fn weight(key: &str, value: &str) -> usize {
    key.len() + value.len() + ENTRY_OVERHEAD
}

pub(super) struct MemoryCache {
    pub(super) entries: Arc<Mutex<Entries>>,
    pub(super) file: SharedFile,
    pub(super) runtime: Rc<dyn Runtime>,
}

impl MemoryCache {
    /// The entries, less what other servers have changed. Without the shared file they are served as they are.
    fn current(&self) -> MutexGuard<'_, Entries> {
        let mut entries = lock(&self.entries);
        _ = self.file.run(|connection| entries.catch_up(connection));
        entries
    }

    /// A deletion has no digest.
    async fn announce(&self, key: &str, digest: Option<i64>) -> Result<(), StoreError> {
        let list = |connection: &mut Connection| {
            let insert = "INSERT INTO changes (key, digest) VALUES (?1, ?2)";
            let number = connection.prepare_cached(insert)?.insert((key, digest))?;
            let delete = "DELETE FROM changes WHERE number <= ?1";
            connection.prepare_cached(delete)?.execute([number - MAX_CHANGES]).map(drop)
        };
        self.file.write(self.runtime.as_ref(), list).await
    }
}

#[async_trait(?Send)]
impl HotCache for MemoryCache {
    async fn get(&self, key: &str) -> Result<Option<String>, StoreError> {
        let entry = self.current().by_key.get(key).cloned();
        Ok(entry
            .filter(|entry| self.runtime.now() < entry.expiry)
            .map(|entry| entry.value.as_ref().to_owned()))
    }

    async fn put(&self, key: &str, value: &str, ttl: Duration) -> Result<(), StoreError> {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        let (digest, expiry) = (hasher.finish().cast_signed(), after(self.runtime.now(), ttl));
        let announced = self.announce(key, Some(digest)).await;
        let mut entries = self.current();
        entries.remove(key);
        entries.by_key.put(key.to_owned(), Entry { value: value.into(), digest, expiry });
        entries.bytes += weight(key, value);
        while entries.bytes > MAX_BYTES
            && let Some((key, entry)) = entries.by_key.pop_lru()
        {
            entries.bytes -= weight(&key, &entry.value);
        }
        announced.map_err(gave_up)
    }

    async fn delete(&self, key: &str) -> Result<(), StoreError> {
        lock(&self.entries).remove(key);
        self.announce(key, None).await.map_err(gave_up)
    }

    /// Looks at the entries least recently used, which is where expired ones gather.
    async fn sweep(&self, limit: usize) -> Result<Option<usize>, StoreError> {
        let (mut entries, now) = (lock(&self.entries), self.runtime.now());
        let oldest = entries.by_key.iter().rev().take(limit);
        let expired: Vec<_> =
            oldest.filter(|(_, entry)| entry.expiry <= now).map(|(key, _)| key.clone()).collect();
        expired.iter().for_each(|key| entries.remove(key));
        Ok(Some(expired.len()))
    }
}

/// The cache itself still works, so it must not be left alone.
fn gave_up(error: StoreError) -> StoreError {
    error.with_advice(Advice::GiveUp)
}
