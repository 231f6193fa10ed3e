//! The `tree` driver, which is the reference: html5ever builds the whole page.

mod long_tag;
mod parse;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;

use ego_tree::{NodeId, NodeRef};
use html5ever::interface::QuirksMode as ParserQuirks;
use html5ever::tendril::TendrilSink;
use html5ever::{QualName, ns};
use scraper::Html;
use selectors::OpaqueElement;
use selectors::context::{QuirksMode, SelectorCaches};

use self::parse::parse;
pub(crate) use self::parse::parser;
use crate::dom::node::{Node, NodeKind};
use crate::limits::{Budget, LimitError, Limits};
use crate::query::evaluate::Evaluator;
use crate::{Matches, Plan};

/// Returns the matches and the number of nodes built.
pub(crate) fn extract(
    plan: &Plan,
    source: &str,
    limits: Limits,
) -> Result<(Vec<Matches>, usize), LimitError> {
    let document = Document::parse(source, limits)?;
    let root = document.root();
    let mut evaluator = Evaluator {
        budget: &Budget::new(limits),
        caches: &mut SelectorCaches::default(),
        quirks: document.quirks(),
    };
    let matches =
        plan.queries.iter().map(|query| evaluator.select(query, root)).collect::<Result<_, _>>()?;
    Ok((matches, document.html.tree.values().len()))
}

/// The mode that a page starting with `doctype` is in.
pub(crate) fn quirks_after(doctype: &str) -> QuirksMode {
    if doctype.eq_ignore_ascii_case("<!doctype html>") {
        return QuirksMode::NoQuirks;
    }
    quirks_of(&parser().one(doctype))
}

fn quirks_of(html: &Html) -> QuirksMode {
    match html.quirks_mode {
        ParserQuirks::Quirks => QuirksMode::Quirks,
        ParserQuirks::LimitedQuirks | ParserQuirks::NoQuirks => QuirksMode::NoQuirks,
    }
}

pub(crate) struct Document {
    html: Html,
    by_id: OnceCell<HashMap<String, NodeId>>,
}

impl Document {
    pub(crate) fn parse(source: &str, limits: Limits) -> Result<Self, LimitError> {
        Ok(Self { html: parse(source, limits)?, by_id: OnceCell::new() })
    }

    pub(crate) fn root(&self) -> TreeNode<'_> {
        TreeNode { node: *self.html.root_element(), document: self }
    }

    pub(crate) fn quirks(&self) -> QuirksMode {
        quirks_of(&self.html)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct TreeNode<'d> {
    node: NodeRef<'d, scraper::Node>,
    document: &'d Document,
}

impl<'d> TreeNode<'d> {
    /// Hides the document, the doctype and template contents.
    fn to(self, node: Option<NodeRef<'d, scraper::Node>>) -> Option<Self> {
        use scraper::Node::{Comment, Element, Text};
        let node = node.filter(|node| matches!(node.value(), Element(_) | Text(_) | Comment(_)))?;
        Some(Self { node, ..self })
    }

    fn attributes(self) -> impl Iterator<Item = (Cow<'d, str>, &'d str)> {
        let attributes =
            self.node.value().as_element().into_iter().flat_map(|element| &element.attrs);
        attributes.map(|(name, value)| (qualified(name), &**value))
    }
}

#[inline]
fn qualified(name: &QualName) -> Cow<'_, str> {
    match name.prefix.as_deref() {
        None | Some("") => Cow::Borrowed(&name.local),
        Some(prefix) => format!("{prefix}:{}", name.local).into(),
    }
}

impl Node for TreeNode<'_> {
    fn identity(self) -> OpaqueElement {
        OpaqueElement::new(self.node.value())
    }

    fn kind(self) -> NodeKind {
        match self.node.value() {
            scraper::Node::Element(_) => NodeKind::Element,
            scraper::Node::Text(_) => NodeKind::Text,
            _ => NodeKind::Comment,
        }
    }

    fn parent(self) -> Option<Self> {
        self.to(self.node.parent())
    }

    fn first_child(self) -> Option<Self> {
        self.to(self.node.first_child())
    }

    fn previous_sibling(self) -> Option<Self> {
        self.to(self.node.prev_sibling())
    }

    fn next_sibling(self) -> Option<Self> {
        self.to(self.node.next_sibling())
    }

    fn element_by_id(self, id: &str) -> Option<Self> {
        let Document { html, by_id } = self.document;
        let by_id = by_id.get_or_init(|| {
            let mut by_id = HashMap::new();
            for element in html.root_element().descendent_elements() {
                if let Some(id) = element.attr("id") {
                    by_id.entry(id.to_owned()).or_insert(element.id());
                }
            }
            by_id
        });
        self.to(html.tree.get(*by_id.get(id)?))
    }

    fn data(&self) -> Cow<'_, str> {
        Cow::Borrowed(match self.node.value() {
            scraper::Node::Text(text) => text,
            scraper::Node::Comment(comment) => comment,
            _ => "",
        })
    }

    fn name(&self) -> &str {
        self.node.value().as_element().map_or("", |element| &element.name.local)
    }

    fn is_html(self) -> bool {
        self.node.value().as_element().is_some_and(|element| element.name.ns == ns!(html))
    }

    fn attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        self.attributes()
            .find(|(own, _)| own.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.into())
    }

    fn for_each_attribute(self, mut visit: impl FnMut(&str, &str)) {
        self.attributes().for_each(|(name, value)| visit(&name, value));
    }
}
