//! What every page shares.

use std::sync::LazyLock;

use http::{Response, header};
use maud::{DOCTYPE, Markup, Render, html};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::context::Context;
use crate::http::body::Body;
use crate::http::description::TAGLINE;
use crate::http::request::Request;
use crate::http::response::{Answer, set_header, typed};

const POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const STYLES: &str =
    concat!(include_str!("page.css"), include_str!("forms.css"), include_str!("cards.css"));
/// In the stylesheet's address, so that it can be cached for good.
static STYLES_VERSION: LazyLock<String> =
    LazyLock::new(|| hex::encode(&Sha256::digest(STYLES)[..6]));

pub(in crate::http) async fn stylesheet(_: &Request<'_>) -> Answer {
    Ok(lasting(typed("text/css; charset=utf-8", STYLES)))
}

pub(in crate::http) async fn icon(_: &Request<'_>) -> Answer {
    Ok(lasting(typed("image/svg+xml", include_str!("icon.svg"))))
}

fn lasting(mut response: Response<Body>) -> Response<Body> {
    set_header(&mut response, header::CACHE_CONTROL, "public, max-age=2592000");
    response
}

pub(super) fn page(cx: &Context<'_>, title: &str, content: Markup) -> Response<Body> {
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · sitely" }
                meta name="description" content=(TAGLINE);
                meta property="og:title" content=(title);
                meta property="og:description" content=(TAGLINE);
                meta property="og:site_name" content="sitely";
                link rel="icon" href=(cx.link("/c/icon.svg"));
                link rel="stylesheet" href={ (cx.link("/c/style.css?")) (*STYLES_VERSION) };
            }
            body {
                a.skip href="#main" { "Skip to the content" }
                header.top {
                    a.brand href=(cx.link("/")) { img src=(cx.link("/c/icon.svg")) alt="" width="24" height="24"; "sitely" @if !cx.tenant.is_root() { span.badge { (cx.tenant.name) } } }
                    (navigation(cx))
                }
                main #main { (content) }
                footer {
                    "Records follow " a href="https://logicsrc.com/opensite" { "OpenSite 0.1" } ". "
                    a href=(cx.link("/bot")) { "For the owners of sites" } "."
                }
            }
        }
    };
    let mut response = typed("text/html; charset=utf-8", document);
    set_header(&mut response, header::CONTENT_SECURITY_POLICY, POLICY);
    // A record's address can hold a secret. With `no-referrer`, a browser would not name a form's origin either.
    set_header(&mut response, header::REFERRER_POLICY, "same-origin");
    response
}

fn navigation(cx: &Context<'_>) -> Markup {
    let links = |all: &[(&str, &str)]| html! { @for (path, name) in all { a href=(cx.link(path)) { (name) } } };
    let is_signed_in = cx.key_hash().is_some();
    html! {
        nav aria-label="Main" {
            (links(&[("/c/sites/add", "Check a link"), ("/c/sites", "Index"), ("/directory", "Packages"), ("/c/api", "API")]))
            @if !is_signed_in { (links(&[("/c/signin", "Sign in")])) }
        }
        @if is_signed_in {
            nav.account aria-label="Account" {
                (links(&[("/c/try", "Try"), ("/c/jobs", "Jobs"), ("/c/watches", "Watches"), ("/c/keys", "Keys"), ("/c/usage", "Usage")]))
                form method="post" action=(cx.link("/c/signout")) {
                    button { "Sign out" }
                }
            }
        }
    }
}

/// A page under its title and a line about it.
pub(super) fn titled(
    cx: &Context<'_>,
    title: &str,
    about: Markup,
    content: Markup,
) -> Response<Body> {
    page(
        cx,
        title,
        html! { header.heading { div { h1 { (title) } p.fine { (about) } } } (content) },
    )
}

/// Text to copy. One click selects it all.
pub(super) fn code(text: impl Render) -> Markup {
    html! { pre.copy { (text) } }
}

/// Under its name in the API.
pub(super) fn badge(value: impl Serialize) -> Markup {
    html! { @if let Some(name) = json!(value).as_str() { span.badge.(name) { (name.replace('_', " ")) } } }
}

/// Who runs the deployment, and how to reach them.
pub(super) fn operator(cx: &Context<'_>) -> Markup {
    html! {
        (cx.settings.operator_name.as_deref().unwrap_or("the operator of this deployment"))
        @if let Some(contact) = &cx.settings.operator_contact {
            " (" a href=(contact) { (contact.as_str().trim_start_matches("mailto:")) } ")"
        }
    }
}
