//! Webhooks, by the Standard Webhooks specification. A job or a watch stores an event in the transaction that
//! makes it true, and it is sent from there at least once.

mod delivery;
mod endpoint;
mod signature;

pub(crate) use self::delivery::deliver_due;
pub(crate) use self::endpoint::{Endpoint, describe, webhook_columns};
pub(crate) use self::signature::signed_headers;
