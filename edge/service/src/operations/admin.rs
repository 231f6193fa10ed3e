//! Purging caches, and looking at a host's gate.

use sitely_api::{Deleted, HostReport, LaneReport, PageOrSite};
use sitely_kv_adapters::CacheEntry;
use sitely_kv_adapters::gate::{HostInspection, HostState};
use url::Url;

use super::auth::Authority;
use crate::base::{ApiError, input};
use crate::context::Context;
use crate::readings::record::store;
use crate::readings::typed::cache_entry;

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
        Scope::Page(url) => store::delete(cx, Some(&url), None).await?,
        Scope::Site(host) => store::delete(cx, None, Some(&host)).await?,
    })
}

/// Deletes cached extractions.
pub(crate) async fn purge(
    cx: &Context<'_>,
    authority: Authority,
    which: PageOrSite,
) -> Result<Deleted, ApiError> {
    let (site, target) = match scope(which)? {
        Scope::Site(domain) => (cx.named_site(&domain).await?, None),
        Scope::Page(url) => {
            let site = cx.named_site(url.host_str().unwrap_or_default()).await?;
            let target = site.target(url, None);
            (site, Some(target.map_err(|error| ApiError::not_found("no_matching_page", error))?))
        }
    };
    let (platform, owner) = (&cx.platform, cx.owner_of(site));
    if owner.is_root() {
        authority.require(cx, Authority::Operator, "every tenant shares this package's cache")?;
    }
    let all =
        CacheEntry { platform, key: String::new(), tenant: &owner.id, package: &site.id, url: "" };
    let entry = target.as_ref().map_or(all, |target| cache_entry(cx, target));
    let deleted = entry.purge(MAX_PURGED_AT_ONCE).await?;
    Ok(Deleted { deleted, more: deleted == MAX_PURGED_AT_ONCE })
}

pub(crate) async fn host(cx: &Context<'_>, host: &str) -> Result<HostReport, ApiError> {
    let url = input::url(&format!("https://{}", input::host(host)?))?;
    let host = url.host_str().unwrap_or_default().to_owned();
    let (state, mut lanes) = cx.platform.gate.ask::<HostInspection>(&host, &()).await?;
    // Other tenants' lanes would show which sites they read.
    let [records, tenant] = ["records", &cx.tenant.id].map(|name| lanes.remove(name).map(lane));
    Ok(HostReport { state: lane(state), host, records, tenant })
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
