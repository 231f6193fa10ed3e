//! What sitely needs of a platform, as traits, and their backends for Workers, Spin and native.
//!
//! Futures here are not `Send`: two of the three platforms have one thread, and the third runs one
//! executor per thread.

mod cache;
#[cfg(feature = "contract")]
pub mod contract;
mod database;
pub mod gate;
mod migrations;
#[cfg(feature = "native")]
pub mod native;
mod runtime;
#[cfg(feature = "spin")]
pub mod spin;
#[cfg(feature = "worker")]
pub mod worker;

use std::fmt::Display;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;

pub use crate::cache::{CacheEntry, Retention, sweep_cache_rows};
pub use crate::database::{Database, Row, Sql, Statement};
pub use crate::migrations::migrate;
pub use crate::runtime::{Runtime, after, elapsed};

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
    pub fn forgive<T>(&self, result: Result<T, StoreError>) -> Option<T> {
        let line = |error: StoreError| serde_json::json!({"level": "warn", "requestId": *self.request_id, "message": error.to_string()});
        result.map_err(|error| self.runtime.log(&line(error).to_string())).ok()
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
}

/// A backend failed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the {store} failed: {cause}")]
pub struct StoreError {
    store: &'static str,
    cause: String,
}

impl StoreError {
    /// The hot cache failed.
    pub fn hot_cache(cause: impl Display) -> Self {
        Self { store: "hot cache", cause: cause.to_string() }
    }

    /// The gate failed.
    pub fn gate(cause: impl Display) -> Self {
        Self { store: "gate", cause: cause.to_string() }
    }

    /// The database failed.
    pub fn database(cause: impl Display) -> Self {
        Self { store: "database", cause: cause.to_string() }
    }
}
