//! The ways in which one text can give a wanted value.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};
use sitely_values::{duration, money, number};
use url::Url;

use super::kind::{Kind, given_start, has_currency, plain_form, read_date, typed_number};
use super::parts;

/// A value is not looked for within a text that has so much else.
const MAX_OTHER_BYTES: usize = 250;
const NUMBER: &str = r"[\d.,]*\d";
const ISO_DATE: &str = r"\d{4}-\d\d-\d\d";
const DATES: [&str; 3] = [ISO_DATE, r"\w+\.? \d\d?,? \d{4}", r"\d\d?\.? \w+\.?,? \d{4}"];
const DATE_FORMATS: [&str; 4] = ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y"];
const SEPARATORS: [&str; 5] = [",", "|", ";", "·", " / "];

static SHAPES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    [NUMBER].into_iter().chain(DATES).filter_map(|shape| Regex::new(shape).ok()).collect()
});

/// The transforms that make a text give the value. They are a guess, until the page has been read with them.
#[derive(Clone)]
pub(crate) struct Fit {
    pub(crate) cost: u32,
    pub(crate) keys: Value,
}

/// A wanted value, ready to be compared with each text of a page.
pub(crate) struct Sought<'s> {
    pub(crate) text: &'s str,
    pub(crate) kind: Kind,
    /// Whether it is one item of a list, which may be one text.
    pub(crate) is_item: bool,
    base: &'s Url,
    /// As its type reads it.
    read: String,
    amount: Option<f64>,
}

fn fit(cost: u32, keys: Value) -> Fit {
    Fit { cost, keys }
}

impl<'s> Sought<'s> {
    pub(crate) fn new(text: &'s str, kind: Kind, base: &'s Url) -> Self {
        let read = match kind {
            Kind::Url => base.join(text).map(String::from).ok(),
            Kind::Date => read_date(text),
            Kind::Duration => duration(text).ok(),
            _ => Some(plain_form(given_start(text).unwrap_or(text))),
        };
        let amount = if kind == Kind::Money {
            money(text, None, None).ok().map(|own| own.amount)
        } else {
            typed_number(text)
        };
        Self { text, kind, is_item: false, base, read: read.unwrap_or_default(), amount }
    }

    pub(crate) fn in_list(self, is_item: bool) -> Self {
        Self { is_item, ..self }
    }

    /// Whether it could be anywhere by chance.
    pub(crate) fn is_common(&self) -> bool {
        self.text.len() <= 3 || self.kind == Kind::Boolean
    }

    pub(crate) fn fits(&self, text: &str) -> Vec<Fit> {
        let whole = |is_same: bool| Vec::from_iter(is_same.then(|| fit(0, json!({}))));
        match self.kind {
            _ if text.is_empty() => Vec::new(),
            Kind::String => self.as_words(text),
            Kind::Url => {
                let end =
                    self.read.rsplit(['/', '=']).find(|part| !part.is_empty()).unwrap_or_default();
                let could_be = text.len() < 2000 && (text.contains(end) || !text.is_ascii());
                whole(could_be && self.base.join(text).is_ok_and(|url| url.as_str() == self.read))
            }
            Kind::Boolean => whole(text == self.text),
            _ if text.len() > MAX_OTHER_BYTES || !text.contains(char::is_numeric) => Vec::new(),
            Kind::Duration => whole(duration(text).is_ok_and(|own| own == self.read)),
            Kind::Money => {
                let is_same = |decimal| {
                    money(text, decimal, None).is_ok_and(|price| Some(price.amount) == self.amount)
                };
                let cost = text.len() as u32 / 25 + if has_currency(text) { 0 } else { 6 };
                Vec::from_iter(is_same(None).then(|| fit(cost, json!({}))))
            }
            Kind::Integer | Kind::Number => self.as_number(text),
            Kind::Date => self.as_date(text),
        }
    }

    /// For a JSON text or number, which may be HTML.
    pub(crate) fn fits_leaf(&self, leaf: &Value) -> Vec<Fit> {
        match leaf {
            Value::Number(own)
                if matches!(self.kind, Kind::Integer | Kind::Number | Kind::Money) =>
            {
                Vec::from_iter(
                    (own.as_f64() == self.amount)
                        .then(|| fit(6 * u32::from(self.kind == Kind::Money), json!({}))),
                )
            }
            Value::String(text) => {
                let mut fits = self.fits(text.trim());
                let first = self.text.split([' ', '&', '\'', '"']).next().unwrap_or_default();
                let could_be_html = text.contains(['&', '<'])
                    && (self.text.len()..3 * self.text.len() + 20).contains(&text.len());
                if fits.is_empty()
                    && self.kind == Kind::String
                    && could_be_html
                    && text.contains(first)
                {
                    fits.push(fit(1, json!({"plain": "text"})));
                }
                fits
            }
            other => self
                .fits(&other.to_string())
                .into_iter()
                .filter(|own| own.keys == json!({}))
                .collect(),
        }
    }

