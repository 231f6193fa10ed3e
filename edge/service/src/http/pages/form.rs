//! Reading a form, and answering it.

use http::{Response, StatusCode, header};
use maud::{Markup, html};

use super::trouble::alert;
use crate::base::ApiError;
use crate::context::Context;
use crate::http::body::Body;
use crate::http::request::Request;
use crate::http::response::{as_error, empty, set_header};

/// Browsers and apps add fields of their own, so one that nobody asks for is no error.
#[derive(Default)]
pub(super) struct Form(pub(super) Vec<(String, String)>);

impl Form {
    pub(super) fn of_query(request: &Request<'_>) -> Self {
        Self::parse(request.query.as_bytes())
    }

    pub(super) async fn of_body(request: &Request<'_>) -> Result<Self, ApiError> {
        Ok(Self::parse(&request.bytes().await?))
    }

    fn parse(bytes: &[u8]) -> Self {
        Self(url::form_urlencoded::parse(bytes).into_owned().collect())
    }

    /// Empty if the form lacks it.
    pub(super) fn text(&self, name: &str) -> &str {
        self.0.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value)
    }

    /// `None` if it is blank.
    pub(super) fn filled(&self, name: &str) -> Option<String> {
        Some(self.text(name).trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// A labelled line of text, with what was typed in it. A browser would refuse a URL without a scheme, so none has a type.
    pub(super) fn input(
        &self,
        name: &str,
        label: &str,
        example: &str,
        is_required: bool,
    ) -> Markup {
        html! {
            label {
                span { (label) @if !is_required { small { " optional" } } }
                input name=(name) type="text" value=(self.text(name)) placeholder=(example) required[is_required] autocapitalize="off" spellcheck="false";
            }
        }
    }
}

pub(super) fn see_other(location: &str) -> Response<Body> {
    let mut response = empty(StatusCode::SEE_OTHER);
    set_header(&mut response, header::LOCATION, location);
    response
}

/// A form's page, with the alert and the status of the error that it has met, if any.
pub(super) fn with_error(
    cx: &Context<'_>,
    error: Option<&ApiError>,
    page: impl FnOnce(Markup) -> Response<Body>,
) -> Response<Body> {
    match error {
        Some(error) => {
            error.log_cause(&cx.platform);
            as_error(page(alert(cx, &error.body)), error)
        }
        None => page(Markup::default()),
    }
}

/// A form that is one button.
pub(super) fn action(cx: &Context<'_>, path: &str, label: &str) -> Markup {
    html! { form method="post" action=(cx.link(path)) { button.quiet { (label) } } }
}

/// The same for what cannot be undone. It takes a second click.
pub(super) fn final_action(cx: &Context<'_>, path: &str, label: &str, consequence: &str) -> Markup {
    html! {
        details.confirm {
            summary { (label) "…" }
            form method="post" action=(cx.link(path)) { p.fine { (consequence) } button.danger { (label) } }
        }
    }
}

/// The link to a listing's next page.
pub(super) fn older(cursor: Option<&str>, things: &str) -> Markup {
    html! { @if let Some(cursor) = cursor { p.more { a.button.quiet rel="next" href={ "?cursor=" (cursor) } { "Older " (things) } } } }
}
