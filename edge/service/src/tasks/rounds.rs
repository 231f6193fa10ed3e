//! Does the drift rounds that are due.

use super::slice::{Limits, Step, Task};
use crate::base::{ApiError, Settings};
use crate::context::Context;
use crate::readings::typed::drift::{self, rounds::Round};

pub(super) struct DriftRounds;

impl Task for DriftRounds {
    /// The rest of the invocation is for the jobs.
    fn limits(settings: &Settings) -> Limits {
        Limits { steps: 10, fetches: 10, time: settings.request_timeout / 6 }
    }

    async fn step(&mut self, cx: &Context<'_>) -> Result<Step, ApiError> {
        let Some(round) = Round::claim(cx).await? else { return Ok(Step::Idle) };
        let next = match check(cx, &round).await? {
            Some(steps) => round.advance(cx, steps),
            None => round.cancel(),
        };
        cx.query(next).await?;
        Ok(Step::Done)
    }
}

/// Returns how many steps the round has, or `None` if its tenant no longer uses the package.
async fn check(cx: &Context<'_>, round: &Round) -> Result<Option<usize>, ApiError> {
    let Some(owner) = cx.as_tenant(&round.tenant).await? else { return Ok(None) };
    let site = owner.in_use(&round.package).await?;
    let is_own =
        |site: &&_| owner.owner_of(site).id == round.tenant && !owner.standing(site).review.removed;
    let Some(groups) = site.filter(is_own).map(drift::fixture_groups) else { return Ok(None) };
    if let Some(group) = groups.get(round.position) {
        drift::check_fixtures(&owner, group).await?;
    }
    Ok(Some(groups.len()))
}