    fn as_words(&self, text: &str) -> Vec<Fit> {
        let is_start = given_start(self.text).is_some();
        if text == self.text {
            return vec![fit(0, json!({}))];
        } else if text.len() >= self.text.len() / 2
            && (is_start || text.len() <= 2 * self.text.len())
        {
            let plain = plain_form(text);
            if plain == self.read || is_start && plain.starts_with(&self.read) {
                // A summary that is cut short starts with the same words. And the value may really end with dots.
                let cost =
                    if is_start { 9 + 9 * u32::from(given_start(text).is_some()) } else { 3 };
                return vec![fit(cost, json!({}))];
            }
        }
        let Some(start) = text.find(self.text) else { return Vec::new() };
        let other = text.len() - self.text.len();
        if self.is_item {
            let splits = SEPARATORS
                .into_iter()
                .filter(|own| text.split(own).any(|item| item.trim() == self.text));
            if let Some(separator) = splits.min_by_key(|own| text.find(own)) {
                return vec![fit(2, json!({"split": separator}))];
            }
        }
        let patterns = if other > MAX_OTHER_BYTES {
            Vec::new()
        } else {
            parts::for_words(text, start..start + self.text.len())
        };
        patterns
            .into_iter()
            .map(|(cost, regex)| fit(cost + other as u32 / 30, json!({"regex": regex})))
            .collect()
    }

    fn as_number(&self, text: &str) -> Vec<Fit> {
        let notation = |written: &str| {
            let mark = ['.', ',']
                .into_iter()
                .find(|mark| number(written, Some(*mark)).ok() == self.amount)?;
            match self.kind {
                Kind::Integer
                    if written
                        .rsplit_once(mark)
                        .is_some_and(|(_, rest)| rest.parse::<u32>().is_ok())
                        || has_currency(text) =>
                {
                    None
                }
                Kind::Integer => Some(json!({})),
                // A rating or a price with decimals shows its own mark, whichever that is.
                _ if written.rsplit_once(mark).is_some_and(|(whole, rest)| {
                    rest.len() == 1 || whole.len() < 3 && rest.len() == 2 && written == text
                }) =>
                {
                    Some(json!({}))
                }
                _ => Some(json!({"decimal": mark})),
            }
        };
        if let Some(keys) = notation(text) {
            return vec![fit(0, keys)];
        }
        let found: Vec<_> = SHAPES[..1].iter().flat_map(|shape| shape.find_iter(text)).collect();
        // Digits within a word are a code.
        let stands_apart = |own: &&regex::Match<'_>| {
            !text[..own.start()].ends_with(|c: char| c.is_ascii_alphabetic() || "-_/=".contains(c))
        };
        let Some((part, keys)) =
            found.iter().filter(stands_apart).find_map(|own| Some((own, notation(own.as_str())?)))
        else {
            return Vec::new();
        };
        let with = |(cost, regex): (u32, String)| {
            let mut all = json!({"regex": regex});
            keys.get("decimal").inspect(|mark| all["decimal"] = (*mark).clone());
            fit(cost + text.len() as u32 / 30, all)
        };
        parts::for_shape(text, part.range(), NUMBER, found.len() == 1)
            .into_iter()
            .map(with)
            .collect()
    }

    fn as_date(&self, text: &str) -> Vec<Fit> {
        let is_same = |text: &str| {
            read_date(text)
                .is_some_and(|own| own.trim_end_matches('Z') == self.read.trim_end_matches('Z'))
        };
        if !text.contains(self.read.get(..4).unwrap_or_default()) {
            return Vec::new();
        } else if is_same(text) {
            return vec![fit(0, json!({}))];
        } else if text.len() <= 10 && !text.contains(char::is_alphabetic) && text.len() >= 8 {
            return DATE_FORMATS.map(|format| fit(2, json!({"format": format}))).into();
        }
        let within = |shape: &Regex| {
            let found: Vec<_> = shape.find_iter(text).collect();
            let part = found.iter().find(|own| is_same(own.as_str()));
            part.map(|part| parts::for_shape(text, part.range(), shape.as_str(), found.len() == 1))
                .unwrap_or_default()
        };
        SHAPES
            .iter()
            .skip(1)
            .flat_map(within)
            .map(|(cost, regex)| fit(cost + text.len() as u32 / 40, json!({"regex": regex})))
            .collect()
    }
}
