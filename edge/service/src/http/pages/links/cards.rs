//! Each app's card. They share their markup, and the stylesheet makes each look like its app's.

use maud::{Markup, html};
use sitely_opensite::{Card, Layout, Level, Preview, Record};

use super::parts::picture;
use crate::context::Context;
use crate::http::pages::words::{counted, direction, sentence, shown_host, shown_url};

pub(super) fn all(cx: &Context<'_>, record: &Record, preview: &Preview) -> Markup {
    html! {
        div.apps {
            @for card in &preview.cards {
                @let affects = |level| preview.advice.iter().filter(|finding| finding.level == level && finding.apps.contains(&card.app)).count();
                article.app id=(card.app) {
                    header {
                        h3 { (card.name) }
                        @for level in [Level::Error, Level::Warning] {
                            @if affects(level) > 0 { a.badge.(level) href="#advice" { (counted(affects(level), &level.to_string())) } }
                        }
                    }
                    div.stage.(card.app) { (drawn(cx, record, card)) }
                    div.notes {
                        @if let Some(fault) = &card.image_fault { p.fault { (sentence(fault)) } }
                        (rules(card))
                    }
                }
            }
        }
    }
}

fn drawn(cx: &Context<'_>, record: &Record, card: &Card) -> Markup {
    let domain = shown_host(&card.domain);
    html! {
        @if card.layout == Layout::Link {
            p.bare { span { (shown_url(&record.url)) } small { "No card, only the link" } }
        } @else {
            div.card.(card.layout) {
                @if let Some(url) = &card.image { div.picture { (picture(cx, url, record.fetched_at)) } }
                @if let Some(name) = card.site_name.as_ref().or((card.app != "discord").then_some(&domain)) { div.name dir=(direction(name)) { (name) } }
                div.domain { (domain) }
                @if let Some(title) = &card.title { div.title dir=(direction(title)) { (title) } }
                @if let Some(description) = &card.description { div.description dir=(direction(description)) { (description) } }
            }
        }
    }
}

fn rules(card: &Card) -> Markup {
    html! {
        details.rules {
            summary { @if card.unconfirmed.is_empty() { "Its rules" } @else { "Some rules are unconfirmed" } }
            @for rule in card.unconfirmed { p { strong { "Unconfirmed: " } (rule) } }
            p { (card.refresh) }
            @for source in card.sources { p { a href=(source) { (card.name) "'s own documentation" } } }
        }
    }
}
