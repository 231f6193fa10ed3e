//! A tenant's secrets.

use sitely_api::{NewSecret, Secret, SecretList};

use crate::base::ApiError;
use crate::http::request::Request;
use crate::operations::secrets;

pub(in crate::http) async fn list_secrets(request: &Request<'_>) -> Result<SecretList, ApiError> {
    secrets::list(request.cx).await
}

pub(in crate::http) async fn set_secret(
    request: &Request<'_>,
    new: NewSecret,
) -> Result<Secret, ApiError> {
    secrets::set(request.cx, &request.param("name"), new).await
}

pub(in crate::http) async fn delete_secret(request: &Request<'_>) -> Result<(), ApiError> {
    secrets::delete(request.cx, &request.param("name")).await
}
