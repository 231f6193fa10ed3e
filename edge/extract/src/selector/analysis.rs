//! What a selector needs the stream to read and keep.
//!
//! Asking too much here costs time. Asking too little costs a replay, never a wrong answer: the
//! stream notices when a match reaches for something it did not keep.

use selectors::SelectorList;
use selectors::parser::{Combinator, Component, Selector};

use super::syntax::{Dialect, PseudoClass};
use crate::dom::fingerprint::{Feature, Fingerprint};

type Compound<'s> = &'s [Component<Dialect>];

/// Where a selector's matches can lie, seen from its scope. The scope itself is always in reach.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Reach {
    pub(crate) inside: bool,
    /// This many of the following sibling elements, and everything in them.
    pub(crate) later_siblings: usize,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Needs {
    pub(crate) reach: Reach,
    /// A match is one of these.
    subjects: Vec<Subject>,
    /// Elements whose content decides whether *another* element matches, like `dt` in
    /// `dt:contains(Born) + dd`.
    pub(crate) witnesses: Vec<Fingerprint>,
    /// Whether a witness may be consulted after it has ended, from a later sibling.
    pub(crate) looks_back: bool,
    /// Whether matching moves between siblings at all.
    pub(crate) reads_siblings: bool,
    /// The names of the elements around a match whose attributes matter. `None` stands for any name.
    context_names: Vec<Option<String>>,
    /// The attributes that are tested anywhere.
    pub(crate) attributes: Vec<String>,
}

/// What one kind of match has for certain.
#[derive(Debug, Clone, Default)]
pub(crate) struct Subject {
    name: Option<String>,
    pub(crate) own: Fingerprint,
    /// Spread over its ancestors.
    pub(crate) ancestry: Fingerprint,
}

impl Subject {
    /// Adds what `selector` requires, and lists the outcome: one for each choice in its first `:is`.
    fn list(mut self, selector: &Selector<Dialect>, subjects: &mut Vec<Self>) {
        let combinators = selector.iter_raw_match_order().filter_map(Component::as_combinator);
        for (combinator, left) in combinators.zip(compounds(selector).skip(1)) {
            if matches!(combinator, Combinator::Child | Combinator::Descendant) {
                self.ancestry |= required_features(left);
            }
        }
        let compound = compounds(selector).next().unwrap_or_default();
        self.own |= required_features(compound);
        self.name = self.name.or_else(|| name_of(compound));
        let choices = compound.iter().find_map(|component| match component {
            Component::Is(list) | Component::Where(list) => Some(list.slice()),
            _ => None,
        });
        match choices {
            Some(choices) => choices.iter().for_each(|choice| self.clone().list(choice, subjects)),
            None => subjects.push(self),
        }
    }
}

impl Needs {
    pub(super) fn of(list: &SelectorList<Dialect>) -> Self {
        let mut needs = Self::default();
        for selector in list.slice() {
            Subject::default().list(selector, &mut needs.subjects);
            needs.extend_reach(selector);
            needs.visit(selector, None);
        }
        needs.reads_siblings |= needs.looks_back;
        needs
    }

    pub(crate) fn may_match(&self, element: Fingerprint) -> bool {
        self.subjects.iter().any(|subject| element.contains(subject.own))
    }

    pub(crate) fn subjects_named(&self, name: &str) -> impl Iterator<Item = &Subject> {
        self.subjects.iter().filter(move |subject| allows(&subject.name, name))
    }

    pub(crate) fn reads_as_context(&self, name: &str) -> bool {
        self.context_names.iter().any(|wanted| allows(wanted, name))
    }

    /// `context` describes the element that this selector's last compound is tested on. It is `None`
    /// for a candidate or something inside it, which the stream reads and keeps anyway.
    fn visit(&mut self, selector: &Selector<Dialect>, context: Option<Compound<'_>>) {
        let mut combinators = selector.iter_raw_match_order().filter_map(Component::as_combinator);
        self.looks_back |= combinators.any(|combinator| combinator.is_sibling());
        for (index, compound) in compounds(selector).enumerate() {
            let context = if index == 0 { context } else { Some(compound) };
            compound.iter().for_each(|component| self.visit_component(component, context));
        }
    }

