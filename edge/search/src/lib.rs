//! The search behind `sitely learn` and `sitely check --suggest`: where a value is in a page, and which sources
//! will find it in the site's other pages. It does no I/O.
//!
//! A source has a *cost*, which is a guess at how soon it will fail. The cheapest that gives the right values wins.
//! This crate is for sitely's own program, and may change.

mod learn;
pub mod likeness;
mod page;
mod pattern;
mod value;

pub use learn::{Example, LearnError, Learned, Lesson, Wants};
pub use page::{Page, tree};
pub use pattern::{propose_pattern, widen_pattern};
