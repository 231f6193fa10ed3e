//! Trying one URL, and taking the request away as code.

use maud::{Markup, html};
use serde_json::{Value, json};
use sitely_api::ReadingKind;

use super::reading;
use crate::base::{ApiError, input};
use crate::context::Context;
use crate::http::pages::form::{Form, with_error};
use crate::http::pages::frame::{badge, code, titled};
use crate::http::pages::links::record_link;
use crate::http::pages::trouble::alert;
use crate::http::pages::words::{direction, shown_url};
use crate::http::request::Request;
use crate::http::response::Answer;
use crate::readings::AnyReading;

/// Of the Markdown, and of the JSON.
const MAX_SHOWN_BYTES: usize = 100_000;

pub(in crate::http) async fn show(request: &Request<'_>) -> Answer {
    page(request.cx, &Form::of_query(request), Ok(Markup::default()))
}

pub(in crate::http) async fn read(request: &Request<'_>) -> Answer {
    let form = Form::of_body(request).await?;
    page(request.cx, &form, result(request.cx, &form).await)
}

fn page(cx: &Context<'_>, form: &Form, result: Result<Markup, ApiError>) -> Answer {
    Ok(with_error(cx, result.as_ref().err(), |alert| {
        let content = html! {
            (alert)
            form.panel.fields method="post" action={ (cx.link("/c/try")) "#result" } {
                (form.input("url", "URL", "example.com/any/page", true))
                (reading::choice(form))
                button { "Read it" }
            }
            @if let Ok(result) = &result { (result) }
        };
        titled(
            cx,
            "Try a URL",
            html! { "It is the same request that your program would make, and counts as one." },
            content,
        )
    }))
}

async fn result(cx: &Context<'_>, form: &Form) -> Result<Markup, ApiError> {
    let (url, reading) = (
        input::url(form.text("url"))?,
        AnyReading::new(cx, reading::chosen(form), reading::options(form))?,
    );
    let outcome = reading.read(cx, url.as_str()).await?;
    let answer: Value = serde_json::from_str(&outcome.answer).unwrap_or_default();
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    query
        .append_pair("url", url.as_str())
        .extend_pairs(reading.package().map(|id| ("package", id)));
    let path = match reading.kind {
        ReadingKind::Extract => "/v1/extract",
        ReadingKind::Content => "/v1/content",
        ReadingKind::Record => "/api/v1/sites",
    };
    let markdown =
        answer["data"]["markdown"].as_str().filter(|_| reading.kind == ReadingKind::Content);
    Ok(html! {
        section #result {
            h2 { "Result" }
            p.facts {
                (badge(&answer["status"])) @if answer["cached"] == true { (badge("cached")) } span.path { (shown_url(&url)) }
                @if reading.kind == ReadingKind::Record && outcome.is_success { a href=(record_link(cx, &url)) { "See its cards" } }
            }
            @if let Some(error) = outcome.error() { (alert(cx, &error)) }
            @if let Some(markdown) = markdown { details.panel open { summary { "Markdown" } pre tabindex="0" dir=(direction(markdown)) { (start(markdown)) } } }
            details.panel open[markdown.is_none() && outcome.is_success] { summary { "JSON" } pre tabindex="0" { (start(&format!("{answer:#}"))) } }
        }
        section #request {
            h2 { "The request" small { "It takes your key from the variable SITELY_KEY." } }
            @for (language, text) in snippets(&cx.url(&format!("{path}?{}", query.finish()))) {
                details.panel name="request" id=(language.to_lowercase()) open[language == "curl"] { summary { (language) } (code(text)) }
            }
        }
    })
}

fn start(text: &str) -> Markup {
    let shown = &text[..text.floor_char_boundary(MAX_SHOWN_BYTES)];
    html! { (shown) @if shown.len() < text.len() { "\n… The request below gives all " (text.len()) " bytes." } }
}

/// Each runs with nothing installed.
fn snippets(url: &str) -> [(&'static str, String); 3] {
    let (quoted, in_shell) = (json!(url), url.replace('\'', "%27"));
    [
        ("curl", format!("curl -H \"Authorization: Bearer $SITELY_KEY\" \\\n  '{in_shell}'")),
        (
            "TypeScript",
            format!(
                "const response = await fetch({quoted}, {{\n  headers: {{ Authorization: `Bearer ${{process.env.SITELY_KEY}}` }},\n}});\nconsole.log(await response.json());"
            ),
        ),
        (
            "Python",
            format!(
                "import json, os, urllib.request\n\nheaders = {{\"Authorization\": \"Bearer \" + os.environ[\"SITELY_KEY\"]}}\nrequest = urllib.request.Request({quoted}, headers=headers)\nprint(json.load(urllib.request.urlopen(request)))"
            ),
        ),
    ]
}
