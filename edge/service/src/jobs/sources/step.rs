//! What came of reading one item.

use sitely_api::WalkReport;
use sitely_fetch::Failure;
use sitely_kv_adapters::Statement;

use crate::readings::Outcome;

/// If its failure may pass, the engine drops the rest and reads the item again later.
#[derive(Default)]
pub(in crate::jobs) struct Step {
    pub(in crate::jobs) result: Option<Outcome>,
    pub(in crate::jobs) failure: Option<Failure>,
    /// They run in the transaction that strikes the item off.
    pub(in crate::jobs) statements: Vec<Statement>,
    /// A walk's.
    pub(in crate::jobs) report: WalkReport,
}

impl From<Outcome> for Step {
    fn from(outcome: Outcome) -> Self {
        Self { failure: outcome.failure.clone(), result: Some(outcome), ..Self::default() }
    }
}

impl From<Failure> for Step {
    fn from(failure: Failure) -> Self {
        Self { failure: Some(failure), ..Self::default() }
    }
}
