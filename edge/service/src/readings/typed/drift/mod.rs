//! Drift: noticing that a package no longer reads its site, and saying which field broke.

mod evidence;
mod fixtures;
pub(crate) mod rounds;
mod samples;
mod survey;
mod suspicion;
pub(crate) mod webhook;

pub(crate) use self::fixtures::groups as fixture_groups;
pub(crate) use self::samples::{check_fixtures, observe, sweep};
pub(crate) use self::survey::survey;
pub(crate) use self::suspicion::{clear, origin_of};
