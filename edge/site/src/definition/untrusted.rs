//! The limits on a definition that a stranger may have written. They are checked before it is compiled.

use regex::RegexBuilder;
use serde_json::Value;

use super::{Definition, Mistakes};
use crate::entry::key_path;

/// What is counted, and its limit.
const COUNTS: [(&str, usize); 7] = [
    ("selectors", 500),
    ("pages", 50),
    ("fields", 1000),
    ("sources", 3000),
    ("regexes", 100),
    ("hostnames", 500),
    ("fixtures", 200),
];
const MAX_TEXT_BYTES: usize = 2048;
const MAX_GRAPHQL_BYTES: usize = 16 * 1024;
const MAX_LIST_ITEMS: usize = 500;
const MAX_REGEX_BYTES: usize = 500;
const MAX_COMPILED_REGEX_BYTES: usize = 128 * 1024;

#[derive(Default)]
struct Tally {
    counts: [usize; COUNTS.len()],
}

/// What a table's keys are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keys {
    OfTheFormat,
    /// The author's own, each for a field or a page.
    Names,
    /// The author's own, each for a regex.
    Params,
    Data,
}

impl Definition {
    /// Holds a definition to the limits on an uploaded one.
    ///
    /// # Errors
    /// The first limit that it goes past.
    pub fn check_limits(&self) -> Result<(), Mistakes> {
        let site = &self.value["site"];
        let length = |list: &Value| list.as_array().map_or(1, Vec::len);
        let mut tally = Tally::default();
        let hostnames = (length(&site["origins"]) + length(&site["aliases"]))
            * if site["locales"]["source"] == "host" {
                length(&site["locales"]["values"])
            } else {
                1
            };
        tally
            .count("hostnames", hostnames)
            .and_then(|()| tally.visit("", &self.value, Keys::OfTheFormat))
            .map_err(|message| Mistakes::one(None, message))
    }
}

impl Tally {
    fn count(&mut self, what: &str, more: usize) -> Result<(), String> {
        let Some((count, (_, limit))) =
            self.counts.iter_mut().zip(COUNTS).find(|(_, (name, _))| *name == what)
        else {
            return Ok(());
        };
        *count += more;
        if *count > limit {
            Err(format!("an uploaded package has at most {limit} {what}"))
        } else {
            Ok(())
        }
    }

    fn visit(&mut self, path: &str, value: &Value, keys: Keys) -> Result<(), String> {
        match value {
            Value::String(text)
                if path.ends_with(".graphql.query") && text.len() <= MAX_GRAPHQL_BYTES =>
            {
                Ok(())
            }
            Value::String(text) if text.len() > MAX_TEXT_BYTES => {
                Err(format!("{path}: a text has at most {MAX_TEXT_BYTES} bytes"))
            }
            Value::Array(items) if items.len() > MAX_LIST_ITEMS => {
                Err(format!("{path}: a list has at most {MAX_LIST_ITEMS} items"))
            }
            Value::Array(items) => items.iter().try_for_each(|item| self.visit(path, item, keys)),
            Value::Object(table) => table.iter().try_for_each(|(key, value)| {
                let path = key_path(path, &key[..key.floor_char_boundary(80)]);
                let within =
                    self.entry(key, value, keys).map_err(|message| format!("{path}: {message}"))?;
                self.visit(&path, value, within)
            }),
            _ => Ok(()),
        }
    }

    /// Returns what the keys within `value` are.
    fn entry(&mut self, key: &str, value: &Value, keys: Keys) -> Result<Keys, String> {
        let length = value
            .as_array()
            .map(Vec::len)
            .or(value.as_object().map(|table| table.len()))
            .unwrap_or(1);
        match (keys, key) {
            (Keys::Data, _)
            | (
                Keys::OfTheFormat,
                "const" | "default" | "map" | "request" | "fetch" | "namespaces",
            ) => {
                return Ok(Keys::Data);
            }
            (_, _) if key.len() > 100 => return Err("a name has at most 100 bytes".to_owned()),
            (Keys::Names, _) => self.sources(value)?,
            (Keys::Params, _) | (_, "regex") => self.regex(value)?,
            (_, "replace") => self.regex(&value[0])?,
            (_, "json") => json_path(value.as_str().unwrap_or_default())?,
            (_, "params") => return Ok(Keys::Params),
            (_, "fixtures") => return self.count("fixtures", length).map(|()| Keys::Data),
            (_, "pages") => return self.count("pages", length).map(|()| Keys::Names),
            (_, "fields" | "resources" | "values") if value.is_object() => {
                return self.count("fields", length).map(|()| Keys::Names);
            }
            (_, "from" | "validate" | "steps" | "check_response") => self.sources(value)?,
            (_, "css" | "each" | "drop" | "has") => self.count("selectors", 1)?,
            _ => {}
        }
        Ok(Keys::OfTheFormat)
    }

    /// A text among them is a selector.
    fn sources(&mut self, sources: &Value) -> Result<(), String> {
        let sources = sources.as_array().map_or(std::slice::from_ref(sources), Vec::as_slice);
        self.count("sources", sources.len())?;
        sources
            .iter()
            .filter(|source| source.is_string())
            .try_for_each(|_| self.count("selectors", 1))
    }

    /// One that is not valid is for the compiler to report.
    fn regex(&mut self, pattern: &Value) -> Result<(), String> {
        self.count("regexes", 1)?;
        let pattern = pattern.as_str().unwrap_or_default();
        let is_too_big = || {
            matches!(
                RegexBuilder::new(pattern).size_limit(MAX_COMPILED_REGEX_BYTES).build(),
                Err(regex::Error::CompiledTooBig(_))
            )
        };
        if pattern.len() > MAX_REGEX_BYTES || is_too_big() {
            return Err(format!(
                r"a regex has at most {MAX_REGEX_BYTES} bytes, and {MAX_COMPILED_REGEX_BYTES} when compiled; [0-9] and [a-z] are smaller than \d and \w"
            ));
        }
        Ok(())
    }
}

/// Each of these lets a path visit the same value many times over.
fn json_path(path: &str) -> Result<(), String> {
    let unquoted: String = path.split(['\'', '"']).step_by(2).collect();
    // With both kinds of quote, or an escape, the split above would not be the parser's.
    let plain = if path.contains('\\') || path.contains('\'') && path.contains('"') {
        path
    } else {
        &unquoted
    };
    if plain.matches("..").count() > 1 || plain.matches('$').count() > 1 || plain.contains(',') {
        return Err("in an uploaded package a JSONPath has one `..` at most, no union, and no `$` within a filter".to_owned());
    }
    Ok(())
}
