//! A page's elements in document order, with their text and the simple selectors that match each.

use std::collections::HashMap;
use std::iter::successors;
use std::ops::Range;

use sitely_extract::{Element, LimitError, Limits, Selector, Tree, decode};

use super::names::{Name, names_of};

/// An element with more text than this is no field's value.
const MAX_TEXT_BYTES: usize = 20_000;

/// An element's place in document order.
pub(crate) type Id = usize;

pub(crate) struct Node<'t> {
    pub(crate) element: Element<'t>,
    pub(crate) parent: Option<Id>,
    pub(crate) previous: Option<Id>,
    /// The first element after it that is not within it.
    pub(crate) end: Id,
    /// Its place among its siblings with the same tag, from 1.
    pub(crate) place: usize,
    pub(crate) attributes: Vec<(String, String)>,
    /// `None` if it is too long, or is code.
    pub(crate) text: Option<String>,
    /// Its tag, and then the others, cheapest first.
    pub(crate) names: Vec<Name>,
}

/// A page that can be searched.
pub struct Page<'t> {
    pub(crate) nodes: Vec<Node<'t>>,
    pub(super) by_name: HashMap<String, Vec<Id>>,
}

/// A search goes over a page many times.
pub(crate) fn limits() -> Limits {
    let mut limits = Limits::default();
    (limits.steps, limits.captured_bytes) = (2_000_000_000, 2_000_000_000);
    limits
}

/// Parses a response's body for searching.
///
/// # Errors
/// It has too many nodes, or is nested too deeply.
pub fn tree(body: &[u8], content_type: Option<&str>) -> Result<Tree, LimitError> {
    Tree::parse(&decode(body, content_type), limits())
}

impl Node<'_> {
    pub(crate) fn tag(&self) -> &str {
        self.element.name()
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub(crate) fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    pub(crate) fn has_name(&self, css: &str) -> bool {
        self.names.iter().any(|name| name.css == css)
    }

    pub(crate) fn is_code(&self) -> bool {
        matches!(self.tag(), "script" | "style" | "noscript")
    }
}

impl<'t> Page<'t> {
    /// Indexes every element.
    pub fn new(tree: &'t Tree) -> Self {
        let all = Selector::parse("*").ok().and_then(|all| tree.root().select(&all).ok());
        let mut page = Self { nodes: Vec::new(), by_name: HashMap::new() };
        let (mut open, mut places) = (Vec::<Id>::new(), HashMap::new());
        for (id, element) in all.unwrap_or_default().into_iter().enumerate() {
            let mut previous = None;
            while open
                .last()
                .is_some_and(|last| Some(page.nodes[*last].element) != element.parent())
            {
                previous = open.pop();
            }
            let (parent, attributes) = (open.last().copied(), element.attributes());
            let names = names_of(element.name(), &attributes);
            names
                .iter()
                .for_each(|name| page.by_name.entry(name.css.clone()).or_default().push(id));
            let place = places.entry((parent, element.name().to_owned())).or_insert(0);
            *place += 1;
            page.nodes.push(Node {
                element,
                parent,
                previous,
                end: id + 1,
                place: *place,
                attributes,
                text: None,
                names,
            });
            open.push(id);
        }
        let mut is_long = vec![false; page.nodes.len()];
        for id in (0..page.nodes.len()).rev() {
            let node = &mut page.nodes[id];
            let text = (!is_long[id]).then(|| node.element.text().ok()).flatten();
            node.text = text.filter(|text| text.len() <= MAX_TEXT_BYTES);
            if let (Some(parent), end) = (node.parent, node.end) {
                is_long[parent] |= node.text.is_none();
                if node.is_code() {
                    node.text = None;
                }
                page.nodes[parent].end = page.nodes[parent].end.max(end);
            }
        }
        page
    }

    /// How many elements have this name.
    pub(crate) fn count(&self, css: &str) -> usize {
        self.by_name.get(css).map_or(0, Vec::len)
    }

    /// Nearest first.
    pub(crate) fn ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        successors(self.nodes[id].parent, |id| self.nodes[*id].parent)
    }

    /// The element, and then its ancestors.
    pub(crate) fn lineage(&self, id: Id) -> impl Iterator<Item = Id> {
        [id].into_iter().chain(self.ancestors(id))
    }

    /// The element and all that are within it, or the whole page.
    pub(crate) fn span(&self, scope: Option<Id>) -> Range<Id> {
        scope.map_or(0..self.nodes.len(), |id| id..self.nodes[id].end)
    }

    pub(crate) fn next_sibling(&self, id: Id) -> Option<Id> {
        Some(self.nodes[id].end)
            .filter(|next| self.nodes.get(*next).is_some_and(|next| next.previous == Some(id)))
    }

    pub(crate) fn common_ancestor(&self, one: Id, other: Id) -> Option<Id> {
        self.lineage(one).find(|id| self.span(Some(*id)).contains(&other))
    }

    /// Whether the two are reached from the root by the same tags.
    pub(crate) fn are_parallel(&self, one: Id, other: Id) -> bool {
        let tags = |id| self.lineage(id).map(|id| self.nodes[id].tag());
        tags(one).eq(tags(other))
    }

    /// Whether it is in a part that a page shares with the whole site.
    pub(crate) fn is_peripheral(&self, id: Id) -> bool {
        self.lineage(id).any(|id| {
            matches!(self.nodes[id].tag(), "nav" | "footer" | "aside" | "select" | "dialog")
        })
    }
}
