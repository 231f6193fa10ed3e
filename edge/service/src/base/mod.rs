//! What every other layer uses: errors, settings, the stores, the log, and checks of what people type.

mod error;
#[cfg(feature = "faults")]
mod faults;
pub(crate) mod input;
mod journal;
mod secrets_key;
mod settings;
mod sql;
mod storage;
mod store;

pub(crate) use self::error::{ApiError, error_body};
pub(crate) use self::journal::{Journal, Notes};
pub use self::settings::{SettingError, Settings};
pub(crate) use self::sql::sql;
pub(crate) use self::storage::Stalls;

/// This release's version.
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
