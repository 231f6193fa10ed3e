//! The options of a reading, from a query or from a batch's entry.

use std::time::Duration;

use serde_json::{Map, Value};
use sitely_site::{Params, parse_duration, quoted};

use crate::base::{ApiError, input};

/// A query's parameters. The one that is a `list` may be given several times.
pub(super) fn params_in(query: &str, list: &str) -> Result<Params, ApiError> {
    let mut params = Params::new();
    for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
        match params.get_mut(name.as_ref()) {
            None => drop(params.insert(name.into(), value.into())),
            Some(earlier) if name == list => earlier.extend([",", &value]),
            Some(earlier) if *earlier == value => {}
            Some(_) => {
                return Err(ApiError::invalid_option(format_args!(
                    "{} is given twice",
                    quoted(&name)
                )));
            }
        }
    }
    Ok(params)
}

/// An entry's options stand beside its address, or under `options`.
pub(super) fn params_of(mut entry: Map<String, Value>) -> Result<Params, ApiError> {
    let nested = object("`options`", entry.remove("options"))?;
    as_text(entry.into_iter().chain(nested).collect())
}

pub(super) fn take_flag(params: &mut Params, name: &str, default: bool) -> Result<bool, ApiError> {
    input::flag(name, params.remove(name), default)
}

pub(super) fn take_max_age(params: &mut Params) -> Result<Option<Duration>, ApiError> {
    let max_age = params.remove("maxAge").map(|text| parse_duration(&text)).transpose();
    max_age.map_err(|error| ApiError::invalid_option(format_args!("`maxAge`: {error}")))
}

pub(super) fn take_list(params: &mut Params, name: &str) -> Vec<String> {
    let list = params.remove(name).unwrap_or_default();
    list.split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect()
}

pub(super) fn object(what: &str, value: Option<Value>) -> Result<Map<String, Value>, ApiError> {
    match value {
        None | Some(Value::Null) => Ok(Map::new()),
        Some(Value::Object(object)) => Ok(object),
        Some(_) => Err(invalid_entry(format_args!("{what} must be an object"))),
    }
}

/// Each value as a query string would have it, so that both ways of asking are read by the same code.
pub(super) fn as_text(object: Map<String, Value>) -> Result<Params, ApiError> {
    let text = |value: &Value| match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Array(names) => {
            Some(names.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?.join(","))
        }
        Value::Null | Value::Object(_) => None,
    };
    let convert = |(name, value): (String, Value)| match text(&value) {
        Some(text) => Ok((name, text)),
        None => Err(invalid_entry(format_args!(
            "{} must be text, a number, true or false",
            quoted(&name)
        ))),
    };
    object.into_iter().filter(|(_, value)| !value.is_null()).map(convert).collect()
}

pub(super) fn invalid_entry(message: impl std::fmt::Display) -> ApiError {
    ApiError::bad_request("invalid_entry", message)
}
