//! Which URLs to read: those in a list that a person saved, and those that a site links to. No I/O.
//!
//! The types are for sitely's own crates, and may change.
#![doc(hidden)]

mod digest;
mod list;
mod outline;
mod scope;
mod spelling;
mod traps;

pub use self::list::{ListEntry, ListError, read_list};
pub use self::outline::Outline;
pub use self::scope::{Filter, Pattern, Scope};
pub use self::spelling::page_key;
pub use self::traps::{Lineage, Verdict, is_worth_fetching};
