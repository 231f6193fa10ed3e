//! Footnotes: a raised link to an element further down the same page.

use foldhash::HashMap;
use sitely_extract::FlatNode;

use crate::view::{Role, View};

const MAX_MARK_BYTES: usize = 12;
/// An element with more nodes than this is a section, not a note.
const MAX_NOTE_NODES: usize = 400;

/// By the indices of their elements, the number of each note and of each mark.
#[derive(Default)]
pub(super) struct Notes {
    notes: HashMap<usize, usize>,
    marks: HashMap<usize, usize>,
}

impl Notes {
    pub(super) fn find(view: &View<'_>, kept: Option<&[bool]>) -> Self {
        let mut all = Self::default();
        let nodes = view.tree.nodes(view.tree.indices());
        for link in nodes.filter(|node| {
            view.role(*node) == Role::Link && kept.is_none_or(|kept| kept[node.index()])
        }) {
            let is_in_note = |note: FlatNode<'_>| all.notes.contains_key(&note.index());
            if let Some(note) = note_of(view, link)
                .filter(|note| !link.ancestors().chain(note.ancestors()).any(is_in_note))
            {
                let next = all.notes.len() + 1;
                all.marks.insert(link.index(), *all.notes.entry(note.index()).or_insert(next));
            }
        }
        all
    }

    pub(super) fn is_note(&self, node: FlatNode<'_>) -> bool {
        !self.notes.is_empty() && self.notes.contains_key(&node.index())
    }

    pub(super) fn marked_by(&self, node: FlatNode<'_>) -> Option<usize> {
        self.marks.get(&node.index()).copied()
    }

    /// In the order of their numbers.
    pub(super) fn elements(&self) -> Vec<usize> {
        let mut elements: Vec<_> = self.notes.keys().copied().collect();
        elements.sort_by_key(|element| self.notes[element]);
        elements
    }
}

fn note_of<'t>(view: &View<'t>, link: FlatNode<'t>) -> Option<FlatNode<'t>> {
    let href = link.attribute("href")?;
    let id = href.strip_prefix('#')?;
    let says_so = |name: &str| link.attribute(name).is_some_and(|own| own.contains("note"));
    let mut around = link.ancestors().take(2).chain(link.descendants().take(2));
    let is_raised = around.any(|node| view.role(node) == Role::Superscript)
        || says_so("role")
        || says_so("class");
    let is_mark = is_raised && view.text(link, 2 * MAX_MARK_BYTES).len() <= MAX_MARK_BYTES;
    let target = view.tree.by_id(id).filter(|_| is_mark)?;
    let note = [target]
        .into_iter()
        .chain(target.ancestors().take(3))
        .find(|own| view.role(*own).is_block())?;
    let is_note = matches!(view.role(note), Role::Item | Role::Block)
        && note.inside().len() <= MAX_NOTE_NODES;
    (is_note && note.index() > link.index()).then_some(note)
}

/// The `¶` beside a heading, and a note's way back to its mark. Both only serve to move about the page.
pub(super) fn is_anchor_sign(view: &View<'_>, link: FlatNode<'_>, in_note: bool) -> bool {
    if !link.attribute("href").is_some_and(|href| href.contains('#')) || link.inside().len() > 8 {
        return false;
    }
    let text = view.text(link, 4 * MAX_MARK_BYTES);
    let is_own_page = link.attribute("href").is_some_and(|href| href.starts_with('#'));
    !text.is_empty() && text.chars().all(|c| "¶#§🔗↩↑^⚓\u{fe0e}\u{fe0f}".contains(c))
        || in_note && is_own_page && text.chars().count() <= 4
}
