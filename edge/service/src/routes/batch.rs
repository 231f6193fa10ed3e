//! `POST /v1/extract`: several extractions side by side, each of which fails alone.

use futures_util::future::join_all;
use http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sitely_site::{Params, quoted};

use super::Input;
use crate::answer::{Answer, ApiError, json};
use crate::call::Call;
use crate::extract::{self, Address, Envelope, ExtractRequest, Options};

#[derive(Deserialize)]
struct Batch {
    requests: Vec<Value>,
}

#[derive(Serialize)]
struct Results<'s> {
    results: Vec<Envelope<'s>>,
}

pub(super) async fn batch(call: &Call<'_>, mut input: Input<'_>) -> Answer {
    let Batch { requests } = input.json(call).await?;
    let limit = call.settings.max_batch_entries;
    if requests.len() > limit {
        let message = format_args!(
            "the batch has {} entries, more than the limit of {limit} (BATCH_MAX_ENTRIES)",
            requests.len()
        );
        return Err(ApiError::bad_request("batch_too_large", message));
    }
    call.journal.log("entries", requests.len());
    // The request itself has paid for the first entry.
    let units = requests.len().saturating_sub(1) as u32;
    let more = call.caller()?.spend(call, units, Default::default()).await?;
    call.count(|usage| usage.requests += i64::from(units));
    let answer = async |(index, entry): (u32, Value)| {
        if index > more.granted {
            return Envelope::unmatched(more.refusal(call), call.now());
        }
        let extracted = async { extract::extract(call, &request_of(entry)?).await };
        extracted.await.unwrap_or_else(|error| Envelope::refused(error, call.now()))
    };
    let results = join_all((0..).zip(requests).map(answer)).await;
    results.iter().for_each(|envelope| envelope.count(call));
    Ok(json(StatusCode::OK, &Results { results }))
}

/// An entry's options stand beside its address, or under `options`.
fn request_of(entry: Value) -> Result<ExtractRequest, ApiError> {
    let mut entry = object("an entry", Some(entry))?;
    let params = as_text(object("`params`", entry.remove("params"))?)?;
    let nested = object("`options`", entry.remove("options"))?;
    let mut rest = as_text(entry.into_iter().chain(nested).collect())?;
    let options = Options::take_from(&mut rest)?;
    let address = match (rest.remove("url"), rest.remove("site"), rest.remove("resource")) {
        (Some(url), None, None) if params.is_empty() => Address::Url(url),
        (None, Some(site), Some(resource)) => {
            Address::Resource { site, resource, params, version: rest.remove("version") }
        }
        _ => {
            return Err(invalid(
                "an entry has either `url`, or `site` and `resource` with `params`",
            ));
        }
    };
    match rest.keys().next() {
        Some(unknown) => Err(ApiError::bad_request(
            "invalid_option",
            format_args!("there is no option {}", quoted(unknown)),
        )),
        None => Ok(ExtractRequest { address, options, patient: true }),
    }
}

fn object(what: &str, value: Option<Value>) -> Result<Map<String, Value>, ApiError> {
    match value {
        None | Some(Value::Null) => Ok(Map::new()),
        Some(Value::Object(object)) => Ok(object),
        Some(_) => Err(invalid(format_args!("{what} must be an object"))),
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
        None => {
            Err(invalid(format_args!("{} must be text, a number, true or false", quoted(&name))))
        }
    };
    object.into_iter().filter(|(_, value)| !value.is_null()).map(convert).collect()
}

fn invalid(message: impl std::fmt::Display) -> ApiError {
    ApiError::bad_request("invalid_entry", message)
}
