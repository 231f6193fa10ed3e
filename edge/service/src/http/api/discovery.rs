//! What is installed, and reports of its wrong data.

use sitely_api::{Accepted, NewReport, SchemaList, SchemaResourceList, SiteDescription, SiteList};

use crate::base::ApiError;
use crate::http::request::Request;
use crate::operations::{discovery, packages};

pub(in crate::http) async fn sites(request: &Request<'_>) -> Result<SiteList, ApiError> {
    discovery::sites(request.cx).await
}

pub(in crate::http) async fn site(request: &Request<'_>) -> Result<SiteDescription, ApiError> {
    discovery::site(request.cx, &request.param("domain")).await
}

pub(in crate::http) async fn schemas(request: &Request<'_>) -> Result<SchemaList, ApiError> {
    discovery::schemas(request.cx).await
}

pub(in crate::http) async fn schema_sites(
    request: &Request<'_>,
) -> Result<SchemaResourceList, ApiError> {
    discovery::resources_with_schema(request.cx, &request.param("type")).await
}

pub(in crate::http) async fn report(
    request: &Request<'_>,
    report: NewReport,
) -> Result<Accepted, ApiError> {
    packages::report(request.cx, &request.param("domain"), report).await?;
    Ok(Accepted { accepted: true })
}
