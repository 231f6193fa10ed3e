//! Each app's card. They share their markup, and `cards.css` makes each look like its app's.

use maud::{Markup, html};
use sitely_opensite::{Card, Layout, Level, Preview, Record};

use super::frame::{counted, picture};
use crate::context::Context;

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
                    (rules(card))
                }
            }
        }
    }
}

fn drawn(cx: &Context<'_>, record: &Record, card: &Card) -> Markup {
    html! {
        @if card.layout == Layout::Link {
            p.bare { span { (record.url) } small { "No card, only the link" } }
        } @else {
            div.card.(card.layout) {
                @if let Some(url) = &card.image { div.picture { (picture(cx, url)) } }
                @if let Some(name) = card.site_name.as_ref().or((card.app != "discord").then_some(&card.domain)) { div.name dir="auto" { (name) } }
                div.domain { (card.domain) }
                @if let Some(title) = &card.title { div.title dir="auto" { (title) } }
                @if let Some(description) = &card.description { div.description dir="auto" { (description) } }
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