    fn visit_component(&mut self, component: &Component<Dialect>, context: Option<Compound<'_>>) {
        match component {
            Component::Is(list) | Component::Where(list) | Component::Negation(list) => {
                list.slice().iter().for_each(|selector| self.visit(selector, context));
            }
            Component::Nth(_) => self.reads_siblings = true,
            Component::NthOf(nth) => {
                self.looks_back = true;
                nth.selectors().iter().for_each(|selector| self.visit(selector, Some(&[])));
            }
            Component::Has(relatives) => {
                relatives.iter().for_each(|relative| self.visit(&relative.selector, None));
                self.add_witness(context);
            }
            Component::Empty | Component::NonTSPseudoClass(PseudoClass::Contains(_)) => {
                self.add_witness(context)
            }
            _ => {
                let Some(attribute) = tested_attribute(component) else { return };
                self.attributes.push(attribute.to_owned());
                match component {
                    // It is inherited from any ancestor.
                    Component::NonTSPseudoClass(PseudoClass::Lang(_)) => {
                        self.context_names.push(None)
                    }
                    _ => self.context_names.extend(context.map(name_of)),
                }
            }
        }
    }

    fn add_witness(&mut self, context: Option<Compound<'_>>) {
        self.witnesses.extend(context.map(required_features));
        self.context_names.extend(context.map(name_of));
    }

    fn extend_reach(&mut self, selector: &Selector<Dialect>) {
        let is_scope = |component: &&Component<Dialect>| {
            matches!(component, Component::Scope | Component::ImplicitScope)
        };
        let mut components = selector.iter_raw_parse_order_from(0);
        if components.find(is_scope).is_none() {
            self.reach.inside = true;
        }
        let mut siblings = 0_usize;
        for combinator in components.filter_map(Component::as_combinator) {
            match combinator {
                Combinator::NextSibling => siblings = siblings.saturating_add(1),
                Combinator::LaterSibling => siblings = usize::MAX,
                _ => {
                    self.reach.inside |= siblings == 0;
                    break;
                }
            }
        }
        self.reach.later_siblings = self.reach.later_siblings.max(siblings);
    }
}

/// From the subject leftwards.
pub(super) fn compounds(selector: &Selector<Dialect>) -> impl Iterator<Item = Compound<'_>> {
    selector.iter_raw_match_order().as_slice().split(Component::is_combinator)
}

fn name_of(compound: Compound<'_>) -> Option<String> {
    compound.iter().find_map(|component| match component {
        Component::LocalName(name) => Some(name.lower_name.0.clone()),
        _ => None,
    })
}

fn tested_attribute(component: &Component<Dialect>) -> Option<&str> {
    Some(match component {
        Component::ID(_) => "id",
        Component::Class(_) => "class",
        Component::AttributeInNoNamespaceExists { local_name, .. }
        | Component::AttributeInNoNamespace { local_name, .. } => &local_name.0,
        Component::AttributeOther(other) => &other.local_name.0,
        Component::NonTSPseudoClass(PseudoClass::Lang(_)) => "lang",
        Component::NonTSPseudoClass(PseudoClass::Link) => "href",
        _ => return None,
    })
}

fn required_features(compound: Compound<'_>) -> Fingerprint {
    let mut required = Fingerprint::default();
    for component in compound {
        let (feature, text) = match component {
            Component::LocalName(name) => (Feature::Name, &name.lower_name),
            Component::ID(id) => (Feature::Id, id),
            Component::Class(class) => (Feature::Class, class),
            Component::AttributeInNoNamespaceExists { local_name, .. }
            | Component::AttributeInNoNamespace { local_name, .. } => {
                (Feature::Attribute, local_name)
            }
            _ => continue,
        };
        required |= Fingerprint::of(feature, &text.0);
    }
    required
}

fn allows(wanted: &Option<String>, name: &str) -> bool {
    wanted.as_ref().is_none_or(|wanted| wanted == name)
}
