//! The page for a request that is not served.

use http::{Method, Response, StatusCode};
use maud::html;

use super::account::session;
use super::frame::page;
use super::trouble::alert;
use crate::base::ApiError;
use crate::http::body::Body;
use crate::http::request::Request;
use crate::http::response::as_error;

pub(in crate::http) fn refusal(request: &Request<'_>, error: &ApiError) -> Response<Body> {
    let cx = request.cx;
    if error.status == StatusCode::UNAUTHORIZED {
        let here = [request.path, request.query].join("?");
        let next =
            if request.head.method == Method::POST { "" } else { here.trim_end_matches('?') };
        let why = html! { @if error.body.kind != "missing_api_key" { (alert(cx, &error.body)) } };
        return as_error(session::sign_in_page(cx, next, why), error);
    }
    let title = error.status.canonical_reason().unwrap_or("Error");
    let content = html! {
        section.intro {
            h1 { (title) }
            (alert(cx, &error.body))
            p.fine { a href=(cx.link("/")) { "Go to the home page" } }
        }
    };
    as_error(page(cx, title, content), error)
}
