//! What the deployment says of itself, to monitors, crawlers and the owners of sites.

use serde_json::{Value, json};
use sitely_api::Health;
use sitely_site::Site;

use crate::base::VERSION;
use crate::http::description::{self, TAGLINE};
use crate::http::request::Request;
use crate::http::response::{self, Answer, typed};

const TEXT: &str = "text/plain; charset=utf-8";

pub(in crate::http) async fn health(Request { cx, .. }: &Request<'_>) -> Answer {
    let failing = cx.deployment.last_probe.failing(&cx.platform).await;
    let (code, status) = if failing.is_empty() { (200, "ok") } else { (503, "degraded") };
    Ok(response::json(code, &Health { status, version: VERSION, failing }))
}

/// A crawler here would make the deployment read other sites, and would index their text twice.
pub(in crate::http) async fn robots(_: &Request<'_>) -> Answer {
    Ok(typed(
        TEXT,
        "User-agent: *\nDisallow: /api/\nDisallow: /v1/\nDisallow: /t/\nDisallow: /c/sites/\n",
    ))
}

pub(in crate::http) async fn descriptor(Request { cx, .. }: &Request<'_>) -> Answer {
    let web = cx.url("");
    let descriptor = json!({
        "opensite": "0.1",
        "site": {"name": "sitely", "web": web, "description": TAGLINE, "icon": format!("{web}/c/icon.svg"), "language": "en", "kinds": ["site", "page"]},
        "index": {"allow": true, "refresh": 86_400},
    });
    Ok(response::json(200, &descriptor))
}

pub(in crate::http) async fn openapi(Request { cx, .. }: &Request<'_>) -> Answer {
    Ok(response::json(200, &document(&cx.url(""), &cx.sites().await?)))
}

/// The OpenAPI 3.1 document of a service at `server` with these sites.
pub fn document(server: &str, sites: &[&Site]) -> Value {
    sitely_api::openapi::for_sites(description::of_routes(), server, sites)
}
