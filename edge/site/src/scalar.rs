//! The types that a single value can have: how each is read, described and validated.

use std::borrow::Cow;

use jiff::Timestamp;
use serde_json::{Value, json};
use sitely_values::{
    DateNotation, Money, currency_code, date, duration, integer, largest_candidate, money, number,
};
use url::Url;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Scalar {
    String,
    Integer,
    Number,
    Money,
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
    /// That of a price which does not rule it out.
    pub(crate) currency: Option<&'static str>,
    /// Whether a URL is the largest of several candidates.
    pub(crate) is_srcset: bool,
}

const DATE_PATTERN: &str = r"^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?Z?)?$";

impl Scalar {
    pub(crate) fn is_url(&self) -> bool {
        matches!(self, Self::Url | Self::Asset(_))
    }

    /// The text that stands for `value`. JSON-LD wraps plain values in objects as it pleases.
    pub(crate) fn text_of<'v>(&self, value: &'v Value) -> Option<Cow<'v, str>> {
        match value {
            Value::String(text) => Some(text.into()),
            Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
            // A range gives its upper end.
            Value::Object(node)
                if *self == Self::Duration
                    && let Some(count) = node.get("maxValue").or(node.get("value")) =>
            {
                let unit = node.get("unitText").or(node.get("unitCode")).and_then(Value::as_str);
                let unit = unit.filter(|_| {
                    !count.as_str().is_some_and(|text| text.contains(char::is_alphabetic))
                });
                Some(format!("{} {}", self.text_of(count)?, unit.unwrap_or_default()).into())
            }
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
        fetched_at: Option<Timestamp>,
    ) -> Result<Value, String> {
        match self {
            Self::String | Self::Json => Ok(text.into()),
            Self::Integer => integer(text, notation.decimal).map(Value::from),
            Self::Number => number(text, notation.decimal).map(Value::from),
            Self::Money => money(text, notation.decimal, notation.currency).map(price_json),
            Self::Boolean => match text.to_ascii_lowercase().as_str() {
                "true" | "yes" | "on" | "1" => Ok(true.into()),
                "false" | "no" | "off" | "0" => Ok(false.into()),
                _ => Err("is not true or false; translate it with `map`".to_owned()),
            },
            Self::Date => date(text, &notation.date, fetched_at).map(Value::from),
            Self::Duration => duration(text).map(Value::from),
            Self::Url | Self::Asset(_) => match base.join(match notation.is_srcset {
                true => largest_candidate(text).ok_or("has no candidate with a URL")?,
                false => text,
            }) {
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
            Self::Money => {
                let is_code = |code: &Value| code.as_str().and_then(currency_code).is_some();
                value["amount"].is_number() && value.get("currency").is_none_or(is_code)
            }
            Self::Boolean => value.is_boolean(),
            Self::Date => text(&|text| {
                date(text, &DateNotation::default(), None).is_ok_and(|read| read == text)
            }),
            Self::Duration => text(&|text| duration(text).is_ok_and(|read| read == text)),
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
            Self::Money => json!({
                "type": "object",
                "properties": {"amount": {"type": "number"}, "currency": {"type": "string", "pattern": "^[A-Z]{3}$"}},
                "required": ["amount"],
            }),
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

/// A price in JSON: a number, or an object with one and its currency. Text is for [`Scalar::read`].
pub(crate) fn price_in(value: &Value, notation: &Notation) -> Option<Result<Value, String>> {
    let first = |keys: &[&str]| keys.iter().find_map(|key| value.get(key));
    let code = first(&["priceCurrency", "currency", "currencyCode"]).and_then(Value::as_str);
    let currency =
        code.map_or(notation.currency, |code| currency_code(&code.trim().to_ascii_uppercase()));
    let price = match first(&["price", "amount", "value"]).or(value.is_number().then_some(value))? {
        Value::String(text) => written_price(text, notation.decimal, currency),
        amount => Ok(Money { amount: amount.as_f64()?, currency }),
    };
    Some(price.map(price_json))
}

/// In data that is meant for machines, `1.299` has a decimal point. `€1.299` was meant for people.
pub(crate) fn written_price(
    text: &str,
    decimal: Option<char>,
    currency: Option<&'static str>,
) -> Result<Money, String> {
    let is_plain = text.trim().parse::<f64>().is_ok();
    money(text, decimal.or(is_plain.then_some('.')), currency)
}

fn price_json(Money { amount, currency }: Money) -> Value {
    let currency = currency.map(|code| ("currency", code.into()));
    [("amount", Value::from(amount))].into_iter().chain(currency).collect()
}

fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}
