//! What one live page says of its package's fields.

use std::collections::BTreeMap;

use serde::Deserialize;
use sitely_site::{PageData, ReadError, Target};

use crate::readings::typed::live::{Failed, Live};
use crate::readings::typed::row::is_private;

/// What stands for a field where the whole page is not recognised.
pub(super) const VALIDATE: &str = "validate";

/// From each optional field that was tried to 1 (present), 0 (absent) or -1 (malformed).
type Observed = BTreeMap<String, i8>;

#[derive(Clone, Deserialize)]
pub(crate) struct Sample {
    /// The required field that failed.
    pub(super) failure: Option<String>,
    pub(super) observed: Observed,
    /// Who asked for the URL: a tenant, or one of the root's consumers.
    #[serde(default)]
    pub(super) source: String,
    #[serde(default)]
    pub(super) streak: Streak,
}

/// The readings in a row at which one URL has given the same sample. Times are in milliseconds.
#[derive(Clone, Default, Deserialize)]
pub(super) struct Streak {
    pub(super) readings: usize,
    pub(super) first_at: f64,
    pub(super) last_at: f64,
    /// What the URL gave before.
    pub(super) earlier: Option<Box<Sample>>,
}

impl Sample {
    /// `None` for an outcome that says nothing of the package. What a secret fetched says as much of that
    /// secret's account, and is not for the package's owner to see.
    pub(crate) fn of(target: &Target<'_>, outcome: &Result<Live, Failed>) -> Option<Self> {
        // That a caller names a platform's package for some host does not make the host that platform's.
        if is_private(target.page) || !target.site.covers(&target.url) {
            return None;
        }
        let (failure, observed) = match outcome {
            Ok(live) => (None, observed_in(live.data.as_ref()?, &declared_rates(target))),
            Err(failed) => (Some(broken_field(failed)?.to_owned()), Observed::new()),
        };
        Some(Self { failure, observed, source: String::new(), streak: Streak::default() })
    }

    /// Whether the page had the field. A page that failed in another way says nothing of it.
    pub(super) fn has(&self, field: &str, is_optional: bool) -> Option<bool> {
        match &self.failure {
            Some(broken) => (broken == field).then_some(false),
            None if is_optional => self.observed.get(field).map(|seen| *seen == 1),
            None => Some(true),
        }
    }
}

/// How often each optional field of the target's page is declared to be there.
pub(super) fn declared_rates(target: &Target<'_>) -> BTreeMap<String, f64> {
    target.page.resources.iter().flat_map(|resource| resource.optional_fields()).collect()
}

/// The field at fault. An outage, a block, a limit or half a page is not drift.
fn broken_field(failed: &Failed) -> Option<&str> {
    match failed.misread.as_ref()? {
        ReadError::MissingData { field, .. }
        | ReadError::MalformedData { field, .. }
        | ReadError::Validation { field } => Some(field),
        ReadError::UnexpectedPage { .. } | ReadError::NotJson(_) | ReadError::NotXml(_) => {
            Some(VALIDATE)
        }
        _ => None,
    }
}

/// Within a list, a field counts as present if any item has it.
fn observed_in(page: &PageData, declared: &BTreeMap<String, f64>) -> Observed {
    let was_cut_off = |report: &sitely_site::FieldReport| {
        report.reason.as_ref().is_some_and(|reason| reason.starts_with("the follow-up request"))
    };
    let tried = page
        .fields
        .iter()
        .filter(|(path, report)| declared.contains_key(path) && !was_cut_off(report));
    tried
        .map(|(path, report)| {
            (path.clone(), if report.present > 0 { 1 } else { -i8::from(report.malformed > 0) })
        })
        .collect()
}
