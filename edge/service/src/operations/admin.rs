//! Purging caches, and looking at or resetting a host's gate.

use std::time::Duration;

use http::StatusCode;
use sitely_api::{Deleted, HostReport, LaneReport, PageOrSite};
use sitely_kv_adapters::CacheEntry;
use sitely_kv_adapters::gate::{Counters, CountersEvent, HostInspection, HostReset, HostState};
use url::Url;

use super::auth::Authority;
use crate::base::{ApiError, input};
use crate::context::Context;
use crate::readings::content;
use crate::readings::record::store;
use crate::readings::typed::{cache_entry, is_private};

/// Each also costs a deletion from the hot cache, of which a Worker may make 1,000.
const MAX_PURGED_AT_ONCE: usize = 500;

enum Scope {
    Page(Url),
    Site(String),
}

fn scope(PageOrSite { url, site }: PageOrSite) -> Result<Scope, ApiError> {
    match (url, site) {
        (Some(url), None) => input::url(&url).map(Scope::Page),
        (None, Some(site)) => input::host(&site).map(Scope::Site),
        _ => Err(ApiError::invalid_option("give either `url` or `site`")),
    }
}

pub(crate) async fn delete_records(
    cx: &Context<'_>,
    which: PageOrSite,
) -> Result<Deleted, ApiError> {
    Ok(match scope(which)? {
        Scope::Page(url) => store::delete(cx, url.authority(), Some(&url)).await?,
        Scope::Site(host) => store::delete(cx, &host, None).await?,
    })
}

/// Deletes cached extractions, and the tenant's cached content.
pub(crate) async fn purge(
    cx: &Context<'_>,
    authority: Authority,
    which: PageOrSite,
) -> Result<Deleted, ApiError> {
    let scope = scope(which)?;
    let of_content = match &scope {
        Scope::Site(host) => content::purge(cx, host, None, MAX_PURGED_AT_ONCE).await?,
        Scope::Page(url) => {
            content::purge(cx, url.authority(), Some(url), MAX_PURGED_AT_ONCE).await?
        }
    };
    // A page whose content is cached need not have a package.
    let deleted = match purge_typed(cx, authority, scope, MAX_PURGED_AT_ONCE - of_content).await {
        Err(error) if of_content > 0 && error.status == StatusCode::NOT_FOUND => of_content,
        typed => of_content + typed?,
    };
    Ok(Deleted { deleted, more: deleted == MAX_PURGED_AT_ONCE })
}

async fn purge_typed(
    cx: &Context<'_>,
    authority: Authority,
    scope: Scope,
    limit: usize,
) -> Result<usize, ApiError> {
    let (site, target) = match scope {
        Scope::Site(domain) => (cx.named_site(&domain).await?, None),
        Scope::Page(url) => {
            let site = cx.named_site(url.host_str().unwrap_or_default()).await?;
            let target = site.target(url, None);
            (site, Some(target.map_err(|error| ApiError::not_found("no_matching_page", error))?))
        }
    };
    let (platform, owner) = (&cx.platform, cx.owner_of(site));
    let is_private = match &target {
        Some(target) => is_private(target.page),
        None => site.pages.iter().all(is_private),
    };
    let owner = if is_private { &cx.tenant } else { owner };
    if owner.is_root() {
        authority.require(cx, Authority::Operator, "every tenant shares this package's cache")?;
    }
    let all =
        CacheEntry { platform, key: String::new(), tenant: &owner.id, package: &site.id, url: "" };
    let entry = target.as_ref().map_or(all, |target| cache_entry(cx, target));
    Ok(entry.purge(limit).await?)
}

pub(crate) async fn host(cx: &Context<'_>, host: &str) -> Result<HostReport, ApiError> {
    let host = hostname(host)?;
    let (state, mut lanes) = cx.platform.gate.ask::<HostInspection>(&host, &()).await?;
    let state = lane(state.as_met_in(lanes.get(&cx.shared_lane())));
    // Other tenants' lanes would show which sites they read.
    let records = cx.record_lanes().into_iter().filter_map(|name| lanes.remove(&name));
    let records = records.max_by_key(|own| (own.open_until, own.paused_until, own.recent_calls));
    Ok(HostReport {
        state,
        host,
        records: records.map(lane),
        tenant: lanes.remove(&cx.tenant.id).map(lane),
    })
}

/// Clears the host's breakers, pauses and backoffs, for every tenant.
pub(crate) async fn reset_host(cx: &Context<'_>, name: &str) -> Result<HostReport, ApiError> {
    let (gate, name) = (&cx.platform.gate, hostname(name)?);
    gate.ask::<HostReset>(&name, &()).await?;
    let closed = CountersEvent::Breaker(name.clone(), Duration::ZERO);
    cx.platform.ok_or_log(gate.ask::<Counters>(Counters::CELLS[0], &closed).await);
    host(cx, &name).await
}

fn hostname(text: &str) -> Result<String, ApiError> {
    let url = input::url(&format!("https://{}", input::host(text)?))?;
    Ok(url.host_str().unwrap_or_default().to_owned())
}

fn lane(state: HostState) -> LaneReport {
    LaneReport {
        breaker: state.breaker,
        open_until: state.open_until,
        recent_calls: state.recent_calls,
        recent_failures: state.recent_failures,
        in_flight: state.in_flight,
        next_token_at: state.next_token_at,
        paused_until: state.paused_until,
        slowdown: state.slowdown,
    }
}
