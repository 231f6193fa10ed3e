//! Starting a job from pasted URLs or a file, following it, and downloading its results.

use std::convert::Infallible;

use bytes::Bytes;
use futures_util::stream;
use http::header;
use maud::{Markup, html};
use serde_json::Value;
use sitely_api::{Job, Paging};

use super::reading;
use crate::base::ApiError;
use crate::context::Context;
use crate::http::pages::form::{Form, action, final_action, older, see_other, with_error};
use crate::http::pages::frame::{badge, titled};
use crate::http::pages::words::{ago, counted, date, duration, prose, sentence};
use crate::http::request::Request;
use crate::http::response::{Answer, set_header};
use crate::jobs::results::{self, Which};
use crate::jobs::{self, Order, OrderedSource, entries_in};
use crate::readings::AnyReading;

const SHOWN_RESULTS: usize = 50;
const REFRESH_SECONDS: u32 = 3;
/// It has five.
const MAX_FIELDS: usize = 20;

/// A file's bytes, and whether it is a CSV.
type Upload = Option<(Bytes, bool)>;

pub(in crate::http) async fn list(request: &Request<'_>) -> Answer {
    page(request.cx, &Form::of_query(request), None).await
}

pub(in crate::http) async fn start(request: &Request<'_>) -> Answer {
    let (cx, body) = (request.cx, request.job_bytes().await?);
    let parsed = parse(request.header("content-type").unwrap_or_default(), body).await;
    let (form, file) = parsed.map_err(|error| {
        ApiError::bad_request("invalid_body", format_args!("the form cannot be read: {error}"))
    })?;
    match create(cx, &form, file).await {
        Ok(job) => Ok(see_other(&cx.link(&format!("/c/jobs/{}", job.id)))),
        Err(error) => page(cx, &form, Some(&error)).await,
    }
}

async fn parse(content_type: &str, body: Vec<u8>) -> Result<(Form, Upload), multer::Error> {
    let mut parts = multer::Multipart::new(
        stream::iter([Ok::<_, Infallible>(body)]),
        multer::parse_boundary(content_type)?,
    );
    let (mut form, mut file) = (Form::default(), None);
    for _ in 0..MAX_FIELDS {
        let Some(part) = parts.next_field().await? else { break };
        match part.file_name().map(str::to_ascii_lowercase) {
            // No file was chosen.
            Some(name) if name.is_empty() => {}
            Some(name) => file = Some((part.bytes().await?, name.ends_with(".csv"))),
            None => form.0.push((part.name().unwrap_or_default().to_owned(), part.text().await?)),
        }
    }
    Ok((form, file))
}

async fn create(cx: &Context<'_>, form: &Form, file: Upload) -> Result<Job, ApiError> {
    let entries = match (form.filled("urls"), file) {
        (Some(_), None) => entries_in(cx, form.text("urls").as_bytes(), false)?,
        (None, Some((bytes, is_csv))) => entries_in(cx, &bytes, is_csv)?,
        _ => {
            return Err(ApiError::bad_request(
                "invalid_list",
                "either paste some URLs, or choose a file of them",
            ));
        }
    };
    let reading = AnyReading::new(cx, reading::chosen(form), reading::options(form))?;
    jobs::create(cx, Order::new(cx, reading, OrderedSource::List(entries))).await
}

async fn page(cx: &Context<'_>, form: &Form, error: Option<&ApiError>) -> Answer {
    let list = jobs::list(cx, Paging { cursor: form.filled("cursor"), limit: None }).await?;
    Ok(with_error(cx, error, |alert| {
        let content = html! {
            (alert)
            form.panel.fields method="post" action=(cx.link("/c/jobs")) enctype="multipart/form-data" {
                label { span { "URLs, one to a line" } textarea name="urls" rows="5" autocapitalize="off" spellcheck="false" { (form.text("urls")) } }
                label { span { "Or a file of them" small { " text or CSV" } } input name="file" type="file"; }
                (reading::choice(form))
                button { "Start the job" }
            }
            section #jobs {
                h2 { "Your jobs" }
                @if list.jobs.is_empty() { p.empty { "You have none yet." } } @else {
                    ul.panel.items { @for job in &list.jobs { li {
                        div {
                            p.facts { a href=(cx.link(&format!("/c/jobs/{}", job.id))) { (name(job)) } (badge(job.status)) (badge(job.reading)) }
                            p.fine { "Started " (ago(cx, job.created_at.0)) }
                        }
                        div.progress { (progress(job)) }
                    } } }
                }
                (older(list.cursor.as_deref(), "jobs"))
            }
        };
        titled(
            cx,
            "Jobs",
            html! { "A job reads up to " (cx.settings.jobs.max_urls) " URLs in the background, at each host's own pace." },
            content,
        )
    }))
}

