//! What is worth a look, but fails a package only with `--strict`.

use std::time::{Duration, Instant};

use sitely_kv_adapters::elapsed;
use sitely_site::{INHERITED_PRESENCE, ReadOptions};

use super::checks::{Check, Trial, each};
use crate::base::now;

pub(crate) const WARNINGS: [Check; 4] = [
    ("fixture-freshness", fixture_freshness),
    ("performance-budget", performance_budget),
    ("ttl-plausibility", ttl_plausibility),
    ("fixture-coverage", fixture_coverage),
];

const DAY_SECONDS: u64 = 24 * 3600;
const MAX_AGE_DAYS: u64 = 90;
/// A request's CPU time on the Workers free plan.
const BUDGET: Duration = Duration::from_millis(10);

/// A synthetic fixture was never fetched, so it has no age.
fn fixture_freshness(trial: &Trial<'_>) -> Vec<String> {
    each(trial.cases.iter(), |case| {
        let days = case
            .declared
            .meta()
            .ok()
            .filter(|meta| !meta.synthetic)
            .map(|meta| elapsed(meta.fetched_at, now()).as_secs() / DAY_SECONDS);
        days.filter(|days| *days > MAX_AGE_DAYS)
            .map(|days| format!("it is {days} days old; take the snapshot again"))
            .into_iter()
            .collect()
    })
}

fn performance_budget(trial: &Trial<'_>) -> Vec<String> {
    each(trial.good(), |case| {
        let time = |_| {
            let started = Instant::now();
            _ = case.recording.read(&case.declared.target, ReadOptions::default());
            started.elapsed()
        };
        let best = (0..3).map(time).min().filter(|best| *best > BUDGET);
        best.map(|best| format!("it takes {best:.0?}, over {BUDGET:?}; `sitely explain` shows which selectors need a tree")).into_iter().collect()
    })
}

fn ttl_plausibility(trial: &Trial<'_>) -> Vec<String> {
    let odd = trial.package.site.resources().filter(|(_, resource)| {
        resource.ttl.min().as_secs() < 10 || resource.ttl.max().as_secs() > 30 * DAY_SECONDS
    });
    odd.map(|(_, resource)| format!("the TTL of `{}` reaches outside 10s to 30d", resource.name))
        .collect()
}

fn fixture_coverage(trial: &Trial<'_>) -> Vec<String> {
    let site = &trial.package.site;
    let reports =
        || trial.good().filter_map(|case| case.outcome.as_ref().ok()).flat_map(|page| &page.fields);
    let optional = site
        .resources()
        .flat_map(|(_, resource)| resource.optional_fields())
        .filter(|(_, rate)| *rate > INHERITED_PRESENCE);
    let one_sided = optional.filter_map(|(path, _)| {
        let own = || reports().filter(|(own, _)| *own == path).map(|(_, report)| report);
        match (own().any(|report| report.present > 0), own().any(|report| report.absent > 0)) {
            (true, true) => None,
            (present, _) => Some(format!(
                "the optional field `{path}` is {} in no fixture that gives data",
                if present { "absent" } else { "present" }
            )),
        }
    });
    let has_error_case = trial.cases.iter().any(|case| case.declared.fixture.error_case);
    one_sided
        .chain((!has_error_case).then(|| {
            "there is no error case; `sitely snapshot URL --error-case` saves one".to_owned()
        }))
        .collect()
}
