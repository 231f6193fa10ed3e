//! How to read a page.

use jiff::Timestamp;
use sitely_extract::{Driver, Limits};

/// The follow-ups of a page that states no limit.
pub(crate) const DEFAULT_FOLLOW_UPS: usize = 20;

/// How to read a page, and the most that it may cost.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The extractor's driver.
    pub driver: Driver,
    /// The extractor's limits.
    pub limits: Limits,
    /// The most items in one list.
    pub max_list_items: usize,
    /// For a definition that is not trusted: about how many bytes its fields may go over.
    pub max_work: Option<usize>,
    /// Whether each [`FieldReport`](crate::FieldReport) lists the values on the way.
    pub trace: bool,
    /// Whether to go on past a failed `validate` and missing fields, to see what else the page yields.
    /// The data then need not fit its schema.
    pub lenient: bool,
    /// The most follow-ups of one page, whatever its `max_follow_ups`.
    pub max_follow_ups: usize,
    /// When the page was fetched, which "3 days ago" is counted from.
    pub fetched_at: Option<Timestamp>,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            driver: Driver::default(),
            limits: Limits::default(),
            max_list_items: 10_000,
            max_work: None,
            trace: false,
            lenient: false,
            max_follow_ups: 50,
            fetched_at: None,
        }
    }
}
