//! A tenant's own packages.

use sitely_api::{
    DriftOverview, PackageFilter, SourceCommit, Version, VersionChanges, VersionList,
};

use crate::base::ApiError;
use crate::http::request::Request;
use crate::http::response::{Answer, json};
use crate::operations::packages;

pub(in crate::http) async fn drift(
    request: &Request<'_>,
    filter: PackageFilter,
) -> Result<DriftOverview, ApiError> {
    packages::overview(request.cx, filter.site.as_deref()).await
}

pub(in crate::http) async fn package_versions(
    request: &Request<'_>,
) -> Result<VersionList, ApiError> {
    packages::list(request.cx, &request.param("id")).await
}

pub(in crate::http) async fn install_package(
    request: &Request<'_>,
    source: SourceCommit,
) -> Answer {
    let body = request.bytes_within(request.cx.settings.max_package_bytes, "PACKAGE_MAX_BYTES");
    let built = String::from_utf8(body.await?).map_err(packages::invalid_package)?;
    let (version, is_new) =
        packages::install(request.cx, &request.param("id"), &built, source.commit).await?;
    Ok(json(if is_new { 201 } else { 200 }, &version))
}

pub(in crate::http) async fn review_package(
    request: &Request<'_>,
    changes: VersionChanges,
) -> Result<Version, ApiError> {
    packages::review(request.cx, &request.param("id"), &request.param("version"), changes).await
}
