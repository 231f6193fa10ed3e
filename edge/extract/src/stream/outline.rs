//! The part of the page that the stream holds: the open elements, and the region being recorded.
//!
//! Selectors run on it as if it were the whole page. Whenever they reach for something that is not
//! there, the outline notes a [`Shortfall`], and the answer is thrown away.

use std::borrow::Cow;
use std::cell::Cell;
use std::num::NonZeroUsize;
use std::ptr::NonNull;

use selectors::OpaqueElement;

use super::attributes::Attributes;
use super::builder::{Element, Leaf};
use super::names::Names;
use crate::LimitError;
use crate::dom::fingerprint::Fingerprint;
use crate::dom::node::{Node, NodeKind};
use crate::markup::text::{decode_text, normalize_newlines, slice};

/// What an answer lacked. A later variant outweighs an earlier one, and an outer element an inner.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Shortfall {
    /// Something that was not kept.
    Lost,
    /// The rest of the open element at this depth.
    Awaits(std::cmp::Reverse<usize>),
}

enum Content {
    Element(Element, Fingerprint),
    Leaf(Leaf),
}

struct Slot {
    content: Content,
    serial: NonZeroUsize,
    parent: Option<u32>,
    previous: Option<u32>,
    next: Option<u32>,
    last_child: Option<u32>,
    /// For an open element, its depth.
    open_at: Option<u32>,
    /// Whether everything inside has been kept.
    intact: bool,
}

pub(super) struct Outline {
    /// All the page's text so far.
    pub(super) source: String,
    pub(super) names: Names,
    /// In document order, so letting an element's content go is one truncation.
    slots: Vec<Slot>,
    open: Vec<u32>,
    /// For each open element, its features and those of its ancestors.
    lineages: Vec<Fingerprint>,
    /// Whether an element that has ended stays, emptied, until its parent ends.
    keeps_siblings: bool,
    serial: NonZeroUsize,
    max_nodes: usize,
    peak_nodes: usize,
    shortfall: Cell<Option<Shortfall>>,
}

impl Outline {
    pub(super) fn new(keeps_siblings: bool, max_nodes: usize) -> Self {
        Self {
            source: String::new(),
            names: Names::default(),
            slots: Vec::new(),
            open: Vec::new(),
            lineages: Vec::new(),
            keeps_siblings,
            serial: NonZeroUsize::MIN,
            max_nodes,
            peak_nodes: 0,
            shortfall: Cell::new(None),
        }
    }

    /// The number of open elements.
    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    pub(super) fn peak_nodes(&self) -> usize {
        self.peak_nodes
    }

    pub(super) fn node(&self, index: u32) -> OutlineNode<'_> {
        OutlineNode { outline: self, index }
    }

    pub(super) fn open_element(&self, depth: usize) -> Option<OutlineNode<'_>> {
        self.open.get(depth).map(|&index| self.node(index))
    }

    /// The features of the ancestors of the open element at `depth`.
    pub(super) fn ancestry(&self, depth: usize) -> Fingerprint {
        self.lineages[..depth].last().copied().unwrap_or_default()
    }

    pub(super) fn take_shortfall(&self) -> Option<Shortfall> {
        self.shortfall.take()
    }

    pub(super) fn open(&mut self, element: Element) -> Result<u32, LimitError> {
        let mut known = self.names.fingerprint(element.name);
        element.attributes.iter().for_each(|all| known |= all.fingerprint(&self.source));
        let fingerprint =
            if element.attributes.is_some() { known } else { Fingerprint::EVERYTHING };
        let index =
            self.append(Content::Element(element, fingerprint), Some(self.open.len() as u32))?;
        let mut lineage = self.ancestry(self.depth());
        // An ancestor whose attributes matter to a selector has had them read.
        lineage |= known;
        self.lineages.push(lineage);
        self.open.push(index);
        Ok(index)
    }

    pub(super) fn add(&mut self, leaf: Leaf) -> Result<(), LimitError> {
        self.append(Content::Leaf(leaf), None).map(drop)
    }

    /// Ends the innermost open element, and returns it.
    pub(super) fn close(&mut self) -> Option<u32> {
        let index = self.open.pop()?;
        self.lineages.pop();
        self.slots[index as usize].open_at = None;
        Some(index)
    }

    /// Notes that what follows inside this element will not be recorded.
    pub(super) fn skip_content(&mut self, index: u32) {
        self.slots[index as usize].intact = false;
    }

    /// Lets go of the element that ended last.
    pub(super) fn release(&mut self, index: u32) {
        let slot = &mut self.slots[index as usize];
        (slot.intact, slot.last_child) = (false, None);
        let parent = slot.parent;
        self.slots.truncate(index as usize + usize::from(self.keeps_siblings));
        if let Some(parent) = parent.filter(|_| !self.keeps_siblings) {
            self.slots[parent as usize].last_child = None;
        }
    }

    fn append(&mut self, content: Content, open_at: Option<u32>) -> Result<u32, LimitError> {
        if self.slots.len() >= self.max_nodes {
            return Err(LimitError::Nodes(self.max_nodes));
        }
        let index = self.slots.len() as u32;
        let parent = self.open.last().copied();
        let previous =
            parent.and_then(|parent| self.slots[parent as usize].last_child.replace(index));
        if let Some(previous) = previous {
            self.slots[previous as usize].next = Some(index);
        }
        self.serial = self.serial.saturating_add(1);
        let serial = self.serial;
        self.slots.push(Slot {
            content,
            serial,
            parent,
            previous,
            next: None,
            last_child: None,
            open_at,
            intact: true,
        });
        self.peak_nodes = self.peak_nodes.max(self.slots.len());
        Ok(index)
    }
}

