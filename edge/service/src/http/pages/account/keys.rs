//! A consumer's keys.

use maud::{Markup, html};
use sitely_api::{KeyLabel, NewKey};

use crate::base::ApiError;
use crate::http::pages::form::{Form, final_action, see_other, with_error};
use crate::http::pages::frame::{badge, code, titled};
use crate::http::pages::words::ago;
use crate::http::request::Request;
use crate::http::response::Answer;
use crate::operations::keys;

pub(in crate::http) async fn list(request: &Request<'_>) -> Answer {
    page(request, &Form::default(), None).await
}

pub(in crate::http) async fn create(request: &Request<'_>) -> Answer {
    let form = Form::of_body(request).await?;
    let made =
        keys::create(request.cx, request.caller()?, KeyLabel { label: form.filled("label") }).await;
    page(request, &if made.is_ok() { Form::default() } else { form }, Some(made)).await
}

pub(in crate::http) async fn remove(request: &Request<'_>) -> Answer {
    keys::remove(request.cx, request.caller()?, &request.param("id")).await?;
    Ok(see_other(&request.cx.link("/c/keys")))
}

async fn page(
    request: &Request<'_>,
    form: &Form,
    made: Option<Result<NewKey, ApiError>>,
) -> Answer {
    let cx = request.cx;
    let keys = keys::list(cx, request.caller()?).await?.keys;
    let consequence = |is_current| match (is_current, keys.len()) {
        (_, 1) => "This is your last key. Without it you lose your jobs and watches.",
        (true, _) => "It stops working at once, and you will be signed out.",
        (false, _) => "It stops working at once.",
    };
    let made = made.as_ref().map(Result::as_ref);
    Ok(with_error(cx, made.and_then(Result::err), |alert| {
        let content = html! {
            @if let Some(Ok(new)) = made { (shown_once(new)) }
            section { ul.panel.items #keys { @for key in &keys { li {
                div {
                    p.facts { strong { (key.label.as_deref().unwrap_or("No label")) } @if key.current { (badge("signed_in")) } }
                    p.fine { code { (key.key_id) } " · made " (ago(cx, key.created_at.0)) }
                }
                (final_action(cx, &format!("/c/keys/{}/remove", key.key_id), "Remove", consequence(key.current)))
            } } } }
            section {
                h2 { "Another key" }
                (alert)
                form.panel.fields method="post" action=(cx.link("/c/keys")) { (form.input("label", "Label", "staging", false)) button { "Make a key" } }
            }
        };
        titled(
            cx,
            "Keys",
            html! { "All your keys see the same jobs and watches. Each has a budget of its own." },
            content,
        )
    }))
}

pub(super) fn shown_once(new: &NewKey) -> Markup {
    html! { div.alert.good #new-key role="status" { p { strong { "Copy this key now." } " It cannot be shown again." } (code(&new.api_key)) } }
}
