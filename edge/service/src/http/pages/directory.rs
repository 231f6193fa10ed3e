//! The package directory.

use maud::{Markup, html};
use serde::Serialize;
use serde_json::json;
use sitely_api::{PackageStatus, Presence, Survey, Time};
use sitely_site::{Page, Resource, Site};

use super::frame::{ago, counted, page, sentence};
use crate::context::{Context, no_package};
use crate::http::request::Request;
use crate::http::response::Answer;
use crate::operations::packages;
use crate::readings::typed::drift;
use crate::state::Standing;

pub(in crate::http) async fn directory(Request { cx, .. }: &Request<'_>) -> Answer {
    let mut sites = cx.sites().await?;
    sites.sort_by_key(|site| site.name.to_lowercase());
    Ok(page(
        cx,
        "Site packages",
        html! {
            header.heading { div {
                h1 { "Site packages" }
                p.fine { "Each turns one site's pages into typed, validated JSON." }
            } }
            section.tiles {
                @for site in sites {
                    a.tile href=(cx.link(&format!("/directory/{}", site.id))) {
                        div { h2 { (site.name) } p.path { (site.domain()) " · " (site.version) } }
                        p { (site.description.as_deref().unwrap_or_default()) }
                        (badges(cx.standing(site), site))
                    }
                }
            }
        },
    ))
}

pub(in crate::http) async fn package(request: &Request<'_>) -> Answer {
    let cx = request.cx;
    let id = request.param("id");
    let site = cx.in_use(&id).await?.ok_or_else(|| no_package(&id))?;
    let (standing, owner) = (cx.standing(site), &cx.owner_of(site).id);
    let (versions, surveys) =
        (packages::list_of(cx, owner, &id).await?, drift::survey(cx, &[site]).await?);
    Ok(page(
        cx,
        &site.name,
        html! {
            header.heading { div {
                p.fine { a href=(cx.link("/directory")) { "Packages" } " / " (site.id) " " (site.version) }
                h1 { (site.name) }
                @if let Some(description) = &site.description { p { (description) } }
                (badges(standing, site))
            } }
            @if standing.review.removed {
                p.alert role="alert" { "This version was removed: " (standing.review.reason.as_deref().unwrap_or_default()) }
            } @else {
                @for suspicion in standing.suspicions {
                    p.alert role="alert" { strong { "Drift suspected" @if let Some(origin) = &suspicion.origin { " on " (origin) } ". " } (sentence(&suspicion.message)) }
                }
                section { h2 { "Resources" } div.findings { @for (page, resource) in site.resources() { (self::resource(cx, site, page, resource)) } } }
                @for survey in surveys.iter().filter(|survey| !survey.fields.is_empty()) { (presence(survey)) }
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
        },
    ))
}

/// Under its name in the API.
fn badge(value: impl Serialize) -> Markup {
    html! { @if let Some(name) = json!(value).as_str() { span.badge.(name) { (name.replace('_', " ")) } } }
}

fn badges(standing: Standing<'_>, site: &Site) -> Markup {
    html! { p.facts { (badge(standing.status(&site.origins()))) (badge(standing.identity_bucket(site))) } }
}

fn resource(cx: &Context<'_>, site: &Site, page: &Page, resource: &Resource) -> Markup {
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
    // People paste this into a shell, and a hostname may hold a quote.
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
    let url = cx.url(&path).replace('\'', "%27");
    html! {
        article.panel.resource {
            p.facts { strong { (resource.name) } span.badge { (resource.schema_name) } span.fine { "fresh for " (json!(resource.ttl)["default"].as_str().unwrap_or_default()) } }
            p.path { (page.patterns().join("  ·  ")) }
            pre.copy { "curl -H \"Authorization: Bearer $KEY\" '" (url.trim_end_matches('?')) "'" }
            details { summary { "JSON Schema" } pre tabindex="0" { (format_args!("{:#}", resource.schema())) } }
        }
    }
}

fn presence(survey: &Survey) -> Markup {
    html! {
        section #presence {
            h2 { "Optional fields" small { "A bar is how often live pages had one, and a mark how often it is declared. " (counted(survey.samples as usize, "page")) " seen." } }
            dl.panel.rows.wide { @for field in &survey.fields { div { dt { (field.field) } dd.chart { (bar(field)) } } } }
        }
    }
}

fn bar(Presence { declared, observed, .. }: &Presence) -> Markup {
    let percent = |rate: f64| format!("{:.0}%", rate * 100.0);
    html! {
        svg height="16" aria-hidden="true" {
            rect.track y="4" width="100%" height="8" rx="4" {}
            @if let Some(observed) = observed { rect.observed.low[*observed < declared / 2.0] y="4" width=(percent(*observed)) height="8" rx="4" {} }
            rect.declared x=(percent(*declared)) width="2" height="16" {}
        }
        small { (observed.map_or("not seen yet".to_owned(), percent)) " · declared " (percent(*declared)) }
    }
}
