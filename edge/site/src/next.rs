//! How a page names the one after it.

use crate::field::Field;

#[derive(Debug)]
pub(crate) enum Next {
    Link(Box<Field>),
    Count(Counter),
}

/// A number in the URL, which rises until a page is empty.
#[derive(Debug)]
pub(crate) struct Counter {
    /// A param of the page's patterns, or else a query parameter.
    pub(crate) param: String,
    /// Its value where the URL has none.
    pub(crate) start: u64,
    /// `None` for the number of items on the page.
    pub(crate) step: Option<u64>,
}
