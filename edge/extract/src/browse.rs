//! A whole page held as a tree, for code that cannot say its selectors in advance.

use selectors::context::SelectorCaches;
use serde_json::Value;

use crate::dom::node::{Node, NodeKind};
use crate::limits::Budget;
use crate::query::evaluate::Evaluator;
use crate::tree::{Document, TreeNode};
use crate::{LimitError, Limits, Selector, Take};

/// A parsed page. All that is asked of it shares one budget.
pub struct Tree {
    document: Document,
    budget: Budget,
}

/// An element of a [`Tree`].
#[derive(Clone, Copy)]
pub struct Element<'t> {
    tree: &'t Tree,
    node: TreeNode<'t>,
}

impl Tree {
    /// Parses a [decoded](crate::decode) page.
    ///
    /// # Errors
    /// It goes past one of the limits.
    pub fn parse(source: &str, limits: Limits) -> Result<Self, LimitError> {
        Ok(Self { document: Document::parse(source, limits)?, budget: Budget::new(limits) })
    }

    /// The `html` element.
    pub fn root(&self) -> Element<'_> {
        Element { tree: self, node: self.document.root() }
    }

    fn evaluate<T>(&self, work: impl FnOnce(&mut Evaluator<'_>) -> T) -> T {
        work(&mut Evaluator {
            budget: &self.budget,
            caches: &mut SelectorCaches::default(),
            quirks: self.document.quirks(),
        })
    }
}

impl PartialEq for Element<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.node.identity() == other.node.identity()
    }
}

impl Element<'_> {
    /// Its tag name.
    pub fn name(&self) -> &str {
        self.node.name()
    }

    /// Its attributes' names and values.
    pub fn attributes(self) -> Vec<(String, String)> {
        let mut attributes = Vec::new();
        self.node
            .for_each_attribute(|name, value| attributes.push((name.to_owned(), value.to_owned())));
        attributes
    }

    /// The element that it is in.
    pub fn parent(self) -> Option<Self> {
        self.node.parent().map(|node| Self { node, ..self })
    }

    /// The element before it, within its parent.
    pub fn previous(self) -> Option<Self> {
        let mut earlier =
            std::iter::successors(self.node.previous_sibling(), |node| node.previous_sibling());
        earlier.find(|node| node.kind() == NodeKind::Element).map(|node| Self { node, ..self })
    }

    /// The elements that match, from this one as `:scope`.
    ///
    /// # Errors
    /// The tree's budget is spent.
    pub fn select(self, selector: &Selector) -> Result<Vec<Self>, LimitError> {
        let nodes = self.tree.evaluate(|evaluator| evaluator.find(selector, false, self.node))?;
        Ok(nodes.into_iter().map(|node| Self { node, ..self }).collect())
    }

    /// Reads its text, an attribute, its markup or its microdata.
    ///
    /// # Errors
    /// The tree's budget is spent.
    pub fn take(self, take: Take) -> Result<Value, LimitError> {
        self.tree.evaluate(|evaluator| evaluator.take(&take, None, self.node))
    }

    /// Its text on one line, with white space collapsed.
    ///
    /// # Errors
    /// As for [`take`](Self::take).
    pub fn text(self) -> Result<String, LimitError> {
        let text = self.take(Take::Text)?;
        Ok(text.as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" "))
    }
}
