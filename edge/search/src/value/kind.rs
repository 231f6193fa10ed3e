//! The types that a wanted value can have.

use serde_json::Value;
use sitely_values::{DateNotation, date, duration, money, number};
use url::Url;

use crate::page::names::words_in;

/// The last words of names whose values are text, even if they look like numbers or dates.
const TEXTS: &str = "asin code ean gtin headline id isbn mpn name phone sku title upc version zip";
/// Words of names whose values may have decimals on another page.
const MEASURES: &str =
    "amount average cost height length price rating score stars total weight width";
const CURRENCY_SIGNS: &str = "$€£¥₹₩₽₺₴₪฿₫¤";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Url,
    Money,
    Integer,
    Number,
    Date,
    Duration,
    Boolean,
    String,
}

pub(super) fn has_currency(text: &str) -> bool {
    text.contains(|c| CURRENCY_SIGNS.contains(c))
        || money(text, None, None).is_ok_and(|price| price.currency.is_some())
}

/// As an author types one, which is with a point unless only a comma makes sense.
pub(super) fn typed_number(text: &str) -> Option<f64> {
    number(text, Some('.')).or_else(|_| number(text, Some(','))).ok()
}

pub(super) fn read_date(text: &str) -> Option<String> {
    date(text, &DateNotation::default(), None).ok()
}

/// Without what people do not see, or cannot type: case, spacing, and the shapes of quotes and dashes.
pub(super) fn plain_form(text: &str) -> String {
    let plain = |c: char| match c {
        '‘' | '’' | '“' | '”' | '"' => Some('\''),
        '‐'..='―' | '−' => Some('-'),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{feff}' => None,
        c => Some(c).filter(|c| !c.is_whitespace()),
    };
    text.chars().filter_map(plain).flat_map(char::to_lowercase).collect()
}

/// The start of a text, if that is all that the author has given.
pub(super) fn given_start(wanted: &str) -> Option<&str> {
    wanted.strip_suffix('…').or(wanted.strip_suffix("..."))
}

impl Kind {
    /// Those that all of a field's values can have, each with its cost.
    pub(crate) fn of(name: &str, values: &[&str]) -> Vec<(u32, Self)> {
        let words = words_in(name);
        let is_among = |list: &str, word: &String| list.split(' ').any(|own| own == word);
        let is_measure = words.iter().any(|word| is_among(MEASURES, word))
            && words.last().is_none_or(|last| last != "count");
        let is_text = words.last().is_some_and(|last| is_among(TEXTS, last));
        let is_number = |text: &str| {
            let is_code = text.len() > 1
                && text.starts_with('0')
                && !text.starts_with("0.")
                && !text.starts_with("0,");
            !is_code
                && text.bytes().filter(u8::is_ascii_digit).count() < 13
                && typed_number(text).is_some()
        };
        let is_price = |text: &str| {
            text.chars().filter(|c| c.is_alphabetic()).count() <= 3
                && money(text, None, None).is_ok()
        };
        let all = |test: &dyn Fn(&str) -> bool| !is_text && values.iter().all(|value| test(value));
        let is_whole = all(&|text| {
            !text.contains(".0") && typed_number(text).is_some_and(|own| own.fract() == 0.0)
        });
        let typed: &[_] = match () {
            () if all(&|text| {
                ["http://", "https://", "/"].iter().any(|start| text.starts_with(start))
                    && !text.contains(' ')
            }) =>
            {
                return vec![(0, Self::Url)];
            }
            () if all(&is_price) && values.iter().any(|value| has_currency(value)) => {
                &[(0, Self::Money)]
            }
            () if all(&is_number) && is_whole && !is_measure => {
                &[(0, Self::Integer), (2, Self::Number)]
            }
            () if all(&is_number) => &[(0, Self::Number)],
            () if all(&|text| text.contains(['-', ' ', '/']) && read_date(text).is_some()) => {
                &[(0, Self::Date)]
            }
            () if all(&|text| {
                text.starts_with(|c: char| c == 'P' || c.is_ascii_digit()) && duration(text).is_ok()
            }) =>
            {
                &[(0, Self::Duration)]
            }
            () if all(&|text| matches!(text, "true" | "false")) => &[(0, Self::Boolean)],
            () => return vec![(0, Self::String)],
        };
        [typed, &[(20, Self::String)]].concat()
    }

    /// Its `type`, unless that is the default.
    pub(crate) fn name(self) -> Option<&'static str> {
        Some(match self {
            Self::Url => "url",
            Self::Money => "money",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Date => "date",
            Self::Duration => "duration",
            Self::Boolean => "boolean",
            Self::String => return None,
        })
    }

    /// Whether what a field gave on the page at `base` is the wanted value.
    pub(crate) fn is_same(self, wanted: &str, got: &Value, base: &Url) -> bool {
        let text = got.as_str().unwrap_or_default();
        match self {
            Self::Url => base.join(wanted).is_ok_and(|url| url.as_str() == text),
            Self::Money => money(wanted, None, None).is_ok_and(|price| {
                got["amount"] == price.amount
                    && price
                        .currency
                        .zip(got["currency"].as_str())
                        .is_none_or(|(one, other)| one == other)
            }),
            Self::Integer | Self::Number => got.is_number() && typed_number(wanted) == got.as_f64(),
            Self::Date => read_date(wanted)
                .is_some_and(|own| own == text || own == text.trim_end_matches('Z')),
            Self::Duration => duration(wanted).is_ok_and(|own| own == text),
            Self::Boolean => got.as_bool() == wanted.parse().ok(),
            Self::String => {
                let got = plain_form(text);
                got == plain_form(wanted)
                    || given_start(wanted).is_some_and(|start| got.starts_with(&plain_form(start)))
            }
        }
    }
}
