//! Fields. One declaration yields the extraction, the validator and the JSON Schema.

mod evaluate;
mod report;
mod schema;
mod step;

use http::HeaderName;
use serde_json::Value;

pub(crate) use self::evaluate::{Absence, Evaluator, Interruption, Memo, PageView, Wait};
pub use self::evaluate::{Context as FieldContext, FieldError, Html, Node};
pub use self::report::FieldReport;
pub(crate) use self::step::{Step, TemplatePart, Transform};
use crate::document::Questions;
use crate::scalar::{Notation, Scalar};

/// What the fields of one page share.
#[derive(Debug, Default)]
pub(crate) struct Fields {
    /// Every field's path, such as `stories[].title`, by id.
    pub(crate) paths: Vec<String>,
    /// The named values that the page uses.
    pub(crate) values: Vec<Field>,
    /// What is asked of each kind of follow-up.
    pub(crate) follow_ups: Vec<Questions>,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub(crate) id: usize,
    pub(crate) name: String,
    pub(crate) description: Option<String>,
    /// Ranked: the first usable value wins.
    pub(crate) sources: Vec<Source>,
    /// Set if the sources read another response than the page.
    pub(crate) fetch: Option<Fetch>,
    pub(crate) shape: Shape,
    pub(crate) is_list: bool,
    /// How often an optional field is expected to be there.
    pub(crate) presence: Option<f64>,
    pub(crate) default: Option<Value>,
    /// Whether a list leaves out items that lack a required field, instead of failing.
    pub(crate) skip_incomplete: bool,
    /// Whether an object with none of its fields is no value.
    pub(crate) skip_empty: bool,
}

#[derive(Debug)]
pub(crate) struct Fetch {
    pub(crate) url: Vec<TemplatePart>,
    /// Into [`Fields::follow_ups`].
    pub(crate) index: usize,
}

#[derive(Debug)]
pub(crate) enum Shape {
    Scalar(Scalar),
    Object(Vec<Field>),
}

#[derive(Debug)]
pub(crate) struct Source {
    /// How reports name it.
    pub(crate) label: String,
    pub(crate) input: Input,
    pub(crate) steps: Vec<Step>,
    pub(crate) notation: Notation,
    /// Whether white space is kept as it is, instead of collapsed.
    pub(crate) verbatim: bool,
}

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
        types: Vec<String>,
    },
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
    /// An index into [`Fields::values`].
    Value(usize),
    /// `follow_ups` is the index of the HTML ones that it may make. The JSON ones come next.
    Function {
        function: Function,
        follow_ups: usize,
    },
}

// The bounds keep a site as shareable as one without functions.
type FieldFunction = dyn Fn(&FieldContext<'_>) -> Result<Value, FieldError>
    + Send
    + Sync
    + std::panic::RefUnwindSafe;

/// A field written in Rust.
#[derive(Clone)]
pub(crate) struct Function(pub(crate) std::sync::Arc<FieldFunction>);

impl std::fmt::Debug for Function {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Function")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// What the query took from each match.
    Taken,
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
