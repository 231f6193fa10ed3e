//! The ways of reading a page. Each is one folder that implements [`through::Reading`].

pub(crate) mod content;
mod envelope;
mod feed;
mod hot_copy;
mod options;
pub(crate) mod record;
pub(crate) mod through;
pub(crate) mod typed;

pub(crate) use self::envelope::Extracted;
