//! The transforms between a source's raw values and its field's type.

use std::borrow::Cow;
use std::sync::LazyLock;

use percent_encoding::utf8_percent_encode;
use regex::Regex;
use serde_json::{Map, Value};
use serde_json_path::JsonPath;
use sitely_extract::{Extraction, Options, Plan, Query, Selector, Take};

use super::property::flatten;
use super::{Input, offers};
use crate::request::URL_COMPONENT;
use crate::scalar::Scalar;

#[derive(Debug)]
pub(crate) struct Step {
    /// How reports name it, such as ``regex `\d+` ``.
    pub(crate) label: String,
    pub(crate) transform: Transform,
    /// About how many times it goes over its input, at worst.
    pub(crate) passes: usize,
}

#[derive(Debug)]
pub(crate) enum Transform {
    /// Reads text as a JavaScript literal. The evaluator does that, under its limits.
    Literal,
    Json(JsonPath),
    /// The value under this key, whatever its case.
    Label(String),
    /// Gives a schema.org product's offers one shape.
    Offers,
    /// A path of property names that looks through lists, as JSON-LD needs.
    Property(Vec<String>),
    /// Opens schema.org's lists and steps.
    Unwrap,
    /// Reads text as HTML, into one value or one per line.
    Plain {
        lines: bool,
    },
    QueryParam(String),
    Regex(Regex),
    Replace(Regex, String),
    Split(String),
    Map(Map<String, Value>),
    Template(Vec<TemplatePart>),
    Join(String),
}

#[derive(Debug)]
pub(crate) enum TemplatePart {
    Literal(String),
    /// `None` is the value that the step was given.
    Placeholder {
        input: Option<Input>,
        url_encoded: bool,
    },
    /// Only a request's templates have one.
    Secret {
        name: String,
        url_encoded: bool,
    },
}

impl Transform {
    /// Whether it is given text with white space already collapsed.
    pub(super) fn reads_text(&self) -> bool {
        !self.reads_json()
            && !matches!(self, Self::Literal | Self::Offers | Self::Unwrap | Self::Plain { .. })
    }

    /// Whether text is parsed as JSON for it.
    pub(crate) fn reads_json(&self) -> bool {
        matches!(self, Self::Json(_) | Self::Property(_) | Self::Label(_))
    }

    /// What becomes of one value: none, one or several. `filled` holds the texts of a template's
    /// named placeholders, in order.
    pub(super) fn apply(&self, value: &Value, filled: &[String], out: &mut Vec<Value>) {
        let text = Scalar::String.text_of(value).unwrap_or_default();
        match self {
            Self::Literal => flatten(value, &[], out),
            Self::Label(label) => {
                let members = value.as_object().into_iter().flatten();
                members
                    .filter(|(own, _)| as_label(own) == *label)
                    .for_each(|(_, found)| flatten(found, &[], out))
            }
            Self::Offers => out.push(offers::normalised(value.clone())),
            Self::Json(path) => {
                path.query(value).into_iter().for_each(|found| flatten(found, &[], out))
            }
            Self::Property(names) => flatten(value, names, out),
            Self::Unwrap => unwrap(value, out),
            Self::Plain { lines: false } => out.push(plain(&text).into()),
            Self::Plain { lines: true } => out.extend(
                text.lines()
                    .flat_map(|line| plain(line).lines().map(Value::from).collect::<Vec<_>>()),
            ),
            Self::QueryParam(name) => {
                let query = text
                    .split('#')
                    .next()
                    .and_then(|url| url.split_once('?'))
                    .map_or("", |(_, query)| query);
                let pairs = url::form_urlencoded::parse(query.as_bytes());
                out.extend(pairs.filter(|(own, _)| own == name).map(|(_, value)| value.into()));
            }
            Self::Regex(regex) => {
                // The first group that took part, or else the whole match.
                let captured = regex
                    .captures(&text)
                    .and_then(|groups| groups.iter().skip(1).flatten().next().or(groups.get(0)));
                out.extend(captured.map(|captured| captured.as_str().into()));
            }
            Self::Replace(regex, replacement) => {
                out.push(regex.replace_all(&text, replacement).into())
            }
            Self::Split(separator) => out.extend(text.split(separator.as_str()).map(Value::from)),
            Self::Map(table) => out.extend(table.get(text.as_ref()).cloned()),
            Self::Template(parts) => out.push(fill(parts, &text, filled).into()),
            Self::Join(separator) => match out.last_mut() {
                Some(Value::String(joined)) => joined.extend([separator.as_str(), &text]),
                _ => out.push(text.into()),
            },
        }
    }
}

/// The entries of an `ItemList` or a `HowToSection`, and the text of a step or a quantity.
fn unwrap(value: &Value, out: &mut Vec<Value>) {
    let part = |key| Scalar::String.text_of(value.get(key)?).filter(|text| !text.trim().is_empty());
    if let Value::Array(items) = value {
        items.iter().for_each(|item| unwrap(item, out));
    } else if let Some(text) = part("text") {
        out.push(text.into());
    } else if let Some(inner) = value.get("itemListElement").or(value.get("item")) {
        unwrap(inner, out);
    } else if part("value").is_some() {
        out.push(
            ["value", "unitText", "name"]
                .into_iter()
                .filter_map(part)
                .collect::<Vec<_>>()
                .join(" ")
                .into(),
        );
    } else if !value.is_null() {
        out.push(value.clone());
    }
}

/// What a reader would see of `html`.
fn plain(html: &str) -> Cow<'_, str> {
    static BODY: LazyLock<Plan> = LazyLock::new(|| {
        Plan::new(
            Selector::parse("body")
                .into_iter()
                .map(|body| Query::first(body, Take::Lines))
                .collect(),
        )
    });
    let read = || {
        let options =
            Options { content_type: Some("text/html; charset=utf-8"), ..Options::default() };
        let extracted = Extraction::run(&BODY, &options, html.as_bytes()).ok()?;
        Some(extracted.matches.first()?.found.first()?.value.as_str()?.to_owned())
    };
    html.contains(['<', '&']).then(read).flatten().map_or(html.into(), Cow::Owned)
}

/// A label as it is compared: without case, spacing or a last colon.
pub(crate) fn as_label(text: &str) -> String {
    text.trim_end_matches([':', ' '])
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
}

pub(super) fn fill(parts: &[TemplatePart], given: &str, filled: &[String]) -> String {
    let mut filled = filled.iter().map(String::as_str);
    let mut text = String::new();
    for part in parts {
        match part {
            TemplatePart::Literal(literal) => text.push_str(literal),
            TemplatePart::Secret { .. } => {}
            TemplatePart::Placeholder { input, url_encoded } => {
                let value = if input.is_some() { filled.next().unwrap_or_default() } else { given };
                if *url_encoded {
                    text.extend(utf8_percent_encode(value, URL_COMPONENT))
                } else {
                    text.push_str(value)
                }
            }
        }
    }
    text
}
