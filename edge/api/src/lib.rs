//! What sitely's HTTP API takes and gives, as types. The service sends and receives these very types,
//! and its OpenAPI document is made from them, with their comments as the descriptions.
//!
//! The JSON is a stable interface. The Rust types are for sitely's own crates, and may change.
#![doc(hidden)]
#![allow(
    missing_docs,
    reason = "a comment here goes into the document, so it has to add something"
)]

mod access;
mod admin;
mod bindings;
mod common;
mod content;
mod discovery;
mod envelope;
mod extract;
mod jobs;
mod keys;
pub mod openapi;
mod packages;
mod records;
mod secrets;
mod tenants;
pub mod typescript;
mod watches;
mod webhooks;

pub use self::access::Access;
pub use self::admin::*;
pub use self::bindings::*;
pub use self::common::*;
pub use self::content::*;
pub use self::discovery::*;
pub use self::envelope::*;
pub use self::extract::*;
pub use self::jobs::*;
pub use self::keys::*;
pub use self::packages::*;
pub use self::records::*;
pub use self::secrets::*;
pub use self::tenants::*;
pub use self::watches::*;
pub use self::webhooks::*;
