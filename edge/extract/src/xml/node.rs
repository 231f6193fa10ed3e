//! An XML tree's nodes, as selectors see them.

use std::borrow::Cow;

use ego_tree::NodeRef;
use selectors::OpaqueElement;

use crate::dom::node::{Node, NodeKind};

pub(super) enum XmlNode {
    Element { name: String, attributes: Vec<(String, String)> },
    Text(String),
}

impl XmlNode {
    fn attributes(&self) -> &[(String, String)] {
        if let Self::Element { attributes, .. } = self { attributes } else { &[] }
    }
}

impl Node for NodeRef<'_, XmlNode> {
    fn identity(self) -> OpaqueElement {
        OpaqueElement::new(self.value())
    }

    fn kind(self) -> NodeKind {
        if matches!(self.value(), XmlNode::Text(_)) { NodeKind::Text } else { NodeKind::Element }
    }

    fn parent(self) -> Option<Self> {
        NodeRef::parent(&self)
    }

    fn first_child(self) -> Option<Self> {
        NodeRef::first_child(&self)
    }

    fn previous_sibling(self) -> Option<Self> {
        self.prev_sibling()
    }

    fn next_sibling(self) -> Option<Self> {
        NodeRef::next_sibling(&self)
    }

    /// Only microdata asks.
    fn element_by_id(self, _: &str) -> Option<Self> {
        None
    }

    fn data(&self) -> Cow<'_, str> {
        if let XmlNode::Text(text) = self.value() { text } else { "" }.into()
    }

    fn name(&self) -> &str {
        if let XmlNode::Element { name, .. } = self.value() { name } else { "" }
    }

    fn is_html(self) -> bool {
        false
    }

    fn attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        let found =
            self.value().attributes().iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.into())
    }

    fn for_each_attribute(self, mut visit: impl FnMut(&str, &str)) {
        self.value().attributes().iter().for_each(|(name, value)| visit(name, value));
    }
}
