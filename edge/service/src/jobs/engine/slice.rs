//! What all the turns of one slice share: its limits, its writes and its report.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use jiff::Timestamp;
use sitely_api::WalkReport;
use sitely_kv_adapters::{Statement, StoreError, after, elapsed};

use super::commit::GroupCommit;
use super::leases::Wanted;
use crate::base::ApiError;
use crate::context::Context;

/// What one page of a walk can cost: its redirects and its side fetches.
const FETCHES_PER_PAGE: usize = 10;
/// A host whose pages take less than this is quick.
const QUICK: Duration = Duration::from_secs(3);

/// What a slice is to do.
#[derive(Clone, Copy)]
pub(crate) struct SliceTerms<'t> {
    pub(crate) wanted: Wanted<'t>,
    /// Whether it waits for work that is due soon, since no other slice may come for it.
    pub(crate) lingers: bool,
    /// Once this says so, the slice only finishes the pages that are under way.
    pub(crate) stop: &'t dyn Fn() -> bool,
}

pub(super) struct Slice<'s> {
    pub(super) cx: &'s Context<'s>,
    pub(super) terms: SliceTerms<'s>,
    /// Its name on its leases.
    pub(super) holder: String,
    /// A page that is begun by then has time enough to fail on its own.
    pub(super) closes_at: Timestamp,
    /// The pages under way that were begun by then.
    pub(super) early_pages: Cell<usize>,
    /// The queues that it holds.
    pub(super) turns: Cell<usize>,
    pub(super) walk_fetches: Cell<usize>,
    pub(super) report: RefCell<WalkReport>,
    /// The first failure of a store, which closes it.
    pub(super) error: RefCell<Option<ApiError>>,
    writes: GroupCommit,
}

impl<'s> Slice<'s> {
    pub(super) fn new(cx: &'s Context<'s>, terms: SliceTerms<'s>) -> Self {
        let (early_pages, turns, report, error, writes) = Default::default();
        let (holder, closes_at) =
            (cx.platform.runtime.random_id(), after(cx.started, cx.settings.request_timeout / 3));
        Self {
            cx,
            terms,
            holder,
            closes_at,
            early_pages,
            turns,
            walk_fetches: cx.fetches().into(),
            report,
            error,
            writes,
        }
    }

    pub(super) fn is_open(&self) -> bool {
        self.cx.now() < self.closes_at && self.can_work()
    }

    /// A quick host need not stand idle while the slice waits for a slow one.
    pub(super) fn has_time_for(&self, slowest_page: Duration) -> bool {
        let is_waiting =
            self.early_pages.get() > 0 && elapsed(self.cx.now(), self.cx.deadline) > 2 * QUICK;
        self.is_open() || is_waiting && slowest_page < QUICK && self.can_work()
    }

    /// A page is begun only with fetches enough to finish it.
    pub(super) fn has_fetches_for_walks(&self) -> bool {
        self.walk_fetches.get() + FETCHES_PER_PAGE <= self.cx.settings.opensite.fetches_per_slice
    }

    pub(super) async fn commit(&self, statements: Vec<Statement>) -> Result<(), StoreError> {
        self.writes.commit(self.cx.platform.database.as_ref(), statements).await
    }

    pub(super) fn close_on_error<T>(&self, outcome: Result<T, ApiError>) -> Option<T> {
        outcome.map_err(|error| _ = self.error.borrow_mut().get_or_insert(error)).ok()
    }

    fn can_work(&self) -> bool {
        self.error.borrow().is_none()
            && !(self.terms.stop)()
            && !self.cx.platform.runtime.is_near_call_limit()
    }
}
