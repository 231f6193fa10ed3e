//! The stores that fail apart from one another.

use sitely_kv_adapters::StoreError;

/// A lock on a database stops its writes, and may leave its reads alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Store {
    HotCache,
    DatabaseReads,
    DatabaseWrites,
    Gate,
}

impl Store {
    pub(super) fn error(self, cause: impl std::fmt::Display) -> StoreError {
        match self {
            Self::HotCache => StoreError::hot_cache(cause),
            Self::DatabaseReads | Self::DatabaseWrites => StoreError::database(cause),
            Self::Gate => StoreError::gate(cause),
        }
    }
}
