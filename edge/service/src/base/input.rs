//! Checks of what people type, which several operations share.

use sitely_site::{parse_url, quoted};
use url::Url;

use super::ApiError;

/// The longest address that mail can be sent to. Names and labels get as much.
const MAX_LINE_BYTES: usize = 254;

pub(crate) fn url(text: &str) -> Result<Url, ApiError> {
    if text.trim().is_empty() {
        let message = "the `url` parameter is missing or empty, so there is no host to ask";
        return Err(ApiError::bad_request("invalid_url", message));
    }
    parse_url(text).map_err(|error| ApiError::bad_request("invalid_url", error))
}

/// A host and its port, as the index spells them.
pub(crate) fn host(text: &str) -> Result<String, ApiError> {
    let url = parse_url(text).or_else(|_| url(&format!("https://{text}")))?;
    Ok(url.authority().to_owned())
}

/// `*`, or an origin as browsers spell it.
pub(crate) fn parse_origin(text: &str) -> Option<String> {
    let text = text.trim();
    let url = parse_url(text)
        .ok()
        .filter(|url| url.path() == "/" && url.query().is_none() && !url.as_str().contains('*'));
    url.map(|url| url.origin().ascii_serialization()).or((text == "*").then(|| text.to_owned()))
}

pub(crate) fn is_one_line(text: &str) -> bool {
    text.len() <= MAX_LINE_BYTES && !text.contains(char::is_control)
}

/// Trims an optional field called `name`. If it is not one line, the error is of this `kind`.
pub(crate) fn one_line(
    text: Option<String>,
    name: &str,
    kind: &'static str,
) -> Result<Option<String>, ApiError> {
    let text = text.map(|text| text.trim().to_owned());
    let message = format_args!("`{name}` is one line of at most {MAX_LINE_BYTES} bytes");
    text.as_deref()
        .is_none_or(is_one_line)
        .then_some(text)
        .ok_or_else(|| ApiError::bad_request(kind, message))
}

/// The option called `name`, as a query gives it.
pub(crate) fn flag(name: &str, text: Option<String>, default: bool) -> Result<bool, ApiError> {
    match text.map(|text| text.trim().to_ascii_lowercase()).as_deref() {
        None => Ok(default),
        Some("true" | "1" | "") => Ok(true),
        Some("false" | "0") => Ok(false),
        Some(other) => Err(ApiError::invalid_option(format_args!(
            "`{name}` is true or false, not {}",
            quoted(other)
        ))),
    }
}

/// A listing's `limit`.
pub(crate) fn limit(text: Option<String>, default: usize, most: usize) -> Result<usize, ApiError> {
    let limit = text.map_or(Some(default), |text| text.trim().parse().ok());
    limit.filter(|limit| (1..=most).contains(limit)).ok_or_else(|| {
        ApiError::invalid_option(format_args!("`limit` is a whole number from 1 to {most}"))
    })
}

pub(crate) fn unknown_option(name: &str, beside_url: bool) -> ApiError {
    let advice = if beside_url { "; if it is part of `url`, percent-encode `url`" } else { "" };
    ApiError::invalid_option(format_args!("there is no option {}{advice}", quoted(name)))
}

pub(crate) fn invalid_body(error: serde_json::Error) -> ApiError {
    let message = format!("the body is not the JSON expected: {:.300}", error.to_string());
    ApiError::bad_request("invalid_body", message)
}
