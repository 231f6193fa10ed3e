//! Tenants.

use sitely_api::{CreatedTenant, NewTenant, Tenant, TenantChanges, TenantList, TenantSecret};

use crate::base::ApiError;
use crate::http::request::Request;
use crate::operations::tenants;

pub(in crate::http) async fn list_tenants(request: &Request<'_>) -> Result<TenantList, ApiError> {
    tenants::list(request.cx).await
}

pub(in crate::http) async fn create_tenant(
    request: &Request<'_>,
    new: NewTenant,
) -> Result<CreatedTenant, ApiError> {
    tenants::create(request.cx, new).await
}

pub(in crate::http) async fn tenant(request: &Request<'_>) -> Result<Tenant, ApiError> {
    tenants::show(request.cx, &request.param("id")).await
}

pub(in crate::http) async fn change_tenant(
    request: &Request<'_>,
    changes: TenantChanges,
) -> Result<Tenant, ApiError> {
    tenants::change(request.cx, &request.param("id"), changes).await
}

pub(in crate::http) async fn delete_tenant(request: &Request<'_>) -> Result<(), ApiError> {
    tenants::delete(request.cx, &request.param("id")).await
}

pub(in crate::http) async fn rotate_secret(
    request: &Request<'_>,
) -> Result<TenantSecret, ApiError> {
    tenants::rotate_secret(request.cx, &request.param("id")).await
}
