//! The service for one command, which may fetch from the person's own machine.

use std::rc::Rc;

use anyhow::{Result, anyhow};
use http::{Response, StatusCode};
use serde_json::Value;
use sitely_fetch::Transport;
use sitely_kv_adapters::native::{Stores, SystemRuntime};
use sitely_service::{Host, Service};
use sitely_site::parse_url;
use url::Url;

use crate::base::usage;
use crate::host::packages;
use crate::host::transport::HttpClient;

/// Without a scheme, a development server means http where any other address means https.
pub(crate) fn typed_url(text: &str) -> Result<Url> {
    let local = parse_url(&format!("http://{}", text.trim()))
        .ok()
        .filter(|url| loopback_authority(url).is_some());
    local.map_or_else(|| parse_url(text), Ok).map_err(usage)
}

/// Its stores end with the command.
pub(crate) fn service(typed: &Url) -> Result<(Service, Host)> {
    let service =
        packages::service(&[], Vec::new(), |name| setting(Some(typed), name))?.with_secrets(secret);
    Ok((service, host(Rc::new(HttpClient::new()?))?))
}

/// From the environment, with the guard opened for a URL on this machine that the person `typed`.
pub(crate) fn setting(typed: Option<&Url>, name: &str) -> Option<String> {
    let set = std::env::var(name).ok();
    match typed.and_then(loopback_authority).filter(|_| name == "FETCH_ALLOW_HOSTS") {
        Some(typed) => Some(format!("{typed},{}", set.unwrap_or_default())),
        None => set,
    }
}

pub(crate) fn host(transport: Rc<dyn Transport>) -> Result<Host> {
    Ok(Host { platform: Stores::in_memory()?.platform(Rc::new(SystemRuntime)), transport })
}

/// Prints the service's envelope, and fails if that has an error.
pub(crate) fn report(
    response: &Response<String>,
    print: impl FnOnce(&Value) -> Result<()>,
) -> Result<()> {
    let answer: Value = serde_json::from_str(response.body())?;
    let error = answer["error"]["message"].as_str();
    if response.status() == StatusCode::BAD_REQUEST {
        return Err(usage(error.unwrap_or_default()));
    }
    print(&answer)?;
    error.map_or(Ok(()), |message| Err(anyhow!("{message}")))
}

/// The person's own, from the environment.
pub(crate) fn secret(name: &str) -> Result<String, String> {
    let variable = format!("SITELY_SECRET_{}", name.to_ascii_uppercase());
    let value = std::env::var(&variable).ok().map(|value| value.trim().to_owned());
    value.filter(|value| !value.is_empty()).ok_or(format!("is not set; put it in {variable}"))
}

/// Only the host and port that the person typed are let through, not others that the page names.
fn loopback_authority(url: &Url) -> Option<String> {
    let host = url.host()?;
    let is_loopback = match host {
        url::Host::Domain(name) => name.rsplit('.').next() == Some("localhost"),
        url::Host::Ipv4(address) => address.is_loopback(),
        url::Host::Ipv6(address) => address.is_loopback(),
    };
    url.port_or_known_default().filter(|_| is_loopback).map(|port| format!("{host}:{port}"))
}
