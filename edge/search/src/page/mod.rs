//! A page, indexed so that hundreds of selectors can be tried on it.

pub(crate) mod data;
mod index;
pub(crate) mod json_path;
pub(crate) mod names;
pub(crate) mod selectors;

pub(crate) use self::index::{Id, Node, limits};
pub use self::index::{Page, tree};
