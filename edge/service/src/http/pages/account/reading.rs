//! The choice of a reading, which several forms have.

use maud::{Markup, html};
use serde_json::{Map, Value};
use sitely_api::ReadingKind;

use crate::http::pages::form::Form;

const CHOICES: [(ReadingKind, &str, &str); 3] = [
    (ReadingKind::Content, "content", "Content, as Markdown"),
    (ReadingKind::Record, "record", "Record, for a link preview"),
    (ReadingKind::Extract, "extract", "Typed data, by a site package"),
];

pub(super) fn choice(form: &Form) -> Markup {
    html! {
        fieldset {
            legend { "Reading" }
            @for (kind, name, label) in CHOICES { label { input type="radio" name="reading" value=(name) checked[kind == chosen(form)]; (label) } }
        }
        details open[options(form).is_some()] {
            summary { "For a shop, a forum or a feed on its own domain" }
            (form.input("package", "The platform's package, for typed data", "shopify", false))
        }
    }
}

pub(super) fn chosen(form: &Form) -> ReadingKind {
    CHOICES
        .into_iter()
        .find(|(_, name, _)| form.text("reading") == *name)
        .map_or(ReadingKind::Content, |(kind, ..)| kind)
}

pub(super) fn options(form: &Form) -> Option<Map<String, Value>> {
    let package = form.filled("package").filter(|_| chosen(form) == ReadingKind::Extract)?;
    Some(Map::from_iter([("package".to_owned(), package.into())]))
}
