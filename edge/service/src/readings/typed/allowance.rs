//! What the walks of one batch share, so that together they fit an isolate's memory and its 1,000 queries.

use std::cell::Cell;

use sitely_api::StoppedBy;

/// Both count only the pages after each walk's first. A walk of its own has `WALK_MAX_PAGES` and
/// `EXTRACT_MAX_RESULT_BYTES` instead.
const MAX_PAGES: usize = 150;
const MAX_BYTES: usize = 8 << 20;

pub(crate) struct Allowance {
    pages: Cell<usize>,
    bytes: Cell<usize>,
}

impl Allowance {
    pub(crate) fn of_batch() -> Self {
        Self { pages: MAX_PAGES.into(), bytes: MAX_BYTES.into() }
    }

    pub(crate) fn of_one_walk() -> Self {
        Self { pages: usize::MAX.into(), bytes: usize::MAX.into() }
    }

    /// Takes a page, or says why the walk has to stop.
    pub(super) fn take_page(&self) -> Result<(), StoppedBy> {
        if self.bytes.get() == 0 {
            return Err(StoppedBy::Size);
        }
        self.pages.set(self.pages.get().checked_sub(1).ok_or(StoppedBy::MaxPages)?);
        Ok(())
    }

    pub(super) fn take_bytes(&self, bytes: usize) {
        self.bytes.update(|left| left.saturating_sub(bytes));
    }
}
