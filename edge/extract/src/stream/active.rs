//! The queries that still want matches, sorted by element name so that most elements are dismissed at once.

use super::names::{Name, Names};
use crate::Plan;
use crate::dom::fingerprint::Fingerprint;

pub(super) struct ActiveQueries<'p> {
    plan: &'p Plan,
    /// By query.
    is_active: Vec<bool>,
    /// By name. Each is made when its name is first met.
    interests: Vec<Option<Interest>>,
}

/// What the active queries want of the elements with one name. Each entry starts with its query.
#[derive(Default)]
pub(super) struct Interest {
    /// The queries that need their attributes.
    readers: Vec<usize>,
    /// The features of a match, and those of its ancestors.
    subjects: Vec<(usize, Fingerprint, Fingerprint)>,
    /// The features of a witness, and whether it is consulted from a later sibling.
    witnesses: Vec<(usize, Fingerprint, bool)>,
}

impl<'p> ActiveQueries<'p> {
    pub(super) fn new(plan: &'p Plan) -> Self {
        Self { plan, is_active: vec![true; plan.queries.len()], interests: Vec::new() }
    }

    pub(super) fn contains(&self, query: usize) -> bool {
        self.is_active[query]
    }

    pub(super) fn remove(&mut self, query: usize) {
        self.is_active[query] = false;
        for interest in self.interests.iter_mut().flatten() {
            interest.readers.retain(|own| *own != query);
            interest.subjects.retain(|(own, ..)| *own != query);
            interest.witnesses.retain(|(own, ..)| *own != query);
        }
    }

    #[inline]
    pub(super) fn interest_in(&mut self, name: Name, names: &Names) -> &Interest {
        let index = usize::from(name.index);
        if self.interests.len() <= index {
            self.interests.resize_with(index + 1, || None);
        }
        self.interests[index]
            .get_or_insert_with(|| Interest::new(self.plan, &self.is_active, names.text(name)))
    }
}

impl Interest {
    #[cold]
    fn new(plan: &Plan, is_active: &[bool], name: &str) -> Self {
        let mut interest = Self::default();
        for (index, query) in plan.queries.iter().enumerate() {
            if is_active[index] && query.reads_attributes_of(name) {
                let needs = query.selector.needs();
                interest.readers.push(index);
                interest.subjects.extend(
                    needs
                        .subjects_named(name)
                        .map(|subject| (index, subject.own, subject.ancestry)),
                );
                interest
                    .witnesses
                    .extend(needs.witnesses.iter().map(|&own| (index, own, needs.looks_back)));
            }
        }
        interest
    }

    pub(super) fn reads_attributes(&self) -> bool {
        !self.readers.is_empty()
    }

    /// The queries that an element may answer, in order. One can come several times.
    pub(super) fn queries(
        &self,
        element: Fingerprint,
        ancestry: Fingerprint,
    ) -> impl Iterator<Item = usize> {
        self.subjects.iter().filter_map(move |&(query, own, above)| {
            (element.contains(own) && ancestry.contains(above)).then_some(query)
        })
    }

    /// If the element may be a witness, whether it is consulted from a later sibling.
    pub(super) fn witness(&self, element: Fingerprint) -> Option<bool> {
        self.witnesses
            .iter()
            .filter_map(|&(_, own, looks_back)| element.contains(own).then_some(looks_back))
            .max()
    }
}
