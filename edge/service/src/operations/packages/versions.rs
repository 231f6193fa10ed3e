//! The versions of one package.

use sitely_api::{Time, Version, VersionList};
use sitely_kv_adapters::Statement;
use sitely_site::quoted;

use crate::base::{ApiError, sql};
use crate::context::Context;
use crate::readings::typed::drift::rounds;
use crate::state::uploaded::Summary;
use crate::state::{Review, Standing, tenant};

pub(super) struct StoredVersion {
    pub(super) version: String,
    pub(super) active: bool,
    /// `None` for the one that is built in.
    installed_at: Option<Time>,
    source_commit: Option<String>,
    pub(super) review: Review,
    pub(super) summary: Summary,
}

impl StoredVersion {
    pub(super) fn describe(self, cx: &Context<'_>, owner: &str, id: &str) -> Version {
        let Self { version, active, installed_at, source_commit, review, summary } = self;
        let suspicions = cx.snapshot.uploaded.suspicions(owner, &summary.digest);
        let status = Standing { review: &review, suspicions }.status(&summary.origins);
        let Review { identity_bucket, reason, verified_origins, .. } = review;
        Version {
            id: id.to_owned(),
            version,
            active,
            status,
            identity_bucket: identity_bucket.or(summary.identity_bucket),
            reason,
            verified_origins,
            installed_at,
            source_commit,
        }
    }
}

/// Of one of the tenant's own packages.
pub(crate) async fn list(cx: &Context<'_>, id: &str) -> Result<VersionList, ApiError> {
    Ok(VersionList { versions: list_of(&afresh(cx).await?, &cx.tenant.id, id).await? })
}

pub(crate) async fn list_of(
    cx: &Context<'_>,
    owner: &str,
    id: &str,
) -> Result<Vec<Version>, ApiError> {
    let stored = stored(cx, owner, id).await?.into_iter();
    Ok(stored.map(|version| version.describe(cx, owner, id)).collect())
}

/// The newest first. At the root, the last may be built in.
pub(super) async fn stored(
    cx: &Context<'_>,
    owner: &str,
    id: &str,
) -> Result<Vec<StoredVersion>, ApiError> {
    let read = "SELECT version, active, installed_at, review, summary, source_commit FROM packages WHERE tenant_id = ?1 AND id = ?2 ORDER BY rowid DESC";
    let (rows, mut versions) = (cx.query(sql!(read, owner, id)).await?, Vec::new());
    // A row without a summary is the review of a built-in version.
    for row in rows.iter().filter(|row| row.text(4).is_ok()) {
        versions.push(StoredVersion {
            version: row.text(0)?.to_owned(),
            active: row.integer(1)? == 1,
            installed_at: Some(Time::from_millisecond(row.integer(2)?)),
            source_commit: row.text(5).ok().map(str::to_owned),
            review: row.json(3)?,
            summary: row.json(4)?,
        });
    }
    if owner == cx.snapshot.root.id
        && let Some(Ok(site)) = cx.deployment.registry.by_id(id).map(|package| package.site())
        && let version = site.version.to_string()
        && versions.iter().all(|own| own.version != version)
    {
        let row = rows.iter().find(|row| row.text(0) == Ok(&version));
        let review = row.map(|row| row.json(3)).transpose()?.unwrap_or_default();
        let (active, summary) = (!versions.iter().any(|own| own.active), Summary::of(site, true));
        versions.push(StoredVersion {
            version,
            active,
            installed_at: None,
            source_commit: None,
            review,
            summary,
        });
    }
    Ok(versions)
}

/// On the database's own snapshot, since these operations decide by it and answer from it.
pub(super) async fn afresh<'c>(cx: &Context<'c>) -> Result<Context<'c>, ApiError> {
    cx.as_tenant(&cx.tenant.id).await?.ok_or_else(|| tenant::unknown(&cx.tenant.name))
}

pub(super) async fn find(
    cx: &Context<'_>,
    id: &str,
    version: &str,
) -> Result<StoredVersion, ApiError> {
    let found = stored(cx, &cx.tenant.id, id).await?.into_iter().find(|own| own.version == version);
    let message =
        format!("this tenant has no package {} with a version {}", quoted(id), quoted(version));
    found.ok_or_else(|| ApiError::not_found("unknown_version", message))
}

/// A tenant may have a hostname that the operator has too, and then uses its own.
pub(super) fn check_hostnames(
    cx: &Context<'_>,
    id: &str,
    summary: &Summary,
) -> Result<(), ApiError> {
    let built_in = summary
        .hostnames
        .iter()
        .filter(|_| cx.tenant.is_root())
        .filter_map(|hostname| cx.deployment.registry.by_hostname(hostname));
    let rival = cx
        .snapshot
        .uploaded
        .rival(&cx.tenant.id, id, &summary.hostnames)
        .or(built_in.map(|package| package.id()).find(|other| *other != id));
    rival.map_or(Ok(()), |rival| {
        Err(ApiError::conflict(
            "hostname_taken",
            format_args!("the package `{rival}` has one of these hostnames; publish under that id to replace it, or to another tenant"),
        ))
    })
}

/// With no uploaded version of that number, none is active, and the built-in one serves.
pub(super) fn activate(cx: &Context<'_>, id: &str, version: &str) -> [Statement; 2] {
    let switch = sql!(
        "UPDATE packages SET active = (version = ?3 AND summary IS NOT NULL) WHERE tenant_id = ?1 AND id = ?2",
    );
    [switch.bind(cx.tenant.id.as_str()).bind(id).bind(version), rounds::start(cx, id)]
}
