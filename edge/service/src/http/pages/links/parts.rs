//! What the index's pages share.

use jiff::Timestamp;
use maud::{Markup, html};
use url::Url;

use crate::context::Context;
use crate::http::address::address_of;
use crate::operations::pictures;

/// Its input is plain text, since a browser would refuse a URL without a scheme.
pub(in crate::http::pages) fn url_form(cx: &Context<'_>, typed: &str, focused: bool) -> Markup {
    html! {
        form.paste method="post" action=(cx.link("/c/sites/add")) {
            label.hidden for="url" { "The page's address" }
            input #url name="url" type="text" inputmode="url" value=(typed) placeholder="example.com/any/page"
                required autofocus[focused] autocapitalize="off" autocomplete="url" spellcheck="false";
            button { "Read it" }
        }
    }
}

/// A picture that a page named at the time `seen`, through the proxy.
pub(super) fn picture(cx: &Context<'_>, url: &Url, seen: Timestamp) -> Markup {
    let address = pictures::address(cx, None, url, seen);
    // The visitor may have come by another name than the public one.
    let path = address.strip_prefix(&cx.public_url().unwrap_or_default()).unwrap_or(&address);
    html! { @if cx.settings.fetch.allowed_hosts.judge(url).is_ok() { img src=(path) alt="" loading="lazy"; } }
}

/// Without its scheme, an http page's address would show the https page, if that has been read too.
pub(super) fn unambiguous(url: &Url) -> String {
    format!("{}{}", if url.scheme() == "http" { "http:" } else { "" }, address_of(url))
}

pub(in crate::http::pages) fn record_link(cx: &Context<'_>, url: &Url) -> String {
    cx.link(&format!("/c/sites/{}", unambiguous(url)))
}
