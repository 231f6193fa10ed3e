//! `/`: what this deployment does, and how to get a key.

use maud::html;

use super::account::session::how_to_get_a_key;
use super::frame::{code, page};
use super::links::url_form;
use crate::http::request::Request;
use crate::http::response::Answer;

pub(in crate::http) async fn show(Request { cx, .. }: &Request<'_>) -> Answer {
    let (base, key) = (cx.url(""), "-H \"Authorization: Bearer $KEY\" ");
    let index_key = if cx.settings.opensite.needs_key || !cx.tenant.is_public() { key } else { "" };
    let uses = [
        (
            "Link previews",
            "Any page's title, picture, icon and player, and the card that each app draws.",
            format!("curl {index_key}'{base}/api/v1/sites?url=example.com'"),
        ),
        (
            "Content",
            "Any page's main text as Markdown, without its menus and advertisements.",
            format!("curl {key}'{base}/v1/content?url=example.com'"),
        ),
        (
            "Typed data",
            "Validated JSON from each site that has a package: products, films, recipes, threads.",
            format!("curl {key}'{base}/v1/extract?url=en.wikipedia.org/wiki/Lighthouse'"),
        ),
        (
            "Jobs and watches",
            "Thousands of URLs or a whole site, at each host's own pace. A watch tells you when a page changes.",
            format!("curl {key}--data-binary @urls.txt '{base}/v1/jobs?reading=content'"),
        ),
    ];
    let content = html! {
        section.intro {
            h1 { "Any URL, as data" }
            p.lead { "This service reads web pages for your programs. Paste a link to see what it finds, the card that each app draws, and what to mend." }
            (url_form(cx, "", false))
            p.fine { "Or look through " a href=(cx.link("/c/sites")) { "the pages read lately" } "." }
        }
        section #api {
            h2 { "What it does" small { a href=(cx.link("/c/api")) { "Every route is in the reference" } } }
            div.tiles.pairs { @for (name, what, request) in uses { article.tile { h3 { (name) } p { (what) } (code(request)) } } }
        }
        section #key {
            @if cx.key_hash().is_some() {
                h2 { "You are signed in" }
                p { a.button href=(cx.link("/c/try")) { "Try a URL" } }
            } @else {
                (how_to_get_a_key(cx))
                p.more { "If you have one, " a href=(cx.link("/c/signin")) { "sign in" } " to try URLs, run jobs and see your usage." }
            }
        }
    };
    Ok(page(cx, "Any URL, as data", content))
}
