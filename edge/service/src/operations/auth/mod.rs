//! Who is calling, and whether their budget allows it.

mod authority;
mod budget;
mod key;
pub(crate) mod signed_url;

pub(crate) use self::authority::{Authority, secret_hash};
pub(crate) use self::budget::{Caller, Grant, spend_for_address};
pub(crate) use self::key::ApiKey;
