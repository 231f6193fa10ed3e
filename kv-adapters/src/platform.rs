//! The backends of one platform, together.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;

use crate::{Database, Runtime, StoreError, gate};

/// One platform's backends, for the length of one request.
#[derive(Clone)]
pub struct Platform {
    /// Recent results.
    pub hot_cache: Rc<dyn HotCache>,
    /// Everything that must last.
    pub database: Rc<dyn Database>,
    /// What every isolate must agree on.
    pub gate: Rc<dyn gate::Gate>,
    /// Time, randomness and the log.
    pub runtime: Rc<dyn Runtime>,
    /// Ties the log's warnings to their request.
    pub request_id: Rc<str>,
}

impl Platform {
    /// Logs a backend's failure, for a caller that can go on without it.
    pub fn ok_or_log<T>(&self, result: Result<T, StoreError>) -> Option<T> {
        let line = |error: StoreError| serde_json::json!({"level": "warn", "requestId": *self.request_id, "message": error.to_string()});
        result.map_err(|error| self.runtime.log(&line(error).to_string())).ok()
    }

    /// The released name of [`ok_or_log`](Self::ok_or_log).
    #[doc(hidden)]
    pub fn forgive<T>(&self, result: Result<T, StoreError>) -> Option<T> {
        self.ok_or_log(result)
    }
}

/// A store that may lose or lag anything. Keys are at most 200 bytes, and values 2 MB.
#[async_trait(?Send)]
pub trait HotCache {
    /// The value last put, an earlier one, or nothing.
    async fn get(&self, key: &str) -> Result<Option<String>, StoreError>;

    /// Keeps `value` for about `ttl`, which a backend may round up to a minute.
    async fn put(&self, key: &str, value: &str, ttl: Duration) -> Result<(), StoreError>;

    /// Removes a value, if there is one.
    async fn delete(&self, key: &str) -> Result<(), StoreError>;

    /// Looks at up to `limit` values, and says how many it deleted because they had expired, unless
    /// the backend does that by itself.
    async fn sweep(&self, limit: usize) -> Result<Option<usize>, StoreError>;

    /// Whether a write or a deletion costs more than a row in the database. Then a page is put here
    /// only once it has been asked for twice.
    fn has_costly_writes(&self) -> bool {
        false
    }
}
