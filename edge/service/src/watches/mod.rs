//! Watches: a page that is read again and again, and what has changed in it.

mod check;
mod compare;
mod feed;
mod manage;
mod passages;
mod stored;

pub(crate) use self::check::check_due;
pub(crate) use self::feed::atom;
pub(crate) use self::manage::{changes, check_now, create, delete, list, show};
