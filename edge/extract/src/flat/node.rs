//! A flat tree's nodes, and the ways from one to another.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::iter::successors;
use std::ops::Range;

use foldhash::HashMap;
use selectors::OpaqueElement;
use selectors::context::QuirksMode;

use super::build::{Content, Slot};
use crate::Limits;
use crate::dom::node::{Node, NodeKind};
use crate::markup::text::{decode_text, normalize_newlines, slice};
use crate::stream::{Attributes, Halt, Names};

/// A page's nodes in document order, so that an element's descendants are the nodes right after it.
pub struct FlatTree<'s> {
    pub(super) source: &'s str,
    pub(super) names: Names,
    pub(super) slots: Vec<Slot>,
    pub(super) quirks: QuirksMode,
    pub(super) limits: Limits,
    pub(super) halt: Option<Halt>,
    pub(super) by_id: OnceCell<HashMap<String, usize>>,
}

impl FlatTree<'_> {
    /// The index of every node. The first is `html`.
    pub fn indices(&self) -> Range<usize> {
        0..self.slots.len()
    }

    /// The node at one of the [`indices`](Self::indices).
    pub fn node(&self, index: usize) -> FlatNode<'_> {
        FlatNode { tree: self, index }
    }

    /// The nodes at these indices.
    pub fn nodes(
        &self,
        indices: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = FlatNode<'_>> + Clone {
        indices.map(|index| self.node(index))
    }

    /// The page's element names, in the order of [`FlatNode::name_index`].
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.all()
    }

    /// The first element with this id.
    pub fn by_id(&self, id: &str) -> Option<FlatNode<'_>> {
        let by_id = self.by_id.get_or_init(|| {
            let nodes = self.nodes(self.indices()).rev();
            nodes
                .filter_map(|node| Some((node.attribute("id")?.into_owned(), node.index)))
                .collect()
        });
        by_id.get(id).map(|&index| self.node(index))
    }
}

/// An element, or a run of text.
#[derive(Clone, Copy)]
pub struct FlatNode<'t> {
    tree: &'t FlatTree<'t>,
    index: usize,
}

impl<'t> FlatNode<'t> {
    /// Its place in document order.
    #[inline]
    pub fn index(self) -> usize {
        self.index
    }

    /// The index after its last descendant.
    #[inline]
    pub fn end(self) -> usize {
        self.slot().end as usize
    }

    /// The indices of its descendants.
    #[inline]
    pub fn inside(self) -> Range<usize> {
        self.index + 1..self.end()
    }

    /// Its descendants, in document order.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        self.tree.nodes(self.inside())
    }

    /// The element that it is in.
    #[inline]
    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.to(self.slot().parent as usize))
    }

    /// Its parent first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> + Clone {
        successors(self.parent(), |node| FlatNode::parent(*node))
    }

    /// The nodes directly in it.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        successors(self.first_child(), |child| child.next_sibling())
    }

    /// The node before it, within its parent.
    #[inline]
    pub fn previous(self) -> Option<Self> {
        let previous = self.slot().previous as usize;
        (previous > 0).then(|| self.to(previous))
    }

    /// An element's place in [`FlatTree::names`]. Text has none.
    #[inline]
    pub fn name_index(self) -> Option<usize> {
        match self.slot().content {
            Content::Element { name, .. } => Some(name.index.into()),
            Content::Text { .. } => None,
        }
    }

    /// In lower case. Empty for text.
    pub fn name(self) -> &'t str {
        match self.slot().content {
            Content::Element { name, .. } => self.tree.names.text(name),
            Content::Text { .. } => "",
        }
    }

    /// The first attribute with this name, with its entities decoded.
    pub fn attribute(self, name: &str) -> Option<Cow<'t, str>> {
        self.attributes()?.get(self.tree.source, name)
    }

    /// Its attributes' names and values, as they are written.
    #[inline]
    pub fn raw_attributes(self) -> impl Iterator<Item = (&'t str, &'t str)> {
        self.attributes().into_iter().flat_map(move |all| all.raw(self.tree.source))
    }

    /// A text node's text, with its entities decoded. Empty for an element.
    pub fn text(self) -> Cow<'t, str> {
        match self.slot().content {
            Content::Text { is_raw: true, .. } => normalize_newlines(self.raw_text()),
            _ => decode_text(self.raw_text()),
        }
    }

    /// The same, as it is written.
    #[inline]
    pub fn raw_text(self) -> &'t str {
        slice(self.tree.source, &self.range())
    }

    /// Where a text node is in the source.
    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        match &self.slot().content {
            Content::Text { range, .. } => range.clone(),
            Content::Element { .. } => 0..0,
        }
    }

    #[inline]
    fn slot(self) -> &'t Slot {
        &self.tree.slots[self.index]
    }

    #[inline]
    fn to(self, index: usize) -> Self {
        Self { index, ..self }
    }

    #[inline]
    pub(crate) fn attributes(self) -> Option<&'t Attributes> {
        match &self.slot().content {
            Content::Element { attributes, .. } => Some(attributes),
            Content::Text { .. } => None,
        }
    }
}

impl Node for FlatNode<'_> {
    fn identity(self) -> OpaqueElement {
        OpaqueElement::new(self.slot())
    }

    fn kind(self) -> NodeKind {
        if self.name_index().is_some() { NodeKind::Element } else { NodeKind::Text }
    }

    fn parent(self) -> Option<Self> {
        FlatNode::parent(self)
    }

    fn first_child(self) -> Option<Self> {
        self.inside().next().map(|index| self.to(index))
    }

    fn previous_sibling(self) -> Option<Self> {
        self.previous()
    }

    fn next_sibling(self) -> Option<Self> {
        (self.end() < FlatNode::parent(self)?.end()).then(|| self.to(self.end()))
    }

    fn element_by_id(self, id: &str) -> Option<Self> {
        self.tree.by_id(id)
    }

    fn data(&self) -> Cow<'_, str> {
        self.text()
    }

    fn name(&self) -> &str {
        FlatNode::name(*self)
    }

    fn is_html(self) -> bool {
        matches!(self.slot().content, Content::Element { is_html: true, .. })
    }

    fn attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        FlatNode::attribute(*self, name)
    }

    fn for_each_attribute(self, mut visit: impl FnMut(&str, &str)) {
        let all = self.attributes().into_iter().flat_map(|all| all.iter(self.tree.source));
        all.for_each(|(name, value)| visit(name, &value));
    }
}
