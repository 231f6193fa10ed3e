//! The transforms between a source's raw values and its field's type.

use std::borrow::Cow;
use std::sync::LazyLock;

use percent_encoding::utf8_percent_encode;
use regex::Regex;
use serde_json::{Map, Value};
use serde_json_path::JsonPath;
use sitely_extract::{Extraction, Options, Plan, Query, Selector, Take};

use super::capture::Capture;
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
    Regex(Capture),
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

    /// The parts of `value` that it finds, if all that it does is to find parts.
    pub(super) fn look_up<'v>(&self, value: &'v Value) -> Option<Vec<&'v Value>> {
        let mut parts = Vec::new();
        let mut add = |found: &'v Value| flatten(found, &[], &mut parts);
        match self {
            Self::Literal => add(value),
            Self::Label(label) => {
                let members = value.as_object().into_iter().flatten();
                members.filter(|(own, _)| as_label(own) == *label).for_each(|(_, found)| add(found))
            }
            Self::Json(path) => path.query(value).into_iter().for_each(add),
            Self::Property(names) => flatten(value, names, &mut parts),
            _ => return None,
        }
        Some(parts)
    }

    /// Whether it finds `value` itself, and nothing else.
    pub(super) fn finds_whole(&self, value: &Value) -> bool {
        matches!(self.look_up(value).as_deref(), Some(&[sole]) if std::ptr::eq(sole, value))
    }

    /// What becomes of one value: none, one or several. `filled` holds the texts of a template's
    /// named placeholders, in order.
    pub(super) fn apply(&self, value: &Value, filled: &[String], out: &mut Vec<Cow<'_, Value>>) {
        let text = Scalar::String.text_of(value).unwrap_or_default();
        if let (Self::Join(separator), Some(Cow::Owned(Value::String(joined)))) =
            (self, out.last_mut())
        {
            return joined.extend([separator.as_str(), &text]);
        }
        let mut add = |made: Value| out.push(Cow::Owned(made));
        match self {
            Self::Literal | Self::Label(_) | Self::Json(_) | Self::Property(_) => {
                self.look_up(value).into_iter().flatten().cloned().for_each(add)
            }
            Self::Offers => add(offers::normalised(value.clone())),
            Self::Unwrap => unwrap(value, &mut add),
            Self::Plain { lines: false } => add(plain(&text).into()),
            Self::Plain { lines: true } => {
                text.lines().for_each(|line| plain(line).lines().for_each(|line| add(line.into())))
            }
            Self::QueryParam(name) => {
                let query = text
                    .split('#')
                    .next()
                    .and_then(|url| url.split_once('?'))
                    .map_or("", |(_, query)| query);
                let pairs = url::form_urlencoded::parse(query.as_bytes());
                pairs.filter(|(own, _)| own == name).for_each(|(_, value)| add(value.into()));
            }
            Self::Regex(capture) => {
                capture.find(&text).into_iter().for_each(|part| add(part.into()))
            }
            Self::Replace(regex, replacement) => add(regex.replace_all(&text, replacement).into()),
            Self::Split(separator) => {
                text.split(separator.as_str()).for_each(|part| add(part.into()))
            }
            Self::Map(table) => table.get(text.as_ref()).cloned().into_iter().for_each(add),
            Self::Template(parts) => add(fill(parts, &text, filled).into()),
            Self::Join(_) => add(text.into()),
        }
    }
}

/// The entries of an `ItemList` or a `HowToSection`, and the text of a step or a quantity.
fn unwrap(value: &Value, add: &mut impl FnMut(Value)) {
    let part = |key| Scalar::String.text_of(value.get(key)?).filter(|text| !text.trim().is_empty());
    if let Value::Array(items) = value {
        items.iter().for_each(|item| unwrap(item, add));
    } else if let Some(text) = part("text") {
        add(text.into());
    } else if let Some(inner) = value.get("itemListElement").or(value.get("item")) {
        unwrap(inner, add);
    } else if part("value").is_some() {
        add(["value", "unitText", "name"]
            .into_iter()
            .filter_map(part)
            .collect::<Vec<_>>()
            .join(" ")
            .into());
    } else if !value.is_null() {
        add(value.clone());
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
