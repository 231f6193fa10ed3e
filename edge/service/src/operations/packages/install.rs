//! Installing a version of a package.

use serde_json::json;
use sitely_api::Version;
use sitely_site::{BuiltPackage, Definition, Site};

use super::versions::{activate, afresh, check_hostnames, find, stored};
use crate::base::{ApiError, sql};
use crate::context::Context;
use crate::state::uploaded::Summary;

const MAX_VERSIONS: usize = 100;
const MAX_PACKAGES_OF_A_TENANT: usize = 100;
const MAX_PACKAGES_OF_THE_OPERATOR: usize = 2000;

pub(crate) fn invalid_package(message: impl std::fmt::Display) -> ApiError {
    ApiError::bad_request("invalid_package", format_args!("{:.4000}", message.to_string()))
}

/// `built` is a `dist/site.json`. Also says whether the version is new.
pub(crate) async fn install(
    cx: &Context<'_>,
    id: &str,
    built: &str,
    commit: Option<String>,
) -> Result<(Version, bool), ApiError> {
    cx.may_read_any_url()?;
    let BuiltPackage { site, checks, .. } =
        BuiltPackage::read_untrusted(built).map_err(invalid_package)?;
    let (cx, tenant, version) = (&afresh(cx).await?, &cx.tenant.id, &site.version.to_string());
    if site.id != id {
        let message =
            format_args!("the package's id is `{}`, which is not the one in the path", site.id);
        return Err(invalid_package(message));
    }
    let commit = commit.map(|commit| commit.trim().to_ascii_lowercase());
    if commit.as_ref().is_some_and(|id| {
        !(7..=64).contains(&id.len()) || !id.bytes().all(|byte| byte.is_ascii_hexdigit())
    }) {
        return Err(ApiError::invalid_option("`commit` is a commit's id, of 7 to 64 hex digits"));
    }
    let needs_leave =
        site.pages.iter().any(|page| page.needs().other_methods) && !cx.tenant.is_root();
    if needs_leave && !cx.tenant.settings.any_method {
        return Err(invalid_package(
            "it makes a request that is not a GET, and this tenant does not have `anyMethod`",
        ));
    }
    cx.gateway_of(&site).map_err(invalid_package)?;
    let ceiling = cx.settings.fetch.max_rps;
    if site.rate_limit.is_some_and(|limit| limit.requests_per_second > ceiling) {
        let message = format_args!(
            "its rate is over the limit of {ceiling} requests a second (FETCH_MAX_RPS)"
        );
        return Err(invalid_package(message));
    }
    let summary = Summary::of(&site, !checks.is_empty() && checks.values().all(|passed| *passed));
    let known = stored(cx, tenant, id).await?;
    let count = known.len();
    match known.into_iter().find(|own| own.version == *version) {
        Some(same) if same.summary.digest == summary.digest => {
            return Ok((same.describe(cx, tenant, id), false));
        }
        Some(_) => {
            let message = format_args!(
                "{id} {version} is installed with another definition, and a version never changes; raise it"
            );
            return Err(ApiError::conflict("version_exists", message));
        }
        None => check_quota(cx, id, count).await?,
    }
    check_semver(cx, &site).await?;
    check_hostnames(cx, id, &summary)?;

    // The review of a built-in version that the service no longer has.
    let leftover = "DELETE FROM packages WHERE tenant_id = ?1 AND id = ?2 AND version = ?3 AND summary IS NULL";
    let insert = "INSERT INTO packages (tenant_id, id, version, active, installed_at, review, summary, body, source_commit) SELECT ?1, ?2, ?3, 0, ?4, '{}', ?5, ?6, nullif(?7, '')
         WHERE NOT EXISTS (SELECT 1 FROM packages WHERE tenant_id = ?1 AND id = ?2 AND version = ?3 AND summary = ?5)";
    let body = Definition::from_json(built).map_err(invalid_package)?.to_json();
    let insert = sql!(
        insert,
        tenant,
        id,
        version,
        cx.now(),
        json!(summary).to_string(),
        body,
        commit.unwrap_or_default()
    );
    let statements = [[sql!(leftover, tenant, id, version), insert], activate(cx, id, version)];
    cx.change_snapshot(statements.concat()).await?;
    Ok((find(cx, id, version).await?.describe(cx, tenant, id), true))
}

async fn check_quota(cx: &Context<'_>, id: &str, versions: usize) -> Result<(), ApiError> {
    let most =
        if cx.tenant.is_root() { MAX_PACKAGES_OF_THE_OPERATOR } else { MAX_PACKAGES_OF_A_TENANT };
    let others = "SELECT DISTINCT id FROM packages WHERE tenant_id = ?1 AND id != ?2";
    if versions < MAX_VERSIONS && cx.query(sql!(others, &cx.tenant.id, id)).await?.len() < most {
        return Ok(());
    }
    let message =
        format_args!("there can be {most} packages here, each with {MAX_VERSIONS} versions");
    Err(ApiError::conflict("too_many_packages", message))
}

async fn check_semver(cx: &Context<'_>, site: &Site) -> Result<(), ApiError> {
    let installed = cx.in_use(&site.id).await?.filter(|own| cx.owner_of(own).id == cx.tenant.id);
    let faults = installed.map(|installed| site.manifest().semver_faults(&installed.manifest()));
    match faults.as_deref() {
        None | Some([]) => Ok(()),
        Some(faults) => {
            Err(ApiError::conflict("semver_violation", format_args!("{:.4000}", faults.join("; "))))
        }
    }
}
