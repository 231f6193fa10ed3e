//! A whole page as one array of nodes, for a reader that looks at all of it.
//!
//! The stream builds it, several times faster than html5ever builds a tree. Where a browser would move
//! misnested markup, it stays in place. Comments and the contents of templates are left out.

mod build;
mod node;

use std::cell::OnceCell;

use selectors::context::SelectorCaches;

use self::build::FlatBuilder;
pub use self::node::{FlatNode, FlatTree};
use crate::limits::Budget;
use crate::query::evaluate::Evaluator;
use crate::stream::{self, Halt};
use crate::{LimitError, Limits, Matches, Plan, Query, Selector};

impl<'s> FlatTree<'s> {
    /// Parses a [decoded](crate::decode) page, as far as the limits allow.
    pub fn parse(source: &'s str, limits: Limits) -> Self {
        let (builder, halt) = stream::build(source, FlatBuilder::new(source, limits), limits.depth);
        let (names, slots, quirks) = builder.finish();
        Self { source, names, slots, quirks, limits, halt, by_id: OnceCell::new() }
    }

    /// Why the tree ends before the page does, if it does.
    pub fn cut_short(&self) -> Option<String> {
        self.halt.map(|halt| match halt {
            Halt::Limit(limit) => limit.to_string(),
            Halt::Replay(reason) => reason.to_string(),
        })
    }

    /// The elements that match.
    ///
    /// # Errors
    /// The search goes past a limit.
    pub fn select(&self, selector: &Selector) -> Result<Vec<FlatNode<'_>>, LimitError> {
        self.evaluate(|evaluator, root| evaluator.find(selector, false, root))
    }

    /// The answer to each of the plan's queries.
    ///
    /// # Errors
    /// They go past a limit.
    pub fn answer(&self, plan: &Plan) -> Result<Vec<Matches>, LimitError> {
        self.evaluate(|evaluator, root| {
            plan.queries.iter().map(|query| evaluator.select(query, root)).collect()
        })
    }

    /// The answer to each query, of a caller that knows which elements alone can match.
    ///
    /// # Errors
    /// They go past a limit.
    pub fn answer_among(
        &self,
        queries: &[&Query],
        candidates: &[FlatNode<'_>],
    ) -> Result<Vec<Matches>, LimitError> {
        self.evaluate(|evaluator, _| {
            let answer = |query: &&Query| {
                let matched: Vec<_> = candidates
                    .iter()
                    .filter(|own| evaluator.matches(&query.selector, **own, None))
                    .collect();
                let found = matched.into_iter().map(|element| evaluator.capture(query, *element));
                Ok(Matches { found: found.collect::<Result<_, _>>()?, settled: true })
            };
            queries.iter().map(answer).collect()
        })
    }

    fn evaluate<'t, T>(
        &'t self,
        work: impl FnOnce(&mut Evaluator<'_>, FlatNode<'t>) -> Result<T, LimitError>,
    ) -> Result<T, LimitError> {
        let (budget, caches) = (&Budget::new(self.limits), &mut SelectorCaches::default());
        work(&mut Evaluator { budget, caches, quirks: self.quirks }, self.node(0))
    }
}
