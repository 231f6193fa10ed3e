//! Formatting elements such as `<a>` and `<b>`, which a browser reopens when they are left unclosed.

use super::{Structure, Tag};
use crate::stream::builder::Builder;
use crate::stream::halt::{ReplayReason, Step};
use crate::stream::names::{Kind, Name};

/// A browser forgets the earliest of four identical entries. Telling which are identical would mean
/// reading every such tag's attributes, so the fourth of one name is left to the tree.
const MAX_OF_ONE_NAME: usize = 3;

/// The standard's list of active formatting elements.
#[derive(Default)]
pub(super) struct ActiveFormatting {
    entries: Vec<Entry>,
    /// Where the entries of each enclosing cell, caption or object begin.
    markers: Vec<usize>,
}

struct Entry {
    tag: Tag,
    /// The element's serial, while it is open.
    open_as: Option<u32>,
}

impl ActiveFormatting {
    pub(super) fn push_marker(&mut self) {
        self.markers.push(self.entries.len());
    }

    pub(super) fn clear_to_marker(&mut self) {
        self.entries.truncate(self.markers.pop().unwrap_or(0));
    }

    pub(super) fn note_closed(&mut self, serial: u32) {
        if let Some(entry) = self.entries.iter_mut().rfind(|entry| entry.open_as == Some(serial)) {
            entry.open_as = None;
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn awaits_reopening(&self) -> bool {
        self.entries.last().is_some_and(|entry| entry.open_as.is_none())
            && self.first() < self.entries.len()
    }

    /// The index of the first entry since the last marker.
    fn first(&self) -> usize {
        self.markers.last().copied().unwrap_or(0)
    }

    fn rfind(&self, wanted: impl Fn(&Entry) -> bool) -> Option<usize> {
        (self.first()..self.entries.len()).rfind(|&index| wanted(&self.entries[index]))
    }
}

impl<B: Builder> Structure<B> {
    pub(super) fn push_formatting(&mut self, tag: Tag) -> Step {
        let current = &self.formatting.entries[self.formatting.first()..];
        if current.iter().filter(|entry| entry.tag.name == tag.name).count() >= MAX_OF_ONE_NAME {
            B::approximate(ReplayReason::MisnestedFormatting)?;
            return self.push(tag);
        }
        self.push(tag.clone())?;
        self.formatting.entries.push(Entry { tag, open_as: Some(self.serial) });
        Ok(())
    }

    /// The standard's "reconstruct the active formatting elements".
    pub(super) fn reopen_formatting(&mut self) -> Step {
        if !self.formatting.awaits_reopening() {
            return Ok(());
        }
        let last_open = self.formatting.rfind(|entry| entry.open_as.is_some());
        for index in last_open.map_or(self.formatting.first(), |open| open + 1)
            ..self.formatting.entries.len()
        {
            self.push_implied(self.formatting.entries[index].tag.clone())?;
            self.formatting.entries[index].open_as = Some(self.serial);
        }
        Ok(())
    }

    /// The standard's adoption agency algorithm, up to the point where it starts to move nodes.
    pub(super) fn close_formatting(&mut self, name: Name) -> Step {
        let Some(entry) = self.formatting.rfind(|entry| entry.tag.name == name) else {
            return self.close_inline(name);
        };
        if let Some(serial) = self.formatting.entries[entry].open_as {
            let Some(index) = self.find(|open| open.serial == serial, Kind::bounds_scope) else {
                return Ok(());
            };
            if self.stack[index..].iter().any(|open| open.kind.is_special()) {
                B::approximate(ReplayReason::MisnestedFormatting)?;
                self.stack[index].kind = Kind::Ended;
            } else {
                self.pop_from(Some(index))?;
            }
        }
        self.formatting.entries.remove(entry);
        Ok(())
    }

    /// An `<a>` ends the one before it.
    pub(super) fn close_anchor(&mut self) -> Step {
        let anchor =
            |this: &Self| this.formatting.rfind(|entry| entry.tag.name.kind == Kind::Anchor);
        let Some(entry) = anchor(self) else { return Ok(()) };
        self.close_formatting(self.formatting.entries[entry].tag.name)?;
        // One that is out of scope gets taken from the middle of the stack.
        anchor(self).map_or(Ok(()), |_| B::approximate(ReplayReason::MisnestedFormatting))
    }

    /// So does a `<nobr>`.
    pub(super) fn close_nobr(&mut self) -> Step {
        self.reopen_formatting()?;
        self.find_in_scope(Kind::Nobr)
            .map_or(Ok(()), |index| self.close_formatting(self.stack[index].name))
    }
}
