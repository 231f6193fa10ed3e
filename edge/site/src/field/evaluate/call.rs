//! Runs a field that is written in Rust.

use std::cell::RefCell;

use sitely_extract::Tree;

use super::{Absence, Evaluator, Interruption, Outcome, Scope};
use crate::field::function::{Context, FieldError, Function};

impl Evaluator<'_> {
    pub(super) fn call(
        &mut self,
        function: &Function,
        follow_ups: usize,
        scope: Scope<'_>,
    ) -> Outcome {
        if let Some(source) = self.page.whole.source.filter(|_| self.tree.is_none()) {
            self.tree = Some(
                Tree::parse(source, self.page.options.limits).map_err(crate::ReadError::from)?,
            );
        }
        let (lazy, wanted) = (RefCell::new(&mut self.memo.lazy), RefCell::default());
        let context =
            Context { page: self.page, scope, tree: self.tree.as_ref(), follow_ups, lazy, wanted };
        let produced = (function.0)(&context);
        if let Some(request) = context.wanted.take() {
            return Err(Interruption::Fetch(request));
        }
        Ok(produced.map_err(|error| match error {
            FieldError::Missing(reason) => Absence::new(reason),
            FieldError::Malformed(reason) => Absence::malformed(reason),
        }))
    }
}
