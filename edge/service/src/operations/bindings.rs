//! Bindings: a tenant's word that a host runs a platform, so that its requests need not name the package.

use std::collections::BTreeMap;

use sitely_api::{Binding, BindingList};
use sitely_site::quoted;

use crate::base::{ApiError, input, sql};
use crate::context::Context;

/// Every isolate holds them all.
const MAX_BINDINGS: usize = 100;
const MAX_HOST_BYTES: usize = 253;

pub(crate) async fn list(cx: &Context<'_>) -> Result<BindingList, ApiError> {
    let bindings = current(cx).await?.into_iter().map(|(host, package)| Binding { host, package });
    Ok(BindingList { bindings: bindings.collect() })
}

pub(crate) async fn bind(cx: &Context<'_>, host: &str, package: &str) -> Result<Binding, ApiError> {
    let (host, package) = (hostname(host)?, cx.platform_named(package).await?.id.clone());
    let bound = current(cx).await?;
    if bound.len() >= MAX_BINDINGS && !bound.contains_key(&host) {
        return Err(ApiError::conflict(
            "too_many_bindings",
            format_args!("a tenant binds at most {MAX_BINDINGS} hosts"),
        ));
    }
    store(cx, &host, Some(&package)).await?;
    Ok(Binding { host, package })
}

pub(crate) async fn unbind(cx: &Context<'_>, host: &str) -> Result<(), ApiError> {
    let host = hostname(host)?;
    if !current(cx).await?.contains_key(&host) {
        return Err(ApiError::not_found(
            "unknown_binding",
            format_args!("{} is bound to no package", quoted(&host)),
        ));
    }
    store(cx, &host, None).await
}

async fn current(cx: &Context<'_>) -> Result<BTreeMap<String, String>, ApiError> {
    let snapshot = cx.current_snapshot().await?;
    Ok(snapshot.by_name.get(&cx.tenant.name).unwrap_or(&snapshot.root).bindings.clone())
}

async fn store(cx: &Context<'_>, host: &str, package: Option<&str>) -> Result<(), ApiError> {
    let patch =
        "UPDATE tenants SET bindings = json_patch(bindings, json_object(?2, ?3)) WHERE id = ?1";
    cx.change_snapshot(vec![sql!(patch, &cx.tenant.id, host, package)]).await?;
    Ok(())
}

fn hostname(text: &str) -> Result<String, ApiError> {
    let url = input::url(text)?;
    let name = url.domain().filter(|name| {
        url.path() == "/"
            && url.port().is_none()
            && name.len() <= MAX_HOST_BYTES
            && !name.contains('*')
    });
    name.map(str::to_owned).ok_or_else(|| {
        ApiError::bad_request("invalid_url", format_args!("{} is not one hostname", quoted(text)))
    })
}
