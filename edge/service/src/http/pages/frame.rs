//! What every page shares.

use std::sync::LazyLock;

use http::{Response, header};
use jiff::Timestamp;
use maud::{DOCTYPE, Markup, html};
use sha2::{Digest, Sha256};
use sitely_kv_adapters::elapsed;
use url::Url;

use crate::base::ApiError;
use crate::context::Context;
use crate::http::address::address_of;
use crate::http::body::Body;
use crate::http::request::Request;
use crate::http::response::{Answer, as_error, set_header, typed};

pub(in crate::http) const TAGLINE: &str = "Turns a URL into structured data.";
/// Pictures are the one thing that comes from elsewhere.
const POLICY: &str = "default-src 'none'; style-src 'self'; img-src https: http:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const STYLES: &str = concat!(include_str!("page.css"), include_str!("cards.css"));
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
                    a.brand href=(cx.link("/")) { img src=(cx.link("/c/icon.svg")) alt="" width="24" height="24"; "sitely" }
                    nav aria-label="Main" {
                        a href=(cx.link("/c/sites/add")) { "Check a link" }
                        a href=(cx.link("/c/sites")) { "Index" }
                        a href=(cx.link("/directory")) { "Packages" }
                        a href=(cx.link("/#api")) { "API" }
                    }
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
    // A record's address can hold a secret.
    set_header(&mut response, header::REFERRER_POLICY, "no-referrer");
    response
}

/// Its input is plain text, since a browser would refuse a URL without a scheme.
pub(super) fn url_form(cx: &Context<'_>, typed: &str, focused: bool) -> Markup {
    html! {
        form.paste method="post" action=(cx.link("/c/sites/add")) {
            label.hidden for="url" { "The page's address" }
            input #url name="url" type="text" inputmode="url" value=(typed) placeholder="example.com/any/page"
                required autofocus[focused] autocapitalize="off" autocomplete="url" spellcheck="false";
            button { "Read it" }
        }
    }
}

/// A picture that a page names. One on a private network would be fetched from the visitor's own.
pub(super) fn picture(cx: &Context<'_>, url: &Url) -> Markup {
    html! {
        @if cx.settings.fetch.allowed_hosts.judge(url).is_ok() { img src=(url) alt="" loading="lazy"; }
    }
}

pub(super) fn ago(cx: &Context<'_>, time: Timestamp) -> Markup {
    let seconds = elapsed(time, cx.now()).as_secs();
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let words = match units.into_iter().find(|(length, _)| seconds >= *length) {
        Some((length, unit)) => format!("{} ago", counted((seconds / length) as usize, unit)),
        None => "just now".to_owned(),
    };
    html! { time datetime=(format_args!("{time:.0}")) title=(time.strftime("%Y-%m-%d %H:%M:%S UTC")) { (words) } }
}

pub(super) fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

pub(in crate::http) fn error(cx: &Context<'_>, error: &ApiError) -> Response<Body> {
    let title = error.status.canonical_reason().unwrap_or("Error");
    as_error(
        page(
            cx,
            title,
            html! {
                section.intro {
                    h1 { (title) }
                    p.alert role="alert" { (sentence(&error.body.message)) }
                }
            },
        ),
        error,
    )
}

pub(super) fn record_link(cx: &Context<'_>, url: &Url) -> String {
    cx.link(&format!("/c/sites/{}", address_of(url)))
}

/// One of the API's messages, for people. A host name that starts it stays as it is.
pub(super) fn sentence(message: &str) -> String {
    let (word, rest) = message.split_once(' ').unwrap_or((message, ""));
    let mut word = word.to_owned();
    if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        word.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    }
    format!("{word} {rest}.")
}
