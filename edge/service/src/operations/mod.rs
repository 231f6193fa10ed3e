//! What a caller can ask for, other than a reading. Each operation takes and gives the API's types and
//! knows no HTTP, so the API and the pages share them.

pub(crate) mod admin;
pub(crate) mod auth;
pub(crate) mod batch;
pub(crate) mod bindings;
pub(crate) mod discovery;
pub(crate) mod doctor;
pub(crate) mod keys;
pub(crate) mod mcp;
pub(crate) mod metrics;
pub(crate) mod packages;
pub(crate) mod pictures;
pub(crate) mod records;
pub(crate) mod secrets;
pub(crate) mod tenants;
pub(crate) mod usage;
