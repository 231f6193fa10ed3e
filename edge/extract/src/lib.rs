//! Bytes in, matches out. No I/O.
//!
//! A selector gives what a browser's `querySelectorAll` gives on the served HTML. The
//! [`Driver::Tree`] driver keeps that promise by building the whole page with html5ever. The
//! [`Driver::Stream`] driver keeps it while the page arrives, and hands the page to the tree
//! whenever it cannot be sure.
//!
//! ```
//! use sitely_extract::{Extraction, Options, Plan, Query, Selector, Take};
//!
//! let plan = Plan::new(vec![Query::all(Selector::parse("li:last-child")?, Take::Text)]);
//! let mut extraction = Extraction::new(&plan, &Options::default());
//! extraction.write(b"<ul><li>salt<li>fish &am")?;
//! extraction.write(b"p; chips</ul>")?;
//! let extracted = extraction.finish()?;
//! assert_eq!(extracted.matches[0].found[0].value, "fish & chips");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod browse;
mod charset;
mod dom;
mod extraction;
mod flat;
mod json_ld;
mod limits;
mod markup;
mod query;
mod script;
mod selector;
mod source;
mod stream;
mod tree;
mod xml;

pub use browse::{Element, Tree};
#[doc(hidden)]
pub use charset::PageDecoder;
pub use charset::decode;
pub use extraction::{Driver, Extracted, Extraction, Options, Report};
#[doc(hidden)]
pub use flat::{FlatNode, FlatTree};
pub use json_ld::{JsonLd, JsonLdNode};
pub use limits::{LimitError, Limits};
pub use query::plan::{Match, Matches, Plan, Query, Take};
pub use script::{Script, ScriptError, literal, state};
pub use selector::{Selector, SelectorError};
pub use source::{Source, SourceReader, SourceTag};
pub use stream::ReplayReason;
pub use xml::{XmlError, extract_xml};
