//! Caches, hosts and scheduled work.

use sitely_api::{Deleted, HostReport, Maintenance, PageOrSite};

use crate::base::ApiError;
use crate::http::request::Request;
use crate::operations::admin;
use crate::tasks;

pub(in crate::http) async fn purge(
    request: &Request<'_>,
    which: PageOrSite,
) -> Result<Deleted, ApiError> {
    admin::purge(request.cx, request.authority().await?, which).await
}

pub(in crate::http) async fn delete_records(
    request: &Request<'_>,
    which: PageOrSite,
) -> Result<Deleted, ApiError> {
    admin::delete_records(request.cx, which).await
}

pub(in crate::http) async fn host(request: &Request<'_>) -> Result<HostReport, ApiError> {
    admin::host(request.cx, &request.param("host")).await
}

pub(in crate::http) async fn maintenance(request: &Request<'_>) -> Result<Maintenance, ApiError> {
    let (swept, walk) = (tasks::sweep(request.cx).await?, tasks::run(request.cx, &|| false).await?);
    Ok(Maintenance { more: swept.more || walk.more, walk, ..swept })
}
