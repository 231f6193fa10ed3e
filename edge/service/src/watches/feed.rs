//! A watch's changes as an Atom feed.

use maud::{PreEscaped, html};
use serde_json::Value;
use sitely_api::{Change, ChangeKind, FieldChange, Watch};

pub(crate) fn atom(watch: &Watch, changes: &[Change]) -> String {
    let feed = html! {
        (PreEscaped(r#"<?xml version="1.0" encoding="utf-8"?>"#))
        feed xmlns="http://www.w3.org/2005/Atom" {
            id { "urn:sitely:" (watch.id) }
            title { "Changes to " (watch.url) }
            updated { (changes.first().map_or(watch.created_at, |change| change.at)) }
            author { name { "sitely" } }
            link rel="alternate" href=(watch.url) {}
            @for change in changes {
                entry {
                    id { "urn:sitely:" (change.id) }
                    title { (title(change)) }
                    updated { (change.at) }
                    link rel="alternate" href=(watch.url) {}
                    content type="text" {
                        @for field in &change.fields { (line(field)) "\n" }
                        @if let Some(error) = &change.error { (error.message) }
                    }
                }
            }
        }
    };
    // XML has no way to write these.
    let is_forbidden = |c: char| {
        c < ' ' && !matches!(c, '\t' | '\n' | '\r') || matches!(c, '\u{fffe}' | '\u{ffff}')
    };
    feed.into_string().replace(is_forbidden, " ")
}

fn title(Change { kind, fields, .. }: &Change) -> String {
    match (kind, &fields[..]) {
        (ChangeKind::Gone, _) => "The page has gone".to_owned(),
        (ChangeKind::Unreadable, _) => "The page cannot be read".to_owned(),
        (ChangeKind::Restored, _) => "The page is back".to_owned(),
        (ChangeKind::Changed, [only]) => format!("{} has changed", only.path),
        (ChangeKind::Changed, fields) => format!("{} fields have changed", fields.len()),
    }
}

fn line(FieldChange { path, before, after }: &FieldChange) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    format!("{path}: {} → {}", text(before), text(after))
}
