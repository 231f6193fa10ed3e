//! The package directory.

mod badges;
mod health;
mod list;
mod package;

pub(in crate::http) use self::list::list;
pub(in crate::http) use self::package::package;
