//! Every package, or those that a search finds.

use maud::html;
use sitely_site::{Site, parse_url};

use super::badges;
use crate::http::pages::form::Form;
use crate::http::pages::frame::page;
use crate::http::request::Request;
use crate::http::response::Answer;

pub(in crate::http) async fn list(request: &Request<'_>) -> Answer {
    let (cx, form) = (request.cx, Form::of_query(request));
    let (search, mut sites) = (form.text("q"), cx.sites().await?);
    sites.retain(|site| is_found(site, search));
    // What needs a person comes first.
    sites.sort_by_key(|site| (cx.standing(site).suspicions.is_empty(), site.name.to_lowercase()));
    let content = html! {
        header.heading {
            div { h1 { "Site packages" } p.fine { "Each turns one site's pages into typed, validated JSON." } }
            form.paste role="search" action=(cx.link("/directory")) {
                label.hidden for="q" { "A site, a URL or a kind of data" }
                input #q name="q" type="search" value=(search) placeholder="A site, a URL or a kind of data";
                button { "Search" }
            }
        }
        section { (badges::legend()) }
        @if sites.is_empty() { p.empty { "No package matches. Content and records work for any page, and " code { "sitely learn" } " makes a package from an example." } }
        section.tiles {
            @for site in sites {
                a.tile href=(cx.link(&format!("/directory/{}", site.id))) {
                    div { h2 { (site.name) } p.path { (site.domain()) " · " (site.version) } }
                    p { (site.description.as_deref().unwrap_or_default()) }
                    (badges::of(cx.standing(site), site))
                }
            }
        }
    };
    Ok(page(cx, "Site packages", content))
}

/// By every word of the search, or by its URL.
fn is_found(site: &Site, search: &str) -> bool {
    let mut words = site.origins();
    words.extend([&site.id, &site.name].into_iter().chain(&site.description).cloned());
    words.extend(
        site.resources().map(|(_, resource)| format!("{} {}", resource.name, resource.schema_name)),
    );
    let words = words.join(" ").to_lowercase();
    search.to_lowercase().split_whitespace().all(|word| words.contains(word))
        || parse_url(search).is_ok_and(|url| site.covers(&url))
}
