//! A tenant's own packages: installing and reviewing versions, and their drift.

mod drift;
mod install;
mod review;
mod versions;

pub(crate) use self::drift::{overview, report};
pub(crate) use self::install::{install, invalid_package};
pub(crate) use self::review::review;
pub(crate) use self::versions::{list, list_of};
