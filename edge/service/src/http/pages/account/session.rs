//! Getting a key, signing in with it, and signing out.

use http::Response;
use maud::{Markup, html};
use sitely_api::Signup;

use super::keys;
use crate::base::ApiError;
use crate::context::Context;
use crate::http::body::Body;
use crate::http::cookie;
use crate::http::pages::form::{Form, see_other, with_error};
use crate::http::pages::frame::{code, operator, page, titled};
use crate::http::request::Request;
use crate::http::response::Answer;
use crate::operations::auth::session;
use crate::operations::keys::sign_up as make_consumer;

const START: &str = "/c/try";

pub(in crate::http) async fn show(request: &Request<'_>) -> Answer {
    Ok(sign_in_page(request.cx, Form::of_query(request).text("next"), Markup::default()))
}

pub(in crate::http) async fn sign_in(request: &Request<'_>) -> Answer {
    let (cx, form) = (request.cx, Form::of_body(request).await?);
    // People paste a key with what stood round it: quotes, `Bearer`, a variable's name.
    let mut words =
        form.text("key").split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_'));
    let token = match session::begin(
        cx,
        words.find(|word| word.starts_with("sitely_sk_")).unwrap_or_default(),
    )
    .await
    {
        Ok(token) => token,
        Err(error) => {
            let message =
                "that is not a key here. It may be incomplete, removed, or another tenant's";
            let error = if error.is_storage_failure() {
                error
            } else {
                ApiError::unauthorized("invalid_api_key", message)
            };
            return Ok(with_error(cx, Some(&error), |alert| {
                sign_in_page(cx, form.text("next"), alert)
            }));
        }
    };
    // Anything but one of the service's pages would make this a way to other sites.
    let is_page = |next: &&str| {
        (next.starts_with("/c/") || next.starts_with("/directory"))
            && next.bytes().all(|byte| byte.is_ascii_graphic())
    };
    let mut response =
        see_other(&cx.link(Some(form.text("next")).filter(is_page).unwrap_or(START)));
    cookie::set(request, &mut response, Some(&token));
    Ok(response)
}

pub(in crate::http) async fn sign_out(request: &Request<'_>) -> Answer {
    let mut response = see_other(&request.cx.link("/c/signin"));
    cookie::set(request, &mut response, None);
    Ok(response)
}

pub(in crate::http) async fn sign_up(request: &Request<'_>) -> Answer {
    let (cx, form) = (request.cx, Form::of_body(request).await?);
    let new = match make_consumer(cx, Signup { email: form.text("email").to_owned(), name: None })
        .await
    {
        Ok(new) => new,
        Err(error) => return Ok(with_error(cx, Some(&error), |alert| sign_in_page(cx, "", alert))),
    };
    let content = html! { (keys::shown_once(&new)) p.more { a.button href=(cx.link(START)) { "Try a URL" } } };
    let mut response = titled(cx, "Your key", html! { "You are signed in with it." }, content);
    // The key must be shown even if signing in fails.
    cookie::set(request, &mut response, session::begin(cx, &new.api_key).await.ok().as_deref());
    Ok(response)
}

/// `next` is the path to go on to, within the tenant's.
pub(in crate::http::pages) fn sign_in_page(
    cx: &Context<'_>,
    next: &str,
    alert: Markup,
) -> Response<Body> {
    let content = html! { div.narrow {
        section {
            h1 { "Sign in" @if !cx.tenant.is_root() { " to " (cx.tenant.name) } }
            (alert)
            form.panel.fields #signin method="post" action=(cx.link("/c/signin")) {
                input type="hidden" name="next" value=(next);
                label { span { "API key" } input name="key" type="password" placeholder="sitely_sk_…" required autofocus autocomplete="current-password"; }
                p.fine { "This browser stays signed in for 30 days, or until the key is removed. It does not store the key." }
                button { "Sign in" }
            }
        }
        section { (how_to_get_a_key(cx)) }
    } };
    page(cx, "Sign in", content)
}

pub(in crate::http::pages) fn how_to_get_a_key(cx: &Context<'_>) -> Markup {
    html! {
        h2 { "How to get a key" }
        @if cx.settings.signup_is_open {
            form.panel.fields #signup method="post" action=(cx.link("/c/signup")) {
                label { span { "Your email address" } input name="email" type="email" required autocomplete="email"; }
                button { "Get a key" }
            }
        } @else {
            div.panel.fresh {
                p { "Ask " @if cx.tenant.is_root() { (operator(cx)) } @else { "whoever runs " (cx.tenant.name) } " for one. With the admin secret, this makes it:" }
                (code(format_args!(r#"curl '{}' -H "X-Admin-Secret: $ADMIN_SECRET" -d '{{"email": "you@example.com"}}'"#, cx.url("/v1/auth/signup"))))
            }
        }
    }
}
