//! The `tree` driver, which is the reference: html5ever builds the whole page.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::collections::HashMap;

use ego_tree::{NodeId, NodeRef};
use html5ever::interface::{QuirksMode as ParserQuirks, Tracer};
use html5ever::tendril::TendrilSink;
use html5ever::tokenizer::TokenizerOpts;
use html5ever::{ParseOpts, Parser, QualName, ns};
use scraper::{Html, HtmlTreeSink};
use selectors::OpaqueElement;
use selectors::context::{QuirksMode, SelectorCaches};

use crate::evaluate::Evaluator;
use crate::limits::{Budget, LimitError, Limits};
use crate::node::{Node, NodeKind};
use crate::{Matches, Plan};

/// Limits are checked between slices: html5ever's work per tag grows with the nesting.
const SLICE_BYTES: usize = 4096;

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

pub(crate) fn parser() -> Parser<HtmlTreeSink> {
    // The decoder has already taken the byte order mark; a second one is text.
    let tokenizer = TokenizerOpts { discard_bom: false, ..TokenizerOpts::default() };
    html5ever::parse_document(
        HtmlTreeSink::new(Html::new_document()),
        ParseOpts { tokenizer, ..ParseOpts::default() },
    )
}

fn quirks_of(html: &Html) -> QuirksMode {
    match html.quirks_mode {
        ParserQuirks::Quirks => QuirksMode::Quirks,
        ParserQuirks::LimitedQuirks | ParserQuirks::NoQuirks => QuirksMode::NoQuirks,
    }
}

fn parse(source: &str, limits: Limits) -> Result<Html, LimitError> {
    let mut parser = parser();
    let mut rest = source;
    while !rest.is_empty() {
        let (slice, after) = rest.split_at(rest.ceil_char_boundary(SLICE_BYTES));
        rest = after;
        parser.process(slice.into());
        let builder = &parser.tokenizer.sink;
        if builder.sink.0.borrow().tree.values().len() > limits.nodes {
            return Err(LimitError::Nodes(limits.nodes));
        }
        // The builder holds each open element, each active formatting element and a few more.
        let held = HandleCount::default();
        builder.trace_handles(&held);
        if held.0.get() > 4 * limits.depth {
            return Err(LimitError::Depth(limits.depth));
        }
    }
    let html = parser.finish();
    if depth_of(&html) > limits.depth {
        return Err(LimitError::Depth(limits.depth));
    }
    Ok(html)
}

fn depth_of(html: &Html) -> usize {
    use ego_tree::iter::Edge;
    let depths = html.tree.root().traverse().scan(0, |depth, edge| {
        match edge {
            Edge::Open(node) => *depth += usize::from(node.value().is_element()),
            Edge::Close(node) => *depth -= usize::from(node.value().is_element()),
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

#[derive(Default)]
struct HandleCount(Cell<usize>);

impl Tracer for HandleCount {
    type Handle = NodeId;

    fn trace_handle(&self, _: &NodeId) {
        self.0.set(self.0.get() + 1);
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
