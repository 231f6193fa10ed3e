//! Where a source's values start from.

use http::HeaderName;
use serde_json::Value;

use super::function::Function;

/// Where a source's values start from.
#[derive(Debug)]
pub(crate) enum Input {
    /// The matches of a query on the current item, or on the page outside any item.
    Item {
        query: usize,
        reading: Reading,
    },
    /// What a query on the page took, even from within an item.
    Page(usize),
    JsonLd {
        query: usize,
        /// An index into the document's lists of types.
        types: usize,
    },
    /// Of the nodes that another input gives, those that can be the page's own, likeliest first.
    Main {
        nodes: Box<Input>,
        /// The queries for the canonical link, the title and the heading.
        clues: [usize; 3],
    },
    /// An index into the document's states.
    State(usize),
    /// The current item as JSON, or the response where the page is JSON.
    Json,
    /// No value of its own: an object's fields are read where it stands.
    Here,
    Param(String),
    Header(HeaderName),
    Context(Context),
    Const(Value),
    /// An earlier field of this object, or of one around it.
    Field(String),
    /// An index into `Fields::values`.
    Value(usize),
    /// `follow_ups` is the index of the HTML ones that it may make. The JSON ones come next.
    Function {
        function: Function,
        follow_ups: usize,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// What the query took from each match.
    Taken,
    /// The markup that it took, as Markdown.
    Markdown,
    /// Each match as an item, for an object's fields to read.
    Element,
    Exists,
    Count,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Context {
    Url,
    Host,
    Status,
    Locale,
}
