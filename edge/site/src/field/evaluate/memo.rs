//! What evaluation keeps, so that it works nothing out twice.

use std::cell::OnceCell;
use std::collections::HashMap;

use serde_json::Value;
use sitely_extract::JsonLd;

use super::Absence;
use crate::document::Questions;
use crate::field::{FieldError, Fields};

/// What is worked out once, however often evaluation starts over.
#[derive(Default)]
pub(crate) struct Memo {
    pub(super) json_ld: JsonLdSoFar,
    pub(super) work: usize,
    pub(super) lazy: HashMap<String, Result<Value, FieldError>>,
}

/// What one evaluation works out once, for its fields to borrow from.
pub(crate) struct Known {
    /// By their indices in [`Fields::values`].
    pub(super) values: Vec<OnceCell<Result<Value, Absence>>>,
    /// By the indices of their types in [`Questions::json_ld`].
    pub(super) json_ld: Vec<OnceCell<Vec<Value>>>,
}

impl Known {
    pub(crate) fn new(fields: &Fields, questions: &Questions) -> Self {
        Self {
            values: vec![OnceCell::new(); fields.values.len()],
            json_ld: vec![OnceCell::new(); questions.json_ld.len()],
        }
    }
}

#[derive(Default)]
pub(super) struct JsonLdSoFar {
    pub(super) parsed: JsonLd,
    pub(super) scripts: usize,
    /// For each block that is not JSON, its index and why.
    pub(super) broken: Vec<(usize, String)>,
}
