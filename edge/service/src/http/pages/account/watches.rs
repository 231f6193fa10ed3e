//! A consumer's watches, and what has changed in each.

use maud::{Markup, html};
use serde_json::Value;
use sitely_api::{Change, NewWatch, Paging, Watch};

use super::reading;
use crate::base::ApiError;
use crate::context::Context;
use crate::http::pages::form::{Form, action, final_action, older, see_other, with_error};
use crate::http::pages::frame::{badge, titled};
use crate::http::pages::trouble::alert;
use crate::http::pages::words::{ago, date, direction, sentence, shown_url};
use crate::http::request::Request;
use crate::http::response::Answer;
use crate::watches;

pub(in crate::http) async fn list(request: &Request<'_>) -> Answer {
    page(request.cx, &Form::of_query(request), None).await
}

pub(in crate::http) async fn start(request: &Request<'_>) -> Answer {
    let (cx, form) = (request.cx, Form::of_body(request).await?);
    let new = NewWatch {
        url: form.text("url").to_owned(),
        reading: reading::chosen(&form),
        every: form.filled("every").unwrap_or("1d".to_owned()),
        fields: form
            .filled("fields")
            .map(|list| list.split(',').map(|name| name.trim().to_owned()).collect()),
        options: reading::options(&form),
        webhook: None,
    };
    match watches::create(cx, new).await {
        Ok(watch) => Ok(see_other(&cx.link(&path(&watch)))),
        Err(error) => page(cx, &form, Some(&error)).await,
    }
}

async fn page(cx: &Context<'_>, form: &Form, error: Option<&ApiError>) -> Answer {
    let list = watches::list(cx, Paging { cursor: form.filled("cursor"), limit: None }).await?;
    Ok(with_error(cx, error, |alert| {
        let content = html! {
            (alert)
            section #watches {
                @if list.watches.is_empty() { p.empty { "You have none yet." } } @else {
                    ul.panel.items { @for watch in &list.watches { li { div { p { a href=(cx.link(&path(watch))) { (name(watch)) } } (facts(cx, watch)) } } } }
                }
                (older(list.cursor.as_deref(), "watches"))
            }
            section {
                h2 { "Watch a page" }
                form.panel.fields method="post" action=(cx.link("/c/watches")) {
                    (form.input("url", "URL", "example.com/any/page", true))
                    (reading::choice(form))
                    (form.input("every", "Time between checks, such as 15m or 2h", "1d", false))
                    (form.input("fields", "The only fields that count", "product.price, product.name", false))
                    button { "Watch it" }
                }
            }
        };
        titled(
            cx,
            "Watches",
            html! { "A watch reads a page again and again, and keeps what has changed." },
            content,
        )
    }))
}

fn path(watch: &Watch) -> String {
    format!("/c/watches/{}", watch.id)
}

fn name(watch: &Watch) -> String {
    watch.url.parse().map_or_else(|_| watch.url.clone(), |url| shown_url(&url))
}

fn facts(cx: &Context<'_>, watch: &Watch) -> Markup {
    html! { p.facts {
        (badge(watch.status)) (badge(watch.reading))
        span.fine { "Every " (watch.every) @if let Some(time) = watch.checked_at { " · checked " (ago(cx, time.0)) } }
    } }
}

pub(in crate::http) async fn show(request: &Request<'_>) -> Answer {
    let cx = request.cx;
    let (watch, changes) = watches::changes(cx, &request.param("id")).await?;
    let content = html! {
        @if let Some(error) = &watch.error { (alert(cx, error)) }
        div.panel.fields #watch {
            (facts(cx, &watch))
            p.fine { "Next check at " (date(watch.next_check_at.0)) @if !watch.fields.is_empty() { " · watching " (watch.fields.join(", ")) } }
            div.actions {
                (action(cx, &(path(&watch) + "/check"), "Check now"))
                (final_action(cx, &(path(&watch) + "/delete"), "Delete", "Its changes go with it."))
            }
        }
        section #changes {
            h2 { "What has changed" }
            @if changes.is_empty() { p.empty { "Nothing, since the first reading." } }
            @for own in &changes { (change(own)) }
        }
    };
    Ok(titled(
        cx,
        &name(&watch),
        html! { a href=(cx.link("/c/watches")) { "Watches" } " / " (watch.id) },
        content,
    ))
}

fn change(change: &Change) -> Markup {
    let value = |json: &Value| {
        let text = json.as_str().map_or_else(|| json.to_string(), str::to_owned);
        html! { bdi dir=(direction(&text)) { (text) } }
    };
    html! { div.origin {
        h3 { (date(change.at.0)) " " (badge(change.kind)) @if change.truncated { " " (badge("shortened")) } }
        @if let Some(error) = &change.error { p.fault { (sentence(&error.message)) } }
        @if !change.fields.is_empty() {
            dl.panel.rows { @for field in &change.fields { div {
                dt { (field.path) }
                dd { @if !field.before.is_null() { del { (value(&field.before)) } } @if !field.after.is_null() { ins { (value(&field.after)) } } }
            } } }
        }
    } }
}

pub(in crate::http) async fn check(request: &Request<'_>) -> Answer {
    let checked = watches::check_now(request.cx, &request.param("id")).await?;
    Ok(see_other(&request.cx.link(&path(&checked.watch))))
}

pub(in crate::http) async fn delete(request: &Request<'_>) -> Answer {
    watches::delete(request.cx, &request.param("id")).await?;
    Ok(see_other(&request.cx.link("/c/watches")))
}
