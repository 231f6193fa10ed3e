//! What every page shares.

use std::sync::LazyLock;

use http::{Response, header};
use jiff::Timestamp;
use maud::{DOCTYPE, Markup, html};
use sha2::{Digest, Sha256};
use sitely_kv_adapters::elapsed;
use url::Url;

use super::TAGLINE;
use crate::answer::{Answer, set_header, typed};
use crate::call::Call;
use crate::routes::Input;

/// Pictures are the one thing that comes from elsewhere.
const POLICY: &str = "default-src 'none'; style-src 'self'; img-src https: http:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const STYLES: &str = concat!(include_str!("page.css"), include_str!("cards.css"));
/// In the stylesheet's address, so that it can be cached for good.
static STYLES_VERSION: LazyLock<String> =
    LazyLock::new(|| hex::encode(&Sha256::digest(STYLES)[..6]));

pub(crate) async fn stylesheet(_: &Call<'_>, _: Input<'_>) -> Answer {
    Ok(lasting(typed("text/css; charset=utf-8", STYLES)))
}

pub(crate) async fn icon(_: &Call<'_>, _: Input<'_>) -> Answer {
    Ok(lasting(typed("image/svg+xml", include_str!("icon.svg"))))
}

fn lasting(mut response: Response<String>) -> Response<String> {
    set_header(&mut response, header::CACHE_CONTROL, "public, max-age=2592000");
    response
}

pub(super) fn page(call: &Call<'_>, title: &str, content: Markup) -> Response<String> {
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
                link rel="icon" href=(call.link("/c/icon.svg"));
                link rel="stylesheet" href={ (call.link("/c/style.css?")) (*STYLES_VERSION) };
            }
            body {
                a.skip href="#main" { "Skip to the content" }
                header.top {
                    a.brand href=(call.link("/")) { img src=(call.link("/c/icon.svg")) alt="" width="24" height="24"; "sitely" }
                    nav aria-label="Main" {
                        a href=(call.link("/c/sites/add")) { "Check a link" }
                        a href=(call.link("/c/sites")) { "Index" }
                        a href=(call.link("/directory")) { "Packages" }
                        a href=(call.link("/#api")) { "API" }
                    }
                }
                main #main { (content) }
                footer {
                    "Records follow " a href="https://logicsrc.com/opensite" { "OpenSite 0.1" } ". "
                    a href=(call.link("/bot")) { "For the owners of sites" } "."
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
pub(super) fn url_form(call: &Call<'_>, typed: &str, focused: bool) -> Markup {
    html! {
        form.paste method="post" action=(call.link("/c/sites/add")) {
            label.hidden for="url" { "The page's address" }
            input #url name="url" type="text" inputmode="url" value=(typed) placeholder="example.com/any/page"
                required autofocus[focused] autocapitalize="off" autocomplete="url" spellcheck="false";
            button { "Read it" }
        }
    }
}

/// A picture that a page names. One on a private network would be fetched from the visitor's own.
pub(super) fn picture(call: &Call<'_>, url: &Url) -> Markup {
    html! {
        @if call.settings.fetch.allowed_hosts.judge(url).is_ok() { img src=(url) alt="" loading="lazy"; }
    }
}

pub(super) fn ago(call: &Call<'_>, time: Timestamp) -> Markup {
    let seconds = elapsed(time, call.now()).as_secs();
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
