//! The view of a page that both drivers offer to the selector engine and the readers.

use std::borrow::Cow;

use selectors::OpaqueElement;

use crate::dom::fingerprint::Fingerprint;
use crate::limits::Budget;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NodeKind {
    Element,
    Text,
    Comment,
}

/// A node below the document. Template contents are not part of the page, as in a browser.
pub(crate) trait Node: Copy {
    /// Unique within the page.
    fn identity(self) -> OpaqueElement;
    fn kind(self) -> NodeKind;
    fn parent(self) -> Option<Self>;
    fn first_child(self) -> Option<Self>;
    fn previous_sibling(self) -> Option<Self>;
    fn next_sibling(self) -> Option<Self>;
    fn element_by_id(self, id: &str) -> Option<Self>;

    /// The decoded data of a text or comment node.
    fn data(&self) -> Cow<'_, str>;
    /// Lower case for HTML elements; either case for SVG and MathML ones.
    fn name(&self) -> &str;
    fn is_html(self) -> bool;
    /// The decoded value of the attribute with this qualified name, in any ASCII case.
    fn attribute(&self, name: &str) -> Option<Cow<'_, str>>;
    fn for_each_attribute(self, visit: impl FnMut(&str, &str));

    /// A superset of the element's features, for rejecting it cheaply.
    fn fingerprint(self) -> Fingerprint {
        Fingerprint::EVERYTHING
    }
}

/// A node whose every move is charged to a budget.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'b, N> {
    pub(crate) node: N,
    pub(crate) budget: &'b Budget,
}

/// A step of [`Cursor::walk`].
pub(crate) enum Edge<T> {
    Enter(T),
    Leave(T),
}

/// Where [`Cursor::walk`] goes after entering a node.
#[derive(PartialEq, Eq)]
pub(crate) enum Flow {
    Descend,
    /// Passes over the node's children, and its [`Edge::Leave`].
    Skip,
    Stop,
}

impl<N: Node> Cursor<'_, N> {
    pub(crate) fn move_to(self, node: Option<N>) -> Option<Self> {
        node.filter(|_| self.budget.step(1)).map(|node| Self { node, ..self })
    }

    pub(crate) fn is_element(self) -> bool {
        self.node.kind() == NodeKind::Element
    }

    pub(crate) fn parent(self) -> Option<Self> {
        self.move_to(self.node.parent())
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        self.follow(N::first_child, N::next_sibling)
    }

    pub(crate) fn earlier_siblings(self) -> impl Iterator<Item = Self> {
        self.follow(N::previous_sibling, N::previous_sibling)
    }

    pub(crate) fn later_siblings(self) -> impl Iterator<Item = Self> {
        self.follow(N::next_sibling, N::next_sibling)
    }

    /// Unlike `iter::successors`, never looks one node ahead: in a stream that means waiting for it.
    fn follow(
        self,
        first: impl Fn(N) -> Option<N>,
        next: impl Fn(N) -> Option<N>,
    ) -> impl Iterator<Item = Self> {
        let mut last: Option<Self> = None;
        std::iter::from_fn(move || {
            last = self.move_to(last.map_or_else(|| first(self.node), |last| next(last.node)));
            last
        })
    }

    /// Visits the descendants in document order, without recursion. Returns false if stopped.
    pub(crate) fn walk(self, mut visit: impl FnMut(Edge<Self>) -> Flow) -> bool {
        let (mut parent, mut depth) = (self, 0_usize);
        let mut next = self.node.first_child();
        loop {
            let done = match next {
                None if depth == 0 => return true,
                None => {
                    let Some(grandparent) = parent.parent() else { return false };
                    visit(Edge::Leave(parent));
                    depth -= 1;
                    std::mem::replace(&mut parent, grandparent)
                }
                Some(node) => {
                    let Some(current) = self.move_to(Some(node)) else { return false };
                    match visit(Edge::Enter(current)) {
                        Flow::Stop => return false,
                        Flow::Descend if current.is_element() => {
                            (parent, depth, next) = (current, depth + 1, node.first_child());
                            continue;
                        }
                        Flow::Descend | Flow::Skip => current,
                    }
                }
            };
            next = done.node.next_sibling();
        }
    }

    /// Appends the data of a text node, charging a step for every few bytes.
    pub(crate) fn push_text(self, out: &mut String) {
        if self.node.kind() == NodeKind::Text {
            let data = self.node.data();
            self.budget.step(data.len() / 16);
            out.push_str(&data);
        }
    }
}
