//! What sitely needs of a platform, as traits, and their backends for Workers, Spin and native.
//!
//! Futures here are not `Send`: two of the three platforms have one thread, and the third runs one
//! executor per thread.

#[doc(hidden)]
pub mod cache;
#[cfg(feature = "contract")]
pub mod contract;
mod database;
mod error;
pub mod gate;
mod migrations;
#[cfg(feature = "native")]
pub mod native;
mod platform;
mod runtime;
#[cfg(feature = "spin")]
pub mod spin;
#[cfg(feature = "worker")]
pub mod worker;

pub use crate::cache::{CacheEntry, Retention, sweep_cache_rows};
pub use crate::database::{Database, Row, Sql, Statement};
pub use crate::error::{Advice, StoreError};
pub use crate::migrations::migrate;
pub use crate::platform::{HotCache, Platform};
pub use crate::runtime::{Runtime, after, elapsed};
