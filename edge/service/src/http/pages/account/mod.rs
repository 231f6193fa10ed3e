//! The pages of someone who has signed in with a key. Each does what a route of the API does.

pub(in crate::http) mod jobs;
pub(in crate::http) mod keys;
mod reading;
pub(in crate::http) mod session;
pub(in crate::http) mod trial;
pub(in crate::http) mod usage;
pub(in crate::http) mod watches;
