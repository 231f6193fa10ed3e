//! A value that an author has named: its type, and how a text of the page can be made to give it.

mod fit;
mod kind;
mod parts;

pub(crate) use self::fit::{Fit, Sought};
pub(crate) use self::kind::Kind;
