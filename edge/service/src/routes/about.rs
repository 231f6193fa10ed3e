//! What the deployment says of itself, to monitors, crawlers and the owners of sites.

use serde_json::json;

use super::Input;
use crate::VERSION;
use crate::answer::{self, Answer, typed};
use crate::call::Call;
use crate::pages::TAGLINE;

const TEXT: &str = "text/plain; charset=utf-8";

pub(super) async fn health(_: &Call<'_>, _: Input<'_>) -> Answer {
    answer::ok(&json!({"status": "ok", "version": VERSION}))
}

/// The page that the user agent names.
pub(super) async fn policy(_: &Call<'_>, _: Input<'_>) -> Answer {
    Ok(typed(TEXT, include_str!("policy.txt")))
}

/// A crawler here would make the deployment read other sites, and would index their text twice.
pub(super) async fn robots(_: &Call<'_>, _: Input<'_>) -> Answer {
    Ok(typed(
        TEXT,
        "User-agent: *\nDisallow: /api/\nDisallow: /v1/\nDisallow: /t/\nDisallow: /c/sites/\n",
    ))
}

pub(super) async fn descriptor(call: &Call<'_>, _: Input<'_>) -> Answer {
    let web = call.url("");
    let descriptor = json!({
        "opensite": "0.1",
        "site": {"name": "sitely", "web": web, "description": TAGLINE, "icon": format!("{web}/c/icon.svg"), "language": "en", "kinds": ["site", "page"]},
        "index": {"allow": true, "refresh": 86_400},
    });
    answer::ok(&descriptor)
}

pub(super) async fn openapi(call: &Call<'_>, _: Input<'_>) -> Answer {
    answer::ok(&crate::openapi::document(&call.url(""), &call.sites().await?))
}
