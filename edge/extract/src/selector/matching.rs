//! Presents a [`Cursor`] to the selector engine.

use std::fmt;

use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::context::MatchingContext;
use selectors::matching::ElementSelectorFlags;
use selectors::{Element, OpaqueElement};

use super::syntax::{Dialect, NoPseudoElement, PseudoClass, Text};
use crate::dom::content;
use crate::dom::fingerprint::{Feature, Fingerprint};
use crate::dom::node::{Cursor, Node, NodeKind};

/// Beyond the move itself. `:has` consults its caches at each element, which takes several times as long.
const LOOK_AHEAD_STEPS: usize = 7;

impl<N: Node> fmt::Debug for Cursor<'_, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}>", self.node.name())
    }
}

impl<N: Node> Cursor<'_, N> {
    /// Spares the search for an attribute, on each ancestor that a selector climbs past.
    fn may_have(&self, feature: Feature, text: &Text) -> bool {
        self.node.fingerprint().contains(Fingerprint::of(feature, &text.0))
    }
}

impl<N: Node> Element for Cursor<'_, N> {
    type Impl = Dialect;

    fn opaque(&self) -> OpaqueElement {
        self.node.identity()
    }

    fn parent_element(&self) -> Option<Self> {
        self.parent()
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.earlier_siblings().find(|node| node.is_element())
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.budget.step(LOOK_AHEAD_STEPS);
        self.later_siblings().find(|node| node.is_element())
    }

    fn first_element_child(&self) -> Option<Self> {
        self.budget.step(LOOK_AHEAD_STEPS);
        self.children().find(|node| node.is_element())
    }

    fn is_root(&self) -> bool {
        self.node.parent().is_none()
    }

    fn is_empty(&self) -> bool {
        self.children().all(|child| child.node.kind() == NodeKind::Comment)
    }

    fn is_html_element_in_html_document(&self) -> bool {
        self.node.is_html()
    }

    fn has_local_name(&self, name: &Text) -> bool {
        self.node.name().eq_ignore_ascii_case(&name.0)
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.node.name() == other.node.name() && self.node.is_html() == other.node.is_html()
    }

    fn has_id(&self, id: &Text, case: CaseSensitivity) -> bool {
        self.may_have(Feature::Id, id)
            && self.node.attribute("id").is_some_and(|own| case.eq(own.as_bytes(), id.0.as_bytes()))
    }

    fn has_class(&self, class: &Text, case: CaseSensitivity) -> bool {
        if !self.may_have(Feature::Class, class) {
            return false;
        }
        let classes = self.node.attribute("class").unwrap_or_default();
        classes.split_ascii_whitespace().any(|own| case.eq(own.as_bytes(), class.0.as_bytes()))
    }

    fn attr_matches(
        &self,
        _: &NamespaceConstraint<&Text>,
        name: &Text,
        test: &AttrSelectorOperation<&Text>,
    ) -> bool {
        self.node.attribute(&name.0).is_some_and(|value| test.eval_str(&value))
    }

    fn is_link(&self) -> bool {
        matches!(self.node.name(), "a" | "area") && self.node.attribute("href").is_some()
    }

    fn match_non_ts_pseudo_class(
        &self,
        pseudo_class: &PseudoClass,
        _: &mut MatchingContext<'_, Dialect>,
    ) -> bool {
        match pseudo_class {
            PseudoClass::Contains(text) => content::text(*self, |_| false).contains(text),
            PseudoClass::Link => self.is_link(),
            PseudoClass::Lang(wanted) => {
                std::iter::successors(Some(*self), |element| element.parent())
                    .find_map(|element| Some(is_language(&element.node.attribute("lang")?, wanted)))
                    .unwrap_or(false)
            }
        }
    }

    // A served page has no shadow trees, pseudo-elements or custom states.

    fn has_namespace(&self, _: &Text) -> bool {
        false
    }

    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn match_pseudo_element(
        &self,
        pseudo: &NoPseudoElement,
        _: &mut MatchingContext<'_, Dialect>,
    ) -> bool {
        match *pseudo {}
    }

    fn is_html_slot_element(&self) -> bool {
        false
    }

    fn has_custom_state(&self, _: &Text) -> bool {
        false
    }

    fn imported_part(&self, _: &Text) -> Option<Text> {
        None
    }

    fn is_part(&self, _: &Text) -> bool {
        false
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}

fn is_language(tag: &str, wanted: &str) -> bool {
    tag.split_at_checked(wanted.len()).is_some_and(|(start, rest)| {
        start.eq_ignore_ascii_case(wanted) && (rest.is_empty() || rest.starts_with('-'))
    })
}
