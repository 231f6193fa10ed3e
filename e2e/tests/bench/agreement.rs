//! Whether a peer and the product did the same work. Each gives a share from 0 to 1, over all the pages.

use std::collections::HashSet;

use serde_json::Value;
use sitely_values::{DateNotation, date};

fn share(checks: impl Iterator<Item = bool>) -> f64 {
    let checks: Vec<_> = checks.collect();
    checks.iter().filter(|holds| **holds).count() as f64 / checks.len() as f64
}

/// Without spacing, case and marks.
fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Each with its path, less the places in lists.
fn leaves(path: &str, json: &Value) -> Vec<String> {
    let own = match json {
        Value::Null => return Vec::new(),
        Value::Array(items) => return items.iter().flat_map(|item| leaves(path, item)).collect(),
        Value::Object(keys) => {
            return keys
                .iter()
                .flat_map(|(key, value)| leaves(&format!("{path}.{key}"), value))
                .collect();
        }
        Value::String(text) => {
            let time = Some(text)
                .filter(|text| text.len() < 40)
                .and_then(|text| date(text, &DateNotation::default(), None).ok());
            time.map_or_else(|| letters(text), |time| format!("{time:.19}"))
        }
        other => other.as_f64().map_or(other.to_string(), |number| number.to_string()),
    };
    vec![format!("{path}={own}")]
}

/// The share of one's values that the other gives too.
pub fn of_values(one: &[Value], other: &[Value]) -> f64 {
    share(one.iter().zip(other).flat_map(|(one, other)| {
        let given: HashSet<_> = leaves("", other).into_iter().collect();
        leaves("", one).into_iter().map(move |leaf| given.contains(&leaf))
    }))
}

/// The share of the pages on which one title holds the other.
pub fn of_titles(records: &[Value], theirs: &[Value]) -> f64 {
    share(records.iter().zip(theirs).map(|(one, other)| {
        let [one, other] =
            [one, other].map(|own| letters(own["title"].as_str().unwrap_or_default()));
        one.is_empty() == other.is_empty() && (one.contains(&other) || other.contains(&one))
    }))
}

/// The share of the records' Open Graph tags that HTMLRewriter has collected too.
pub fn of_tags(records: &[Value], theirs: &[Value]) -> f64 {
    share(records.iter().zip(theirs).flat_map(|(record, tags)| {
        let collected = tags["metas"].to_string().to_lowercase();
        record["cards"]["og"]
            .as_object()
            .into_iter()
            .flatten()
            .map(move |(key, _)| collected.contains(&format!("og:{}", key.to_lowercase())))
    }))
}

/// The share of the words in the peer's text that the Markdown has too.
pub fn of_words(contents: &[Value], theirs: &[Value]) -> f64 {
    let words = |json: &Value| {
        json.as_str()
            .unwrap_or_default()
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect::<Vec<_>>()
    };
    share(contents.iter().zip(theirs).flat_map(|(content, text)| {
        let ours: HashSet<_> = words(&content["markdown"]).into_iter().collect();
        words(text).into_iter().map(move |word| ours.contains(&word))
    }))
}
