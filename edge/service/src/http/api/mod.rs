//! The JSON routes. A module's name is its operations' tag in OpenAPI, and a handler's name is its
//! operation's id, so generated clients depend on both.

pub(super) mod about;
pub(super) mod admin;
pub(super) mod bindings;
pub(super) mod content;
pub(super) mod discovery;
pub(super) mod extract;
pub(super) mod jobs;
pub(super) mod keys;
pub(super) mod mcp;
pub(super) mod opensite;
pub(super) mod packages;
pub(super) mod secrets;
pub(super) mod tenants;
pub(super) mod watches;
