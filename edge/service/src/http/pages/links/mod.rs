//! Checking a link, and the index of those that have been checked.

mod cards;
mod listing;
mod parts;
mod record;
mod routes;

pub(super) use self::parts::{record_link, url_form};
pub(in crate::http) use self::routes::{add, by_address, read_now, recent};
