//! The ways of reading a page. Each is one folder that implements [`through::Reading`].

mod feed;
mod hot_copy;
pub(crate) mod record;
pub(crate) mod through;
pub(crate) mod typed;
