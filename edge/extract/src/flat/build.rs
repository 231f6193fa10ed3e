//! Appends each node that the stream reports.

use std::ops::Range;

use selectors::context::QuirksMode;

use crate::stream::{Attributes, Builder, Element, Leaf, Name, Names, Step};
use crate::{LimitError, Limits};

/// Real pages have about one node to this many bytes, at their densest.
const BYTES_PER_NODE: usize = 48;

/// How far the attributes of all elements may exceed the page itself.
const MAX_REPEATED_BYTES: usize = 8 << 20;

pub(super) enum Content {
    Element { name: Name, is_html: bool, attributes: Attributes },
    Text { range: Range<usize>, is_raw: bool },
}

pub(super) struct Slot {
    pub(super) content: Content,
    /// The root is its own.
    pub(super) parent: u32,
    /// Zero for a first child.
    pub(super) previous: u32,
    /// The index after its last descendant.
    pub(super) end: u32,
}

#[derive(Default)]
pub(super) struct FlatBuilder<'s> {
    source: &'s str,
    names: Names,
    slots: Vec<Slot>,
    open: Vec<u32>,
    /// The node that ended last, if it is in the innermost open element.
    previous: u32,
    open_anchor: Option<u32>,
    quirks: Option<QuirksMode>,
    max_nodes: usize,
    attribute_bytes: usize,
}

impl<'s> FlatBuilder<'s> {
    pub(super) fn new(source: &'s str, limits: Limits) -> Self {
        let max_nodes = limits.nodes.clamp(1, u32::MAX as usize);
        let slots = Vec::with_capacity((source.len() / BYTES_PER_NODE).min(max_nodes));
        Self { source, slots, max_nodes, ..Self::default() }
    }

    /// A page that fails at its first tag still has a root.
    pub(super) fn finish(mut self) -> (Names, Vec<Slot>, QuirksMode) {
        if self.slots.is_empty() {
            _ = self.append(Content::Text { range: 0..0, is_raw: true });
        }
        while !self.open.is_empty() {
            _ = self.close();
        }
        let quirks = self.quirks();
        (self.names, self.slots, quirks)
    }

    fn append(&mut self, content: Content) -> Result<u32, LimitError> {
        if self.slots.len() >= self.max_nodes {
            return Err(LimitError::Nodes(self.max_nodes));
        }
        let (index, parent) = (self.slots.len() as u32, self.open.last().copied().unwrap_or(0));
        self.slots.push(Slot { content, parent, previous: self.previous, end: index + 1 });
        Ok(index)
    }
}

impl Builder for FlatBuilder<'_> {
    const IS_EXACT: bool = false;

    fn source(&self) -> &str {
        self.source
    }

    fn names(&self) -> &Names {
        &self.names
    }

    fn names_mut(&mut self) -> &mut Names {
        &mut self.names
    }

    fn quirks(&self) -> QuirksMode {
        self.quirks.unwrap_or(QuirksMode::Quirks)
    }

    fn set_quirks(&mut self, quirks: QuirksMode) {
        self.quirks = Some(quirks);
    }

    fn is_recording(&self) -> bool {
        true
    }

    fn reads_comments(&self) -> bool {
        false
    }

    fn reads_attributes_of(&mut self, _: Name) -> bool {
        true
    }

    fn open(&mut self, Element { name, is_html, attributes }: Element) -> Step {
        let attributes = attributes.unwrap_or_default();
        self.attribute_bytes += attributes.bytes();
        if self.attribute_bytes > self.source.len() + MAX_REPEATED_BYTES {
            return Err(LimitError::RepeatedAttributes(MAX_REPEATED_BYTES).into());
        }
        let index = self.append(Content::Element { name, is_html, attributes })?;
        // A browser ends a link at the next one. Left in place, it would make a link of the whole page.
        if name.is_anchor()
            && let Some(unclosed) = self.open_anchor.replace(index)
            && let Content::Element { attributes, .. } = &mut self.slots[unclosed as usize].content
        {
            *attributes = Attributes::default();
        }
        self.open.push(index);
        self.previous = 0;
        Ok(())
    }

    fn add(&mut self, leaf: Leaf) -> Step {
        self.previous = match leaf {
            Leaf::Text(range) => self.append(Content::Text { range, is_raw: false })?,
            Leaf::RawText(range) => self.append(Content::Text { range, is_raw: true })?,
            Leaf::Comment(_) => self.previous,
        };
        Ok(())
    }

    fn close(&mut self) -> Step {
        if let Some(index) = self.open.pop() {
            self.slots[index as usize].end = self.slots.len() as u32;
            self.previous = index;
            self.open_anchor.take_if(|anchor| *anchor == index);
        }
        Ok(())
    }
}
