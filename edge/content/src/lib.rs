//! A response in; its main content, what it says about itself, and its entities out. No I/O.
//!
//! ```text
//! html ─▶ flat tree ─▶ view ─▶ layout ───▶ select ─────▶ prose ─▶ Markdown, text, HTML, chunks
//!                              segments    the model's   blocks
//!                                          choice
//! ```
//!
//! This crate is for sitely's own crates, and may change.
//!
//! ```
//! use sitely_content::{Reader, Request};
//! use sitely_opensite::Visit;
//!
//! let request = Request::default();
//! let mut reader = Reader::new(Visit::new("https://example.com/tea".parse()?, Default::default()), &request)?;
//! reader.write(b"<nav><a href=/>Home</a></nav><h1>Tea</h1><p>Warm the pot, and let the leaves steep for three minutes.");
//! let markdown = reader.finish()?.content.markdown;
//! assert_eq!(markdown.as_deref(), Some("# Tea\n\nWarm the pot, and let the leaves steep for three minutes."));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod facts;
mod layout;
mod model;
mod outcome;
mod reader;
mod request;
mod select;
mod sources;

pub use sitely_prose::escaped;

pub use self::outcome::{ContentError, ContentWarning, Reading};
pub use self::reader::Reader;
pub use self::request::Request;

/// What the program that trains the model needs.
pub mod learning {
    pub use crate::layout::{Container, Layout, Segment, Word};
    pub use crate::model::*;
    pub use crate::select::{add_context, features};
    pub use crate::sources::html::study;
}
