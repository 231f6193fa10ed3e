//! A tenant's bindings.

use sitely_api::{Binding, BindingList, NewBinding};

use crate::base::ApiError;
use crate::http::request::Request;
use crate::operations::bindings;

pub(in crate::http) async fn list_bindings(request: &Request<'_>) -> Result<BindingList, ApiError> {
    bindings::list(request.cx).await
}

pub(in crate::http) async fn bind_host(
    request: &Request<'_>,
    new: NewBinding,
) -> Result<Binding, ApiError> {
    bindings::bind(request.cx, &request.param("host"), &new.package).await
}

pub(in crate::http) async fn unbind_host(request: &Request<'_>) -> Result<(), ApiError> {
    bindings::unbind(request.cx, &request.param("host")).await
}
