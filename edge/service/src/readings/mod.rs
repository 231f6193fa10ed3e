//! The ways of reading a page. Each is one folder that implements [`through::Reading`].

mod any;
pub(crate) mod columns;
pub(crate) mod content;
mod envelope;
pub(crate) mod feed;
mod hot_copy;
mod options;
pub(crate) mod picture;
pub(crate) mod record;
pub(crate) mod through;
pub(crate) mod typed;

pub(crate) use self::any::{AnyReading, Outcome};
pub(crate) use self::envelope::Extracted;
