//! What every other layer uses: errors, settings, the log, and checks of what people type.

mod error;
pub(crate) mod input;
mod journal;
mod settings;
mod sql;

pub(crate) use self::error::{ApiError, error_body};
pub(crate) use self::journal::{Journal, Notes};
pub use self::settings::{SettingError, Settings};
pub(crate) use self::sql::sql;

/// This release's version.
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");