#[derive(Clone, Copy)]
pub(super) struct OutlineNode<'o> {
    outline: &'o Outline,
    index: u32,
}

impl<'o> OutlineNode<'o> {
    /// Notes a shortfall unless all of the element's content is here.
    pub(super) fn require_content(self) -> Option<()> {
        match self.slot() {
            Slot { intact: false, .. } => self.fall_short(Shortfall::Lost),
            _ => self.require_end(),
        }
    }

    fn require_end(self) -> Option<()> {
        match self.slot().open_at {
            Some(depth) => self.fall_short(Shortfall::Awaits(std::cmp::Reverse(depth as usize))),
            None => Some(()),
        }
    }

    fn fall_short<T>(self, shortfall: Shortfall) -> Option<T> {
        self.outline.shortfall.update(|noted| noted.max(Some(shortfall)));
        None
    }

    fn slot(self) -> &'o Slot {
        &self.outline.slots[self.index as usize]
    }

    fn to(self, index: Option<u32>) -> Option<Self> {
        index.map(|index| Self { index, ..self })
    }

    fn element(self) -> Option<&'o Element> {
        match &self.slot().content {
            Content::Element(element, _) => Some(element),
            Content::Leaf(_) => None,
        }
    }

    fn attributes(self) -> Option<&'o Attributes> {
        self.element()?.attributes.as_ref().or_else(|| self.fall_short(Shortfall::Lost))
    }
}

impl Node for OutlineNode<'_> {
    /// Slots are reused, and the selector engine caches by identity.
    fn identity(self) -> OpaqueElement {
        OpaqueElement::from_non_null_ptr(NonNull::without_provenance(self.slot().serial))
    }

    fn kind(self) -> NodeKind {
        match self.slot().content {
            Content::Element(..) => NodeKind::Element,
            Content::Leaf(Leaf::Comment(_)) => NodeKind::Comment,
            Content::Leaf(_) => NodeKind::Text,
        }
    }

    fn parent(self) -> Option<Self> {
        self.to(self.slot().parent)
    }

    fn first_child(self) -> Option<Self> {
        self.require_content()?;
        self.to(self.slot().last_child.map(|_| self.index + 1))
    }

    fn previous_sibling(self) -> Option<Self> {
        self.to(self.slot().previous).or_else(|| {
            let none_let_go = self.outline.keeps_siblings || self.parent()?.slot().intact;
            if none_let_go { None } else { self.fall_short(Shortfall::Lost) }
        })
    }

    fn next_sibling(self) -> Option<Self> {
        self.to(self.slot().next).or_else(|| self.parent()?.require_end().and(None))
    }

    fn element_by_id(self, _: &str) -> Option<Self> {
        self.fall_short(Shortfall::Lost)
    }

    fn data(&self) -> Cow<'_, str> {
        let source = |range| slice(&self.outline.source, range);
        match &self.slot().content {
            Content::Leaf(Leaf::Text(range)) => decode_text(source(range)),
            Content::Leaf(Leaf::RawText(range) | Leaf::Comment(range)) => {
                normalize_newlines(source(range))
            }
            Content::Element(..) => "".into(),
        }
    }

    fn name(&self) -> &str {
        self.element().map_or("", |element| self.outline.names.text(element.name))
    }

    fn is_html(self) -> bool {
        self.element().is_some_and(|element| element.is_html)
    }

    fn attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        self.attributes()?.get(&self.outline.source, name)
    }

    fn for_each_attribute(self, mut visit: impl FnMut(&str, &str)) {
        for (name, value) in
            self.attributes().into_iter().flat_map(|all| all.iter(&self.outline.source))
        {
            visit(name, &value);
        }
    }

    fn fingerprint(self) -> Fingerprint {
        match self.slot().content {
            Content::Element(_, fingerprint) => fingerprint,
            Content::Leaf(_) => Fingerprint::default(),
        }
    }
}
