//! The operator's routes.

use http::StatusCode;
use serde_json::json;

use super::Input;
use super::records::{host_named, url_in};
use crate::answer::{self, Answer, ApiError};
use crate::call::Call;
use crate::maintenance;
use crate::opensite::Index;

pub(super) async fn maintenance(call: &Call<'_>, _: Input<'_>) -> Answer {
    Ok(answer::json(StatusCode::OK, &maintenance::run_slice(call).await?))
}

pub(super) async fn delete_records(call: &Call<'_>, input: Input<'_>) -> Answer {
    let (url, host) = match input.options(["url", "site"])? {
        [url @ Some(_), None] => (Some(url_in(url)?), None),
        [None, Some(site)] => (None, Some(host_named(&site)?)),
        _ => return Err(ApiError::bad_request("invalid_option", "give either `url` or `site`")),
    };
    let deleted = Index::of(call).await?.delete(url.as_ref(), host.as_deref()).await;
    let (deleted, more) = deleted.map_err(|error| call.unavailable(error))?;
    Ok(answer::json(StatusCode::OK, &json!({"deleted": deleted, "more": more})))
}
