//! The routes of the index's pages, and the form that reads a link.

use http::Response;
use maud::html;
use url::Url;

use super::parts::{record_link, url_form};
use super::{listing, record};
use crate::base::{ApiError, input};
use crate::context::Context;
use crate::http::address::{Address, no_record};
use crate::http::body::Body;
use crate::http::pages::form::{Form, see_other, with_error};
use crate::http::pages::frame::page;
use crate::http::request::Request;
use crate::http::response::Answer;
use crate::readings::record::{Want, serve, store};

pub(in crate::http) async fn recent(request: &Request<'_>) -> Answer {
    listing::show(request.cx, None, Form::of_query(request).filled("cursor")).await
}

/// The form, filled in with any `?url=`. A link must not make the service read a page, so that takes a POST.
pub(in crate::http) async fn add(request: &Request<'_>) -> Answer {
    Ok(form_page(request.cx, Form::of_query(request).text("url"), None))
}

pub(in crate::http) async fn read_now(request: &Request<'_>) -> Answer {
    let (cx, form) = (request.cx, Form::of_body(request).await?);
    Ok(match read_typed(cx, form.text("url")).await {
        Ok(url) => see_other(&record_link(cx, &url)),
        Err(error) => form_page(cx, form.text("url"), Some(&error)),
    })
}

/// The URL that has a record to show. Like a browser, it tries http where no scheme was typed and https is not there.
async fn read_typed(cx: &Context<'_>, typed: &str) -> Result<Url, ApiError> {
    if typed.trim().is_empty() {
        return Err(ApiError::bad_request("invalid_url", "paste the address of a page"));
    }
    let mut url = input::url(typed)?;
    let Err(error) = read(cx, &url).await else { return Ok(url) };
    let is_absent =
        matches!(&*error.body.kind, "connection_failed" | "robots_unreachable" | "circuit_open");
    let may_fall_back =
        is_absent && url.scheme() == "https" && !typed.to_ascii_lowercase().contains("https:");
    let has_plain = may_fall_back && url.set_scheme("http").is_ok() && read(cx, &url).await.is_ok();
    if has_plain { Ok(url) } else { Err(error) }
}

/// A failure that is marked on a kept record is shown there.
async fn read(cx: &Context<'_>, url: &Url) -> Result<(), ApiError> {
    let Err(error) = serve(cx, url, Want::Now).await else { return Ok(()) };
    let mark = store::get(cx, url).await.ok().flatten().and_then(|kept| kept.last_failure);
    mark.filter(|(_, marked)| marked.kind == error.body.kind).map(drop).ok_or(error)
}

pub(in crate::http) async fn by_address(request: &Request<'_>) -> Answer {
    let (cx, cursor) = (request.cx, Form::of_query(request).filled("cursor"));
    let urls = match Address::of(request)? {
        Address::Site(host) => return listing::show(cx, Some(&host), cursor).await,
        Address::Page(urls) => urls,
    };
    match (store::find(cx, &urls).await?, urls.first()) {
        (Some(stored), _) => Ok(record::show(cx, &stored, &stored.parse()?)),
        (None, Some(home)) if home.path() == "/" && home.query().is_none() => {
            Ok(see_other(&cx.link(&format!("/c/sites/{}", home.authority()))))
        }
        (None, url) => {
            Ok(form_page(cx, url.map(Url::as_str).unwrap_or_default(), Some(&no_record(&urls))))
        }
    }
}

fn form_page(cx: &Context<'_>, typed: &str, error: Option<&ApiError>) -> Response<Body> {
    with_error(cx, error, |alert| {
        let content = html! {
            section.intro {
                h1 { "Check a link" }
                p.lead { "Paste an address. You will see what the page says about itself, the card that each app draws, and what to mend." }
                (url_form(cx, typed, true))
                (alert)
                p.fine {
                    @if cx.key_hash().is_some() { "The page is read now. You are signed in, so it is not listed to people without a key." }
                    @else { "The page is read now, and its record is public. Lists show no query but one that the site publishes." }
                }
            }
        };
        page(cx, "Check a link", content)
    })
}
