//! The failure of a backend.

use std::fmt::Display;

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
