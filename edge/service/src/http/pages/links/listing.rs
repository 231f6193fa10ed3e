//! Recent records, by site.

use maud::{Markup, html};
use sitely_opensite::Record;

use super::parts::{picture, record_link, url_form};
use crate::context::Context;
use crate::http::pages::form::older;
use crate::http::pages::frame::page;
use crate::http::pages::words::{ago, direction, shown_host, shown_path};
use crate::http::response::Answer;
use crate::readings::record;

const RECORDS_PER_PAGE: usize = 60;
/// Of one site, on the page of all sites.
const RECORDS_PER_SITE: usize = 3;

pub(super) async fn show(cx: &Context<'_>, host: Option<&str>, cursor: Option<String>) -> Answer {
    let listing = record::list(cx, host, cursor.as_deref(), RECORDS_PER_PAGE).await?;
    let mut sites: Vec<Vec<Record>> = Vec::new();
    for record in
        listing.records.iter().filter_map(|json| serde_json::from_str::<Record>(json.get()).ok())
    {
        match sites.iter_mut().find(|site| site[0].url.authority() == record.url.authority()) {
            Some(site) => site.push(record),
            None => sites.push(vec![record]),
        }
    }
    let title = &host.map_or("Pages read lately".to_owned(), shown_host);
    Ok(page(
        cx,
        title,
        html! {
            header.heading {
                h1 { (title) }
                (url_form(cx, "", false))
            }
            @if sites.is_empty() { p.empty { "No page is listed here yet. Paste an address to add the first." } }
            @if host.is_some() {
            section { ul.records { @for record in sites.iter().flatten() { (entry(cx, record)) } } }
        } @else {
            section.sites {
                @for records in &sites {
                    @let site = records[0].url.authority();
                    div.site {
                        h2 { a href=(cx.link(&format!("/c/sites/{site}"))) { (shown_host(site)) } }
                        ul.records { @for record in records.iter().take(RECORDS_PER_SITE) { (entry(cx, record)) } }
                    }
                }
            }
        }
        (older(listing.cursor.as_deref(), "records"))
        },
    ))
}

fn entry(cx: &Context<'_>, record: &Record) -> Markup {
    let path = &shown_path(&record.url);
    html! {
        li { a href=(record_link(cx, &record.url)) {
            span.thumb { @if let Some(image) = &record.image { (picture(cx, &image.url, record.fetched_at)) } }
            span.words {
                strong dir=(direction(&record.title)) { @if record.title.is_empty() { (path) } @else { (record.title) } }
                span.path { bdi dir="ltr" { (path) } }
                span.fine { (record.kind) " · " (ago(cx, record.fetched_at)) }
            }
        } }
    }
}
