//! The service on real stores, with a clock and a site that the tests control.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod cost;
mod jobs;
mod over_time;
mod upgrade;
mod world;
