//! The routes of the index's pages, and the form that reads a link.

use http::{Response, StatusCode, header};
use maud::html;
use url::Url;

use super::frame::{page, record_link, sentence, url_form};
use super::{listing, record};
use crate::base::{ApiError, input};
use crate::context::Context;
use crate::http::address::{Address, address_of, no_record};
use crate::http::body::Body;
use crate::http::request::Request;
use crate::http::response::{Answer, as_error, empty, set_header};
use crate::readings::record::{Want, serve, store};

pub(in crate::http) async fn recent(request: &Request<'_>) -> Answer {
    let cx = request.cx;
    listing::show(cx, None, field(request.query.as_bytes(), "cursor").as_deref()).await
}

/// The form, filled in with any `?url=`. A link must not make the service read a page, so that takes a POST.
pub(in crate::http) async fn add(request: &Request<'_>) -> Answer {
    let cx = request.cx;
    Ok(form_page(cx, &field(request.query.as_bytes(), "url").unwrap_or_default(), None))
}

pub(in crate::http) async fn read_now(request: &Request<'_>) -> Answer {
    let cx = request.cx;
    let typed = field(&request.bytes().await?, "url").unwrap_or_default();
    Ok(match read_and_locate(cx, &typed).await {
        Ok(location) => {
            let mut response = empty(StatusCode::SEE_OTHER);
            set_header(&mut response, header::LOCATION, location);
            response
        }
        Err(error) => form_page(cx, &typed, Some(&error)),
    })
}

async fn read_and_locate(cx: &Context<'_>, typed: &str) -> Result<String, ApiError> {
    if typed.trim().is_empty() {
        return Err(ApiError::bad_request("invalid_url", "paste the address of a page"));
    }
    let url = input::url(typed)?;
    serve(cx, &url, Want::Now).await?;
    // The plain address would show the https page, if that has been read too.
    let mut secure = url.clone();
    let has_twin = url.scheme() == "http"
        && secure.set_scheme("https").is_ok()
        && store::find(cx, &[secure]).await.is_ok_and(|twin| twin.is_some());
    Ok(if has_twin {
        cx.link(&format!("/c/sites/http:{}", address_of(&url)))
    } else {
        record_link(cx, &url)
    })
}

pub(in crate::http) async fn by_address(request: &Request<'_>) -> Answer {
    let cx = request.cx;
    let urls = match Address::of(request)? {
        Address::Site(host) => {
            return listing::show(
                cx,
                Some(&host),
                field(request.query.as_bytes(), "cursor").as_deref(),
            )
            .await;
        }
        Address::Page(urls) => urls,
    };
    match store::find(cx, &urls).await? {
        Some(stored) => Ok(record::show(cx, &stored, &stored.parse()?)),
        None => Ok(form_page(
            cx,
            urls.first().map(Url::as_str).unwrap_or_default(),
            Some(&no_record(&urls)),
        )),
    }
}

fn form_page(cx: &Context<'_>, typed: &str, error: Option<&ApiError>) -> Response<Body> {
    let response = page(
        cx,
        "Check a link",
        html! {
            section.intro {
                h1 { "Check a link" }
                p.lead { "Paste an address. You will see what the page says about itself, the card that each app draws, and what to mend." }
                (url_form(cx, typed, true))
                @if let Some(error) = error { p.alert role="alert" { (sentence(&error.body.message)) } }
                p.fine {
                    "The page is read now, and its record is public. An address with a query is kept out of the lists, unless the site publishes it."
                }
            }
        },
    );
    match error {
        Some(error) => as_error(response, error),
        None => response,
    }
}

/// Browsers and apps add parameters of their own, so the others are no error.
fn field(form: &[u8], name: &str) -> Option<String> {
    url::form_urlencoded::parse(form)
        .find(|(own, _)| own == name)
        .map(|(_, value)| value.into_owned())
}
