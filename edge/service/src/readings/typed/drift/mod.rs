//! Drift: noticing that a package no longer reads its site, and saying which field broke.

mod evidence;
mod fixtures;
pub(crate) mod rounds;
mod sample;
mod samples;
mod survey;
mod suspicion;
mod tally;
mod verdict;
pub(crate) mod webhook;

pub(crate) use self::fixtures::groups as fixture_groups;
pub(crate) use self::sample::Sample;
pub(crate) use self::samples::sweep;
pub(crate) use self::survey::survey;
pub(crate) use self::suspicion::{clear, origin_of};
pub(crate) use self::tally::{Tally, tallies};
pub(crate) use self::verdict::{check_fixtures, observe};
