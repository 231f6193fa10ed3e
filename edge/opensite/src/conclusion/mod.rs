//! The last step of a reading: its advice, and how it differs from the one before.

mod comparison;

use self::comparison::compare;
use crate::{Changes, Record};

impl Record {
    /// Adds the advice, and the changes since the `previous` reading. It comes after any side fetches.
    pub fn conclude(&mut self, previous: Option<&Self>) {
        let preview = self.preview();
        let changes = previous.map(|previous| compare(previous, self, &preview));
        let earlier = previous
            .filter(|_| changes.as_ref().is_some_and(|changes| changes.is_empty()))
            .and_then(|previous| previous.last_changes().cloned());
        (self.sitely.advice, self.sitely.changes, self.sitely.earlier_changes) =
            (preview.advice, changes, earlier);
        self.fit();
    }

    /// The latest comparison that found a difference.
    pub fn last_changes(&self) -> Option<&Changes> {
        let latest = self.sitely.changes.as_ref().filter(|changes| !changes.is_empty());
        latest.or(self.sitely.earlier_changes.as_ref())
    }
}