fn name(job: &Job) -> String {
    job.url.as_ref().map_or_else(
        || format!("A list of {}", counted(job.total as usize, "URL")),
        |url| format!("A crawl of {url}"),
    )
}

fn progress(job: &Job) -> Markup {
    html! {
        progress value=(job.succeeded + job.failed) max=(job.total.max(1)) aria-label="URLs that are done" {}
        p.fine {
            (job.succeeded) " read and " (job.failed) " failed, of " (job.total)
            @if !job.status.has_ended() { ". About " (duration(job.seconds_left.max(1))) " left" }
        }
    }
}

pub(in crate::http) async fn show(request: &Request<'_>) -> Answer {
    let (cx, id) = (request.cx, request.param("id"));
    let (job, results) = results::page(cx, &id, Which::All, None, SHOWN_RESULTS).await?;
    let (path, is_running) = (format!("/c/jobs/{}", job.id), !job.status.has_ended());
    let mut shown: Vec<Value> =
        results.results.iter().filter_map(|own| serde_json::from_str(own.get()).ok()).collect();
    shown.sort_by_key(|own| own["number"].as_u64());
    let is_following = is_running && Form::of_query(request).filled("paused").is_none();
    let content = html! {
        div.panel.fields #job {
            p.facts { (badge(job.status)) (badge(job.reading)) @if let Some(time) = job.expires_at { span.fine { "Kept until " (date(time.0)) } } }
            div { (progress(&job)) }
            @if let Some(error) = &job.error { p.fault { (sentence(&error.message)) } }
            div.actions {
                @for (format, name) in [("csv", "CSV"), ("ndjson", "NDJSON")] { a.button href=(cx.link(&format!("{path}/results?format={format}"))) { "Download " (name) } }
                @if is_running { (action(cx, &format!("{path}/cancel"), "Cancel")) }
                @else { (final_action(cx, &format!("{path}/delete"), "Delete", "Its results go with it.")) }
            }
            @if is_following { p.fine { "This page reloads itself. " a href="?paused=1" { "Pause" } } }
            @else if is_running { p.fine { a href=(cx.link(&path)) { "Follow the job" } } }
        }
        @if !shown.is_empty() {
            section #results {
                h2 { "Results" @if results.has_more { small { "The first to come. A download has them all." } } }
                dl.panel.rows.wide { @for own in &shown { (result(own)) } }
            }
        }
    };
    let mut response = titled(
        cx,
        &name(&job),
        html! { a href=(cx.link("/c/jobs")) { "Jobs" } " / " (job.id) },
        content,
    );
    if is_following {
        set_header(&mut response, header::REFRESH, REFRESH_SECONDS);
    }
    Ok(response)
}

fn result(json: &Value) -> Markup {
    let why = json["error"]["message"].as_str().or(json["sitely"]["reason"].as_str());
    let title = json["title"].as_str().or(json["data"]["title"].as_str());
    html! { div {
        dt { (json["number"]) ". " (json["input"].as_str().unwrap_or_default()) }
        dd { span { @if let Some(why) = why { (prose(&sentence(why))) } @else { bdi { (title.unwrap_or_default()) } } } (badge(&json["status"])) }
    } }
}

pub(in crate::http) async fn cancel(request: &Request<'_>) -> Answer {
    let (cx, id) = (request.cx, request.param("id"));
    jobs::cancel(cx, &id).await?;
    Ok(see_other(&cx.link(&format!("/c/jobs/{id}"))))
}

pub(in crate::http) async fn delete(request: &Request<'_>) -> Answer {
    jobs::cancel_or_delete(request.cx, &request.param("id")).await?;
    Ok(see_other(&request.cx.link("/c/jobs")))
}
