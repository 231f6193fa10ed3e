//! One record: its cards, the advice, what changed, every tag and the JSON.

use http::{HeaderName, Response};
use maud::{Markup, html};
use sitely_opensite::{Changes, Finding, Preview, Record, Source, Status};

use super::cards;
use super::frame::{ago, counted, page, sentence};
use crate::context::Context;
use crate::http::address::address_of;
use crate::http::body::Body;
use crate::http::response::set_header;
use crate::readings::record::StoredRecord;

pub(super) fn show(cx: &Context<'_>, stored: &StoredRecord, record: &Record) -> Response<Body> {
    let title = if record.title.is_empty() { address_of(&record.url) } else { &record.title };
    let was_read = stored.has_tags && !matches!(record.status, Status::Gone | Status::Blocked);
    let json: serde_json::Value = serde_json::from_str(stored.record.get()).unwrap_or_default();
    let mut response = page(
        cx,
        title,
        html! {
            (heading(cx, stored, record, title))
            @if let Some(reason) = &record.sitely.reason { p.alert role="alert" { "The page could not be read. " (sentence(reason)) } }
            @if !stored.has_tags { p.empty { "This record is from the site's own file. Read the page to see its cards." } }
            @if let Some(changes) = &record.sitely.changes { (changed(cx, changes)) }
            @if was_read {
                @let preview = record.preview();
                section #cards { h2 { "Cards" } (cards::all(cx, record, &preview)) }
                (advice(&preview))
            }
            (keys(record))
            @if was_read { (tags(record)) }
            section #json {
                h2 { "JSON" }
                details.panel {
                    summary { "The record as the API gives it" }
                    pre tabindex="0" { (format_args!("{json:#}")) }
                }
                p.fine { a href=(cx.link(&format!("/api/v1/sites/{}", address_of(&record.url)))) { "Open it from the API" } }
            }
        },
    );
    set_header(&mut response, HeaderName::from_static("x-robots-tag"), "noindex");
    response
}

fn heading(cx: &Context<'_>, stored: &StoredRecord, record: &Record, title: &str) -> Markup {
    let host = record.url.authority();
    html! {
        header.heading {
            div {
                p.fine { a href=(cx.link("/c/sites")) { "Index" } " / " a href=(cx.link(&format!("/c/sites/{host}"))) { (host) } }
                h1 dir="auto" { (title) }
                p.address { a href=(record.url) rel="nofollow ugc" { (record.url) } }
                p.facts {
                    span.badge.(record.status) { (record.status) }
                    span.badge { (record.kind) }
                    @if record.source == Source::Declared { span.badge { "declared by the site" } }
                    span.fine { "Read " (ago(cx, stored.checked_at)) }
                }
            }
            form method="post" action=(cx.link("/c/sites/add")) {
                input type="hidden" name="url" value=(record.url);
                button { "Read again" }
            }
        }
    }
}

fn changed(cx: &Context<'_>, changes: &Changes) -> Markup {
    html! {
        section #changes {
            @if changes.keys.is_empty() {
                p.empty { "Nothing has changed since the previous reading, " (ago(cx, changes.since)) "." }
            } @else {
                h2 { "Changed since the previous reading" small { (ago(cx, changes.since)) } }
                dl.panel.rows {
                    @for change in &changes.keys {
                        div {
                            dt { (change.key) }
                            dd {
                                @if let Some(before) = &change.before { del dir="auto" { (before) } }
                                @if let Some(after) = &change.after { ins dir="auto" { (after) } }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn advice(preview: &Preview) -> Markup {
    let apps = |finding: &Finding| {
        let affected = preview.cards.iter().filter(|card| finding.apps.contains(&card.app));
        let names: Vec<_> = affected.map(|card| card.name).collect();
        if names.len() == preview.cards.len() { "Every app".to_owned() } else { names.join(", ") }
    };
    html! {
        section #advice {
            h2 { "Advice" }
            @if preview.advice.is_empty() { p.empty { "Nothing to mend." } }
            ul.findings {
                @for finding in &preview.advice {
                    li.panel {
                        p.facts { span.badge.(finding.level) { (finding.level) } span.fine { (apps(finding)) } }
                        p { (finding.message) }
                        @if let Some(fix) = &finding.fix { pre.copy { (fix) } }
                    }
                }
            }
            div.panel.fresh {
                label for="fresh" { strong { "An app still shows the old card?" } " Share this address, which none has cached." }
                input #fresh type="text" readonly value=(preview.fresh_url);
            }
        }
    }
}

fn keys(record: &Record) -> Markup {
    let list = |items: Vec<&str>| Some(items.join(", ")).filter(|list| !list.is_empty());
    let image = record.image.as_ref().map(|image| match image.width.zip(image.height) {
        Some((width, height)) => format!("{} ({width}×{height})", image.url),
        None => image.url.to_string(),
    });
    let rows = [
        ("title", Some(record.title.clone()).filter(|title| !title.is_empty())),
        ("description", record.description.clone()),
        ("image", image),
        ("canonical", Some(record.canonical.to_string())),
        ("site", Some(record.site.name.clone())),
        ("kind", Some(record.kind.to_string())),
        ("author", record.author.as_ref().and_then(|author| author.name.clone())),
        ("published_at", record.published_at.clone()),
        ("modified_at", record.modified_at.clone()),
        ("language", record.language.clone()),
        ("tags", list(record.tags.iter().map(String::as_str).collect())),
        ("feeds", list(record.feeds.iter().map(url::Url::as_str).collect())),
        ("redirects", list(record.sitely.redirects.iter().map(url::Url::as_str).collect())),
    ];
    html! {
        section #record {
            h2 { "What the page says" }
            dl.panel.rows {
                @for (key, value) in rows.into_iter().filter_map(|(key, value)| Some((key, value?))) {
                    div {
                        dt { (key) }
                        dd { span dir="auto" { (value) } @if let Some(source) = record.sitely.sources.get(key) { small { "from " (source) } } }
                    }
                }
                @for problem in &record.sitely.problems { div { dt { "not read" } dd { (problem) } } }
            }
        }
    }
}

fn tags(record: &Record) -> Markup {
    html! {
        section #tags {
            h2 { "Every tag" small { (counted(record.sitely.tags.len(), "tag")) ", in page order" } }
            dl.panel.rows {
                @for tag in &record.sitely.tags {
                    div {
                        dt { (tag.key) }
                        dd { span dir="auto" { (tag.value) } small { (tag.kind) " at byte " (tag.offset) @if !tag.in_head { ", outside the head" } } }
                    }
                }
            }
        }
    }
}
