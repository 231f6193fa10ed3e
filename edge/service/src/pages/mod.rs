//! The pages for people. They need no script, and `maud` escapes every value.

mod cards;
mod directory;
mod frame;
mod home;
mod listing;
mod record;

use http::{Response, StatusCode, header};
use maud::html;
use url::Url;

pub(crate) use self::directory::{directory, package};
pub(crate) use self::frame::{icon, stylesheet};
use self::frame::{page, url_form};
pub(crate) use self::home::{TAGLINE, home};
use crate::answer::{Answer, ApiError, empty, set_header};
use crate::call::Call;
use crate::opensite::{Index, Want};
use crate::routes::Input;
use crate::routes::records::{Address, address_of, no_record, url_in};

pub(crate) fn is_for_people(path: &str) -> bool {
    matches!(path, "" | "/") || path.starts_with("/c/") || path.starts_with("/directory")
}

pub(crate) async fn recent(call: &Call<'_>, input: Input<'_>) -> Answer {
    listing::show(call, None, field(input.query.as_bytes(), "cursor").as_deref()).await
}

/// The form, filled in with any `?url=`. A link must not make the service read a page, so that takes a POST.
pub(crate) async fn add(call: &Call<'_>, input: Input<'_>) -> Answer {
    Ok(form_page(call, &field(input.query.as_bytes(), "url").unwrap_or_default(), None))
}

pub(crate) async fn read_now(call: &Call<'_>, mut input: Input<'_>) -> Answer {
    let typed = field(&input.bytes(call).await?, "url").unwrap_or_default();
    Ok(match read_and_locate(call, &typed).await {
        Ok(location) => {
            let mut response = empty(StatusCode::SEE_OTHER);
            set_header(&mut response, header::LOCATION, location);
            response
        }
        Err(error) => form_page(call, &typed, Some(&error)),
    })
}

async fn read_and_locate(call: &Call<'_>, typed: &str) -> Result<String, ApiError> {
    if typed.trim().is_empty() {
        return Err(ApiError::bad_request("invalid_url", "paste the address of a page"));
    }
    let (url, index) = (url_in(Some(typed.to_owned()))?, Index::of(call));
    index.serve(&url, Want::Now).await?;
    // The plain address would show the https page, if that has been read too.
    let mut secure = url.clone();
    let has_twin = url.scheme() == "http"
        && secure.set_scheme("https").is_ok()
        && index.find(&[secure]).await.is_ok_and(|twin| twin.is_some());
    Ok(if has_twin {
        call.link(&format!("/c/sites/http:{}", address_of(&url)))
    } else {
        record_link(call, &url)
    })
}

pub(crate) async fn by_address(call: &Call<'_>, input: Input<'_>) -> Answer {
    let urls = match Address::of(&input)? {
        Address::Site(host) => {
            return listing::show(
                call,
                Some(&host),
                field(input.query.as_bytes(), "cursor").as_deref(),
            )
            .await;
        }
        Address::Page(urls) => urls,
    };
    match Index::of(call).find(&urls).await? {
        Some(kept) => Ok(record::show(call, &kept, &kept.parse()?)),
        None => Ok(form_page(
            call,
            urls.first().map(Url::as_str).unwrap_or_default(),
            Some(&no_record(&urls)),
        )),
    }
}

pub(crate) fn error(call: &Call<'_>, error: &ApiError) -> Response<String> {
    let title = error.status.canonical_reason().unwrap_or("Error");
    error.describe(page(
        call,
        title,
        html! {
            section.intro {
                h1 { (title) }
                p.alert role="alert" { (sentence(&error.message)) }
            }
        },
    ))
}

fn form_page(call: &Call<'_>, typed: &str, error: Option<&ApiError>) -> Response<String> {
    let response = page(
        call,
        "Check a link",
        html! {
            section.intro {
                h1 { "Check a link" }
                p.lead { "Paste an address. You will see what the page says about itself, the card that each app draws, and what to mend." }
                (url_form(call, typed, true))
                @if let Some(error) = error { p.alert role="alert" { (sentence(&error.message)) } }
                p.fine {
                    "The page is read now, and its record is public. An address with a query is kept out of the lists, unless the site publishes it."
                }
            }
        },
    );
    match error {
        Some(error) => error.describe(response),
        None => response,
    }
}

fn record_link(call: &Call<'_>, url: &Url) -> String {
    call.link(&format!("/c/sites/{}", address_of(url)))
}

/// Browsers and apps add parameters of their own, so the others are no error.
fn field(form: &[u8], name: &str) -> Option<String> {
    url::form_urlencoded::parse(form)
        .find(|(own, _)| own == name)
        .map(|(_, value)| value.into_owned())
}

/// One of the API's messages, for people. A host name that starts it stays as it is.
fn sentence(message: &str) -> String {
    let (word, rest) = message.split_once(' ').unwrap_or((message, ""));
    let mut word = word.to_owned();
    if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        word.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    }
    format!("{word} {rest}.")
}
