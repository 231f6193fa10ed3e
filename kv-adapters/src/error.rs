//! The failure of a backend.

use std::fmt::Display;
use std::time::Duration;

/// A backend failed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the {store} failed: {cause}")]
pub struct StoreError {
    store: &'static str,
    cause: String,
    advice: Advice,
}

/// What to do about a [`StoreError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[doc(hidden)]
pub enum Advice {
    /// The same call may well succeed after so long. The first may have taken effect.
    Retry(Duration),
    /// The same call would fail again, or would add to an overload.
    GiveUp,
    /// The whole store is locked, so other calls would only wait too.
    LeaveAlone,
}

impl StoreError {
    /// The hot cache failed.
    pub fn hot_cache(cause: impl Display) -> Self {
        Self::of("hot cache", cause)
    }

    /// The gate failed.
    pub fn gate(cause: impl Display) -> Self {
        Self::of("gate", cause)
    }

    /// The database failed.
    pub fn database(cause: impl Display) -> Self {
        Self::of("database", cause)
    }

    /// The same, with what its backend knows. Without that, it is retried.
    #[must_use]
    #[doc(hidden)]
    pub fn with_advice(self, advice: Advice) -> Self {
        Self { advice, ..self }
    }

    #[doc(hidden)]
    pub fn advice(&self) -> Advice {
        self.advice
    }

    /// An error of a SQLite file, which no network stands before. Spin tells them apart only by their words.
    #[cfg(any(feature = "native", feature = "spin"))]
    pub(crate) fn in_sqlite(self) -> Self {
        let is_locked = self.cause.contains("database is locked");
        self.with_advice(if is_locked { Advice::LeaveAlone } else { Advice::GiveUp })
    }

    #[doc(hidden)]
    pub fn queue(cause: impl Display) -> Self {
        Self::of("queue", cause)
    }

    fn of(store: &'static str, cause: impl Display) -> Self {
        Self { store, cause: cause.to_string(), advice: Advice::Retry(Duration::ZERO) }
    }
}
