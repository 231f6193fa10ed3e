//! Answers queries over either driver's nodes.

use selectors::context::{QuirksMode, SelectorCaches};
use serde_json::Value;

use super::{microdata, table};
use crate::dom::content;
use crate::dom::node::{Cursor, Edge, Flow, Node};
use crate::limits::{Budget, LimitError};
use crate::selector::Reach;
use crate::{Match, Matches, Query, Selector, Take};

pub(crate) struct Evaluator<'e> {
    pub(crate) budget: &'e Budget,
    pub(crate) caches: &'e mut SelectorCaches,
    pub(crate) quirks: QuirksMode,
}

impl Evaluator<'_> {
    pub(crate) fn matches<N: Node>(
        &mut self,
        selector: &Selector,
        element: N,
        scope: Option<N>,
    ) -> bool {
        let element = Cursor { node: element, budget: self.budget };
        selector.matches(element, scope.map(N::identity), self.quirks, self.caches)
    }

    /// Answers `query` from the elements within its selector's reach of `scope`.
    pub(crate) fn select<N: Node>(
        &mut self,
        query: &Query,
        scope: N,
    ) -> Result<Matches, LimitError> {
        let elements = self.find(&query.selector, query.first_only, scope)?;
        let found = elements.into_iter().map(|element| self.capture(query, element));
        Ok(Matches { found: found.collect::<Result<_, _>>()?, settled: true })
    }

    pub(crate) fn find<N: Node>(
        &mut self,
        selector: &Selector,
        first_only: bool,
        scope: N,
    ) -> Result<Vec<N>, LimitError> {
        let mut elements = Vec::new();
        candidates(Cursor { node: scope, budget: self.budget }, selector.reach(), |element| {
            if self.matches(selector, element, Some(scope)) {
                elements.push(element);
            }
            elements.is_empty() || !first_only
        });
        self.budget.check().map(|()| elements)
    }

    /// Reads what `query` wants from an element that it matched.
    pub(crate) fn capture<N: Node>(
        &mut self,
        query: &Query,
        element: N,
    ) -> Result<Match, LimitError> {
        let value = self.take(&query.take, query.drop.as_ref(), element)?;
        self.budget.capture(query.children.len() * size_of::<Matches>())?;
        let children = query.children.iter().map(|child| self.select(child, element));
        Ok(Match { value, children: children.collect::<Result<_, _>>()? })
    }

    pub(crate) fn take<N: Node>(
        &mut self,
        take: &Take,
        drop: Option<&Selector>,
        element: N,
    ) -> Result<Value, LimitError> {
        let budget = self.budget;
        let cursor = Cursor { node: element, budget };
        let dropped = |inner: Cursor<'_, N>| {
            drop.is_some_and(|drop| self.matches(drop, inner.node, Some(element)))
        };
        let value = match take {
            Take::Nothing => Value::Null,
            Take::Attribute(name) => element.attribute(name).into(),
            Take::Name => element.name().to_ascii_lowercase().into(),
            Take::Text => content::text(cursor, dropped).into(),
            Take::OwnText => content::own_text(cursor).into(),
            Take::Lines => content::lines(cursor, dropped).into(),
            Take::Html => content::inner_html(cursor, dropped).into(),
            Take::OuterHtml => content::outer_html(cursor, dropped).into(),
            Take::Microdata => microdata::item(cursor)?,
            Take::Rows => table::rows(cursor, dropped)?,
            Take::Pairs => table::pairs(cursor, dropped)?,
        };
        budget.capture(size_of::<Match>() + value.as_str().map_or(0, str::len))?;
        Ok(value)
    }
}

/// Offers `visit` each element in reach, in document order, for as long as it returns true.
fn candidates<N: Node>(scope: Cursor<'_, N>, reach: Reach, mut visit: impl FnMut(N) -> bool) {
    let mut subtree = |root: Cursor<'_, N>, inside: bool| {
        visit(root.node)
            && (!inside
                || root.walk(|edge| match edge {
                    Edge::Enter(inner) if inner.is_element() && !visit(inner.node) => Flow::Stop,
                    _ => Flow::Descend,
                }))
    };
    if subtree(scope, reach.inside) {
        let siblings = scope.later_siblings().filter(|sibling| sibling.is_element());
        siblings.take(reach.later_siblings).all(|sibling| subtree(sibling, true));
    }
}
