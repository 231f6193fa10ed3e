//! A request for typed data, from a query or from a batch's entry.

use serde_json::{Map, Value};
use sitely_api::ExtractOptions;
use sitely_site::{Params, parse_duration, quoted};

use crate::base::{ApiError, input};

pub(crate) struct ExtractRequest {
    pub(super) address: Address,
    pub(super) options: ExtractOptions,
    pub(super) is_in_batch: bool,
}

pub(super) enum Address {
    Url(String),
    Resource { site: String, resource: String, params: Params, version: Option<String> },
}

impl ExtractRequest {
    pub(crate) fn by_url(query: &str) -> Result<Self, ApiError> {
        let (options, mut params) = options_in(query)?;
        let url = params.remove("url").unwrap_or_default();
        match params.keys().next() {
            Some(unknown) => Err(input::unknown_option(unknown, true)),
            None => Ok(Self { address: Address::Url(url), options, is_in_batch: false }),
        }
    }

    /// The query holds the options and the params of the resource's URL pattern.
    pub(crate) fn by_resource(
        site: String,
        resource: String,
        version: Option<String>,
        query: &str,
    ) -> Result<Self, ApiError> {
        let (options, params) = options_in(query)?;
        let address = Address::Resource { site, resource, params, version };
        Ok(Self { address, options, is_in_batch: false })
    }

    /// An entry's options stand beside its address, or under `options`.
    pub(crate) fn from_entry(entry: Value) -> Result<Self, ApiError> {
        let mut entry = object("an entry", Some(entry))?;
        let params = as_text(object("`params`", entry.remove("params"))?)?;
        let nested = object("`options`", entry.remove("options"))?;
        let mut rest = as_text(entry.into_iter().chain(nested).collect())?;
        let options = take_options(&mut rest)?;
        let address = match (rest.remove("url"), rest.remove("site"), rest.remove("resource")) {
            (Some(url), None, None) if params.is_empty() => Address::Url(url),
            (None, Some(site), Some(resource)) => {
                Address::Resource { site, resource, params, version: rest.remove("version") }
            }
            _ => {
                let message = "an entry has either `url`, or `site` and `resource` with `params`";
                return Err(invalid_entry(message));
            }
        };
        match rest.keys().next() {
            Some(unknown) => Err(input::unknown_option(unknown, false)),
            None => Ok(Self { address, options, is_in_batch: true }),
        }
    }
}

/// Also returns the parameters that are not options.
fn options_in(query: &str) -> Result<(ExtractOptions, Params), ApiError> {
    let mut params = Params::new();
    for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
        match params.get_mut(name.as_ref()) {
            None => drop(params.insert(name.into(), value.into())),
            Some(earlier) if name == "resources" => earlier.extend([",", &value]),
            Some(earlier) if *earlier == value => {}
            Some(_) => {
                return Err(ApiError::invalid_option(format_args!(
                    "{} is given twice",
                    quoted(&name)
                )));
            }
        }
    }
    Ok((take_options(&mut params)?, params))
}

fn take_options(params: &mut Params) -> Result<ExtractOptions, ApiError> {
    let count = |text: String| {
        let count = text.trim().parse().ok().filter(|count| *count > 0);
        count.ok_or_else(|| {
            ApiError::invalid_option(format_args!(
                "`maxPages` is a whole number from 1, not {}",
                quoted(&text)
            ))
        })
    };
    let max_pages = params.remove("maxPages").map(count).transpose()?;
    let mut flag = |name: &str, default: bool| match params
        .remove(name)
        .map(|text| text.trim().to_ascii_lowercase())
        .as_deref()
    {
        None => Ok(default),
        Some("true" | "1" | "") => Ok(true),
        Some("false" | "0") => Ok(false),
        Some(other) => Err(ApiError::invalid_option(format_args!(
            "`{name}` is true or false, not {}",
            quoted(other)
        ))),
    };
    let (fresh, accept_stale, explain) =
        (flag("fresh", false)?, flag("acceptStale", true)?, flag("explain", false)?);
    let paginate = flag("paginate", max_pages.is_some())?;
    let max_age = params.remove("maxAge").map(|text| parse_duration(&text)).transpose();
    let resources = params.remove("resources").unwrap_or_default();
    Ok(ExtractOptions {
        fresh,
        max_age: max_age
            .map_err(|error| ApiError::invalid_option(format_args!("`maxAge`: {error}")))?,
        accept_stale,
        locale: params.remove("locale"),
        resources: resources
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(String::from)
            .collect(),
        explain,
        paginate,
        max_pages,
        cursor: params.remove("cursor").filter(|cursor| !cursor.is_empty()),
    })
}

fn object(what: &str, value: Option<Value>) -> Result<Map<String, Value>, ApiError> {
    match value {
        None | Some(Value::Null) => Ok(Map::new()),
        Some(Value::Object(object)) => Ok(object),
        Some(_) => Err(invalid_entry(format_args!("{what} must be an object"))),
    }
}

/// Each value as a query string would have it, so that both ways of asking are read by the same code.
fn as_text(object: Map<String, Value>) -> Result<Params, ApiError> {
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

fn invalid_entry(message: impl std::fmt::Display) -> ApiError {
    ApiError::bad_request("invalid_entry", message)
}
