//! The live pages behind a package's fixtures, which are known to have been readable.

use sitely_fetch::FailureKind;
use sitely_site::{Site, Target};

use super::suspicion::origin_of;
use crate::context::Context;
use crate::readings::typed::live;

const FIXTURES_PER_GROUP: usize = 3;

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

pub(super) async fn one_still_reads(cx: &Context<'_>, like: &Target<'_>) -> bool {
    let Some(target) =
        groups(like.site).into_iter().flatten().find(|target| is_alike(target, like))
    else {
        return false;
    };
    // One that has to wait for its host has not failed either.
    live::extract(cx, &target, None, true)
        .await
        .err()
        .is_none_or(|failed| failed.failure.kind == FailureKind::RateLimited)
}
