//! Caches, hosts, scheduled work, and the deployment's health.

use sitely_api::{Checkup, Deleted, HostReport, Maintenance, PageOrSite, PageToRead};

use crate::base::ApiError;
use crate::http::request::Request;
use crate::http::response::{Answer, typed};
use crate::operations::{self, admin};
use crate::tasks::{self, Driver};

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

pub(in crate::http) async fn reset_host(request: &Request<'_>) -> Result<HostReport, ApiError> {
    admin::reset_host(request.cx, &request.param("host")).await
}

pub(in crate::http) async fn doctor(
    request: &Request<'_>,
    page: PageToRead,
) -> Result<Checkup, ApiError> {
    operations::doctor::check(request.cx, page).await
}

pub(in crate::http) async fn metrics(request: &Request<'_>) -> Answer {
    let text = operations::metrics::exposition(request.cx).await?;
    Ok(typed("text/plain; version=0.0.4; charset=utf-8", text))
}

pub(in crate::http) async fn maintenance(request: &Request<'_>) -> Result<Maintenance, ApiError> {
    // The fetches are the deployment's own, and not this caller's.
    let cx = &request.cx.as_background();
    let (swept, walk) = (tasks::sweep(cx).await, tasks::run(cx, Driver::Call, &|| false).await);
    let (swept, walk) = (swept?, walk?);
    Ok(Maintenance { more: swept.more || walk.more, walk, ..swept })
}
