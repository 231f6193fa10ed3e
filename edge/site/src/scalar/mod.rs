//! The types that a single value can have: how each is read, described and validated.

mod date;
mod number;

use serde_json::{Value, json};
use url::Url;

pub(crate) use self::date::DateNotation;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Scalar {
    String,
    Integer,
    Number,
    Boolean,
    Date,
    Duration,
    Url,
    /// A URL, and the kind of file that it leads to.
    Asset(&'static str),
    Enum(Vec<String>),
    /// Any JSON, as it is.
    Json,
}

/// How one source writes its values.
#[derive(Debug, Clone, Default)]
pub(crate) struct Notation {
    pub(crate) decimal: Option<char>,
    pub(crate) date: DateNotation,
}

const DATE_PATTERN: &str = r"^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?Z?)?$";

impl Scalar {
    pub(crate) fn is_url(&self) -> bool {
        matches!(self, Self::Url | Self::Asset(_))
    }

    /// The text that stands for `value`. JSON-LD wraps plain values in objects as it pleases.
    pub(crate) fn text_of<'v>(&self, value: &'v Value) -> Option<std::borrow::Cow<'v, str>> {
        match value {
            Value::String(text) => Some(text.into()),
            Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
            Value::Object(node) => {
                let keys = if self.is_url() {
                    ["url", "contentUrl", "@id"]
                } else {
                    ["@value", "name", "text"]
                };
                keys.iter().find_map(|&key| self.text_of(node.get(key)?))
            }
            Value::Null | Value::Array(_) => None,
        }
    }

    /// Reads trimmed, non-empty text. The error completes the sentence "`text` …".
    pub(crate) fn read(
        &self,
        text: &str,
        notation: &Notation,
        base: &Url,
    ) -> Result<Value, String> {
        match self {
            Self::String | Self::Json => Ok(text.into()),
            Self::Integer => number::integer(text, notation.decimal).map(Value::from),
            Self::Number => number::number(text, notation.decimal).map(Value::from),
            Self::Boolean => match text.to_ascii_lowercase().as_str() {
                "true" | "yes" | "on" | "1" => Ok(true.into()),
                "false" | "no" | "off" | "0" => Ok(false.into()),
                _ => Err("is not true or false; translate it with `map`".to_owned()),
            },
            Self::Date => date::date(text, &notation.date).map(Value::from),
            Self::Duration => date::duration(text).map(Value::from),
            Self::Url | Self::Asset(_) => match base.join(text) {
                Ok(url) if is_web(&url) => Ok(String::from(url).into()),
                Ok(_) => Err("is not an http or https URL".to_owned()),
                Err(error) => Err(format!("is not a URL: {error}")),
            },
            Self::Enum(values) if values.iter().any(|value| value == text) => Ok(text.into()),
            Self::Enum(values) => Err(format!("is none of {}", values.join(", "))),
        }
    }

    /// Whether a finished value is of this type.
    pub(crate) fn accepts(&self, value: &Value) -> bool {
        let text = |test: &dyn Fn(&str) -> bool| value.as_str().is_some_and(test);
        match self {
            Self::String => value.is_string(),
            Self::Integer => value.is_i64(),
            Self::Number => value.is_number(),
            Self::Boolean => value.is_boolean(),
            Self::Date => text(&|text| {
                date::date(text, &DateNotation::default()).is_ok_and(|read| read == text)
            }),
            Self::Duration => text(&|text| date::duration(text).is_ok_and(|read| read == text)),
            Self::Url | Self::Asset(_) => {
                text(&|text| text.starts_with("https://") || text.starts_with("http://"))
            }
            Self::Enum(values) => text(&|text| values.iter().any(|value| value == text)),
            Self::Json => !value.is_null(),
        }
    }

    pub(crate) fn schema(&self) -> Value {
        match self {
            Self::String => json!({"type": "string"}),
            Self::Integer => json!({"type": "integer"}),
            Self::Number => json!({"type": "number"}),
            Self::Boolean => json!({"type": "boolean"}),
            Self::Date => json!({"type": "string", "pattern": DATE_PATTERN}),
            Self::Duration => json!({"type": "string", "format": "duration"}),
            Self::Url => json!({"type": "string", "format": "uri"}),
            Self::Asset(kind) => json!({"type": "string", "format": "uri", "x-sitely-asset": kind}),
            Self::Enum(values) => json!({"type": "string", "enum": values}),
            Self::Json => json!({}),
        }
    }
}

fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}
