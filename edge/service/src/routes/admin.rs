//! The admin routes for caches, hosts and scheduled work.

use serde_json::json;
use sitely_kv_adapters::CacheEntry;
use sitely_kv_adapters::gate::HostInspection;
use url::Url;

use super::Input;
use super::records::{host_named, url_in};
use crate::answer::{self, Answer, ApiError};
use crate::auth::{self, Authority};
use crate::call::Call;
use crate::extract::cache_entry;
use crate::maintenance;
use crate::opensite::Index;

/// Each also costs a deletion from the hot cache, of which a Worker may make 1,000.
const MAX_PURGED_AT_ONCE: usize = 500;

enum Scope {
    Url(Url),
    Site(String),
}

impl Scope {
    fn of(input: &Input<'_>) -> Result<Self, ApiError> {
        match input.options(["url", "site"])? {
            [url @ Some(_), None] => url_in(url).map(Self::Url),
            [None, Some(site)] => host_named(&site).map(Self::Site),
            _ => Err(ApiError::bad_request("invalid_option", "give either `url` or `site`")),
        }
    }
}

pub(super) async fn maintenance(call: &Call<'_>, _: Input<'_>) -> Answer {
    answer::ok(&maintenance::run_slice(call).await?)
}

pub(super) async fn delete_records(call: &Call<'_>, input: Input<'_>) -> Answer {
    let (deleted, more) = match Scope::of(&input)? {
        Scope::Url(url) => Index::of(call).delete(Some(&url), None).await?,
        Scope::Site(host) => Index::of(call).delete(None, Some(&host)).await?,
    };
    answer::ok(&json!({"deleted": deleted, "more": more}))
}

pub(super) async fn purge(call: &Call<'_>, input: Input<'_>) -> Answer {
    let (site, target) = match Scope::of(&input)? {
        Scope::Site(domain) => (call.named_site(&domain).await?, None),
        Scope::Url(url) => {
            let site = call.named_site(url.host_str().unwrap_or_default()).await?;
            (
                site,
                Some(
                    site.target(url, None)
                        .map_err(|error| ApiError::not_found("no_matching_page", error))?,
                ),
            )
        }
    };
    let owner = call.owner_of(site);
    if owner.is_root() {
        auth::require(call, Authority::Operator, "every tenant shares this package's cache")
            .await?;
    }
    let all = || CacheEntry {
        platform: &call.platform,
        key: String::new(),
        tenant: &owner.id,
        package: &site.id,
        url: "",
    };
    let deleted = target
        .as_ref()
        .map_or_else(all, |target| cache_entry(call, target))
        .purge(MAX_PURGED_AT_ONCE)
        .await?;
    answer::ok(&json!({"deleted": deleted, "more": deleted == MAX_PURGED_AT_ONCE}))
}

pub(super) async fn host(call: &Call<'_>, input: Input<'_>) -> Answer {
    let url = url_in(Some(format!("https://{}", host_named(&input.param("host"))?)))?;
    let host = url.host_str().unwrap_or_default();
    let (state, lanes) = call.platform.gate.ask::<HostInspection>(host, &()).await?;
    let mut described = json!(state);
    // Other tenants' lanes would show which sites they read.
    (described["host"], described["records"], described["tenant"]) =
        (host.into(), json!(lanes.get("records")), json!(lanes.get(&call.tenant.id)));
    answer::ok(&described)
}
