//! One record: its cards, the advice, what changed, every tag and the JSON.

use http::{HeaderName, Response};
use maud::{Markup, html};
use sitely_opensite::{Change, Changes, Finding, Preview, Record, Source, Status};

use super::cards;
use super::parts::unambiguous;
use crate::context::Context;
use crate::http::body::Body;
use crate::http::pages::frame::{code, page};
use crate::http::pages::trouble::explained;
use crate::http::pages::words::{ago, counted, direction, sentence, shown_host, shown_url};
use crate::http::response::set_header;
use crate::readings::record::StoredRecord;

pub(super) fn show(cx: &Context<'_>, stored: &StoredRecord, record: &Record) -> Response<Body> {
    let address = shown_url(&record.url);
    let title = if record.title.is_empty() { &address } else { &record.title };
    let was_read = stored.has_tags && !matches!(record.status, Status::Gone | Status::Blocked);
    let json = stored.to_json(None);
    let mut response = page(
        cx,
        title,
        html! {
            (heading(cx, stored, record, title))
            @if let Some((at, error)) = &stored.last_failure {
                div.alert.kept role="alert" {
                    p { "This record is from " (ago(cx, stored.checked_at)) ". It was kept, since the page could not be read again " (ago(cx, at.0)) "." }
                    (explained(cx, &error.kind, &error.message))
                }
            } @else if let Some(reason) = &record.sitely.reason {
                @let usual = if record.status == Status::Gone { "not_found" } else { "blocked" };
                div.alert role="alert" { (explained(cx, record.sitely.cause.as_deref().unwrap_or(usual), reason)) }
            }
            @if !stored.has_tags { p.empty { "This record is from the site's own file. Read the page to see its cards." } }
            @if let Some(changes) = &record.sitely.changes { (changed(cx, changes, record.last_changes())) }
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
                p.fine { a href=(cx.link(&format!("/api/v1/sites/{}", unambiguous(&record.url)))) { "Open it from the API" } }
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
                p.fine { a href=(cx.link("/c/sites")) { "Index" } " / " a href=(cx.link(&format!("/c/sites/{host}"))) { (shown_host(host)) } }
                h1 dir=(direction(title)) { (title) }
                p.address { a href=(record.url) rel="nofollow ugc" { (shown_url(&record.url)) } }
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

/// Reading twice finds nothing new, and must not wipe the `last` comparison that did.
fn changed(cx: &Context<'_>, latest: &Changes, last: Option<&Changes>) -> Markup {
    let value = |text: &String| html! { bdi dir=(direction(text)) { (text) } };
    let rows = |changes: &[Change]| {
        html! {
            @for change in changes { div {
                dt { (change.key) }
                dd {
                    @if let Some(before) = &change.before { del { (value(before)) } }
                    @if let Some(after) = &change.after { ins { (value(after)) } }
                }
            } }
        }
    };
    html! {
        section #changes {
            @if let Some(changes) = last {
                h2 { "What has changed" small { "since the reading " (ago(cx, changes.since)) } }
                dl.panel.rows {
                    (rows(&changes.keys))
                    @for change in &changes.advice { div {
                        dt { @if change.after.is_some() { "new advice" } @else { "mended" } }
                        dd { (sentence(change.after.as_ref().or(change.before.as_ref()).map_or("", String::as_str))) }
                    } }
                }
                @if !changes.cards.is_empty() {
                    details.panel open[changes.keys.is_empty()] { summary { "In the pictures and cards" } dl.rows { (rows(&changes.cards)) } }
                }
            }
            @if latest.is_empty() {
                p.empty { @if last.is_some() { "Nothing more" } @else { "Nothing" } " has changed since the previous reading, " (ago(cx, latest.since)) "." }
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
                        p { (sentence(&finding.message)) }
                    }
                }
            }
            @if let Some(tags) = &preview.tags {
                div.panel.fresh #mended {
                    p { strong { "The tags to paste." } " Put them at the top of the head, in place of those of the same names. Fill in any “…”." }
                    (code(tags))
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
        Some((width, height)) => format!("{} ({width}×{height})", shown_url(&image.url)),
        None => shown_url(&image.url),
    });
    let rows = [
        ("title", Some(record.title.clone()).filter(|title| !title.is_empty())),
        ("description", record.description.clone()),
        ("image", image),
        ("icon", record.sitely.icon.as_ref().map(|icon| shown_url(&icon.url))),
        ("video", record.sitely.video.as_ref().map(|video| shown_url(&video.url))),
        ("audio", record.sitely.audio.as_ref().map(|audio| shown_url(&audio.url))),
        ("player", record.sitely.player.as_ref().map(|player| shown_url(&player.url))),
        ("canonical", Some(shown_url(&record.canonical))),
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
                        dd { span dir=(direction(&value)) { (value) } @if let Some(source) = record.sitely.sources.get(key) { small { "from " (source) } } }
                    }
                }
                @for problem in &record.sitely.problems { div { dt { "not read" } dd { (sentence(problem)) } } }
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
                        dd { span dir=(direction(&tag.value)) { (tag.value) } small { (tag.kind) " at byte " (tag.offset) @if !tag.in_head { ", outside the head" } } }
                    }
                }
            }
        }
    }
}
