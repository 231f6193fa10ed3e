//! The two cache layers, as one store of JSON rows.

mod entry;
mod purges;
mod size;

pub use self::entry::{CacheEntry, Retention};
pub use self::purges::{forget, purge_note, sweep_purges};
pub use self::size::{Trimmed, stored_bytes, sweep_cache_rows, sweep_expired, trim};
