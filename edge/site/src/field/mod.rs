//! Fields. One declaration yields the extraction, the validator and the JSON Schema.

mod capture;
mod evaluate;
mod function;
mod input;
mod offers;
mod property;
mod report;
mod request;
mod schema;
mod step;
mod view;

use serde_json::Value;

pub(crate) use self::capture::Capture;
pub(crate) use self::evaluate::{Evaluator, Interruption, Known, Memo, Wait};
pub(crate) use self::function::Function;
pub use self::function::{Context as FieldContext, FieldError, Html, Node};
pub(crate) use self::input::{Context, Input, Reading};
pub use self::report::FieldReport;
pub use self::request::Needs;
pub(crate) use self::request::RequestTemplate;
pub(crate) use self::step::{Step, TemplatePart, Transform, as_label};
pub(crate) use self::view::PageView;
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
    pub(crate) needs: Needs,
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
    pub(crate) request: RequestTemplate,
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
