//! One package: its resources, its health and its versions.

use maud::{Markup, html};
use serde_json::json;
use sitely_api::{PackageStatus, Time};
use sitely_site::{Page, Resource, Site, parse_url};

use super::{badges, health};
use crate::base::ApiError;
use crate::context::Context;
use crate::http::pages::form::see_other;
use crate::http::pages::frame::{badge, page};
use crate::http::pages::words::ago;
use crate::http::request::Request;
use crate::http::response::Answer;
use crate::operations::packages;
use crate::readings::typed::drift;
use sitely_site::quoted;

pub(in crate::http) async fn package(request: &Request<'_>) -> Answer {
    let cx = request.cx;
    let id = request.param("id");
    let Some(site) = cx.in_use(&id).await? else { return by_hostname(cx, &id).await };
    let (standing, owner) = (cx.standing(site), &cx.owner_of(site).id);
    let (versions, tallies) =
        (packages::list_of(cx, owner, &id).await?, drift::tallies(cx, site).await?);
    let mut resources = Vec::new();
    for (page, own) in site.resources() {
        resources.push(resource(page, own, &example(cx, site, page, own).await));
    }
    Ok(page(
        cx,
        &site.name,
        html! {
            header.heading { div {
                p.fine { a href=(cx.link("/directory")) { "Packages" } " / " (site.id) " " (site.version) }
                h1 { (site.name) }
                @if let Some(description) = &site.description { p { (description) } }
                (badges::of(standing, site))
            } }
            @if standing.review.removed {
                p.alert role="alert" { "This version was removed: " (standing.review.reason.as_deref().unwrap_or_default()) }
            } @else {
                @for suspicion in standing.suspicions { (health::alert(cx, site, suspicion, &tallies)) }
                @let has_drifted = !standing.suspicions.is_empty();
                @if has_drifted { (health::chart(cx, site, &tallies)) }
                section { h2 { "Resources" } div.findings { @for own in &resources { (own) } } }
                @if !has_drifted { (health::chart(cx, site, &tallies)) }
                section {
                    h2 { "Origins" }
                    @if site.family {
                        dl.panel.rows.wide { @for (origin, status) in standing.of_each_origin(site) { div { dt { (origin) } dd { (badge(status)) } } } }
                    } @else { p.path { (site.origins().join(", ")) } }
                }
            }
            section #versions {
                h2 { "Versions" }
                dl.panel.rows {
                    @for version in &versions {
                        div {
                            dt { (version.version) }
                            dd {
                                span.facts { (badge(version.status)) @if version.active && version.status != PackageStatus::Removed { span.badge { "in use" } } (version.reason.as_deref().unwrap_or_default()) }
                                small {
                                    @match version.installed_at {
                                        Some(Time(time)) => { "installed " (ago(cx, time)) }
                                        None => "built in",
                                    }
                                }
                            }
                        }
                    }
                }
            }
            section { (badges::legend()) }
        },
    ))
}

/// People try a site's name, with or without its `www`.
async fn by_hostname(cx: &Context<'_>, typed: &str) -> Answer {
    let url = parse_url(typed).ok();
    let host = url.as_ref().and_then(|url| url.host_str()).unwrap_or(typed);
    let bare = host.trim_start_matches("www.");
    for host in [host, bare, &format!("www.{bare}")] {
        if let Some(site) = cx.site_at(host).await? {
            return Ok(see_other(&cx.link(&format!("/directory/{}", site.id))));
        }
    }
    Err(ApiError::not_found(
        "no_matching_site",
        format_args!("there is no package for {}", quoted(typed)),
    ))
}

/// A request for the resource that works here.
async fn example(cx: &Context<'_>, site: &Site, page: &Page, resource: &Resource) -> String {
    let fixture = page.fixtures.iter().find(|fixture| !fixture.error_case);
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    match fixture {
        Some(fixture) => query.extend_pairs(&fixture.params),
        None => query.extend_pairs(
            page.param_sets()
                .into_iter()
                .next()
                .into_iter()
                .flatten()
                .map(|name| (name, name.to_uppercase())),
        ),
    };
    let domain = fixture
        .and_then(|fixture| fixture.origin.clone())
        .unwrap_or_else(|| site.domain().replace('*', "www"));
    // Another package may have taken this one's hostname.
    let is_at_home =
        cx.site_at(&domain).await.is_ok_and(|found| found.is_some_and(|found| found.id == site.id));
    let domain = if is_at_home { &domain } else { &site.id };
    let path = match fixture.and_then(|fixture| site.fixture_target(page, fixture).ok()) {
        Some(target) if !site.covers(&target.url) => {
            format!(
                "/v1/extract?{}",
                query
                    .clear()
                    .append_pair("package", &site.id)
                    .append_pair("url", target.url.as_str())
                    .finish()
            )
        }
        _ => format!("/v1/sites/{domain}/{}?{}", resource.name, query.finish()),
    };
    // People paste this into a shell, and a hostname may hold a quote.
    cx.url(&path).replace('\'', "%27")
}

fn resource(page: &Page, resource: &Resource, url: &str) -> Markup {
    html! {
        article.panel.resource {
            p.facts { strong { (resource.name) } span.badge { (resource.schema_name) } span.fine { "fresh for " (json!(resource.ttl)["default"].as_str().unwrap_or_default()) } }
            p.path { (page.patterns().join("  ·  ")) }
            pre.copy { "curl -H \"Authorization: Bearer $KEY\" '" (url.trim_end_matches('?')) "'" }
            details { summary { "JSON Schema" } pre tabindex="0" { (format_args!("{:#}", resource.schema())) } }
        }
    }
}
