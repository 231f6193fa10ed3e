//! Who is calling, and whether their budget allows it.

mod authority;
mod budget;
mod key;
pub(crate) mod session;
pub(crate) mod signed_url;

pub(crate) use self::authority::{Authority, secret_hash};
pub(crate) use self::budget::{Caller, Grant, address_digest, spend_for_address, spend_for_view};
pub(crate) use self::key::ApiKey;
