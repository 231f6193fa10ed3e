//! The live pages behind a package's fixtures, which are known to have been readable.

use sitely_fetch::FailureKind;
use sitely_site::{Site, Target};

use super::sample::Sample;
use super::suspicion::origin_of;
use crate::context::Context;
use crate::readings::typed::live;

const FIXTURES_PER_GROUP: usize = 3;
/// An optional field may be absent from every fixture by chance. That has to be this unlikely.
const MAX_CHANCE: f64 = 0.15;

/// The fixtures that should give data, by page and origin.
pub(crate) fn groups(site: &Site) -> Vec<Vec<Target<'_>>> {
    let mut groups: Vec<Vec<Target<'_>>> = Vec::new();
    let fixtures =
        site.pages.iter().flat_map(|page| page.fixtures.iter().map(move |fixture| (page, fixture)));
    for target in fixtures
        .filter(|(_, fixture)| !fixture.error_case)
        .filter_map(|(page, fixture)| site.fixture_target(page, fixture).ok())
    {
        match groups.iter_mut().find(|group| is_alike(&group[0], &target)) {
            Some(group) => group.extend((group.len() < FIXTURES_PER_GROUP).then_some(target)),
            None => groups.push(vec![target]),
        }
    }
    groups
}

fn is_alike(one: &Target<'_>, other: &Target<'_>) -> bool {
    one.page.key == other.page.key && origin_of(one) == origin_of(other)
}

/// What the fixtures' live pages say of a field.
pub(super) enum Testimony {
    Healthy,
    Broken,
    Unknown,
}

/// Fetches the fixtures that are `like` a page, until one has the field. `rate` is an optional field's.
pub(super) async fn testimony(
    cx: &Context<'_>,
    like: &Target<'_>,
    field: &str,
    rate: Option<f64>,
) -> Testimony {
    let mut by_chance = 1.0;
    for target in groups(like.site).into_iter().flatten().filter(|target| is_alike(target, like)) {
        let live = live::extract(cx, &target, None, cx.terms()).await;
        match Sample::of(&target, &live).and_then(|sample| sample.has(field, rate.is_some())) {
            Some(true) => return Testimony::Healthy,
            Some(false) => by_chance *= 1.0 - rate.unwrap_or(1.0),
            // One that has to wait for its host has not failed either.
            None if live.is_err_and(|failed| failed.failure.kind == FailureKind::RateLimited) => {
                return Testimony::Healthy;
            }
            None => {}
        }
    }
    if by_chance <= MAX_CHANCE { Testimony::Broken } else { Testimony::Unknown }
}
