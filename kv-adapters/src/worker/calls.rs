//! One invocation's calls to KV and to D1, of which Cloudflare allows 1,000 each.

use std::cell::Cell;

/// The rest is for the work that is under way by then.
const NEAR_THE_LIMIT: usize = 650;

#[derive(Default)]
pub(super) struct Calls {
    pub(super) kv: Cell<usize>,
    pub(super) d1: Cell<usize>,
}

impl Calls {
    pub(super) fn are_near_the_limit(&self) -> bool {
        self.kv.get().max(self.d1.get()) >= NEAR_THE_LIMIT
    }
}
