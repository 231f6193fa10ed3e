//! The pages for people.

pub mod account;
pub mod directory;
pub mod faults;
pub mod links;
pub mod sessions;
pub mod welcome;
