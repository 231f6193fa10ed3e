//! Records as a caller wants them: cut down to some keys, with proxied pictures, or in a batch.

use futures_util::future::join_all;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use sitely_api::{Proxied, RecordBatch, RecordResult, RecordResults};
use sitely_site::quoted;

use super::auth::Caller;
use super::{batch, pictures};
use crate::base::{ApiError, input};
use crate::context::Context;
use crate::readings::record::{self, StoredRecord, Want, store};
use crate::readings::through::Served;

/// Without them it would not be a record.
const REQUIRED: &str = "opensite url canonical site kind title fetched_at status source";
const OPTIONAL: &str =
    "description image language author tags feeds published_at modified_at cards jsonld sitely";
/// The keys under `sitely`.
const DETAILS: &str = "sources tags redirects refreshed bytes truncated noindex pictures icon video audio player cause reason \
    problems advice changes earlier_changes stale proxied";
/// A caller must not miss that a record is old, nor what it has asked to be added.
const ALWAYS_KEPT_DETAILS: &str = "stale proxied";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|own| own == name)
}

/// What a caller wants of a record.
pub(crate) struct RecordOptions {
    fields: Option<Vec<String>>,
    proxy: bool,
}

impl RecordOptions {
    /// Each of `fields` may be several, separated by commas.
    pub(crate) fn new(fields: Option<Vec<String>>, proxy: bool) -> Result<Self, ApiError> {
        let names = |list: Vec<String>| {
            let names =
                list.iter().flat_map(|own| own.split([',', ' '])).filter(|name| !name.is_empty());
            names.map(str::to_owned).collect::<Vec<_>>()
        };
        let fields = fields.map(names);
        let is_known = |name: &&String| match name.strip_prefix("sitely.") {
            Some(detail) => is_among(DETAILS, detail),
            None => is_among(REQUIRED, name) || is_among(OPTIONAL, name),
        };
        if let Some(unknown) = fields.iter().flatten().find(|name| !is_known(name)) {
            return Err(ApiError::invalid_option(format_args!(
                "a record has no field {}. `fields` takes {}, and after `sitely.` {}",
                quoted(unknown),
                OPTIONAL.replace(' ', ", "),
                DETAILS.replace(' ', ", ")
            )));
        }
        Ok(Self { fields, proxy })
    }

    /// The record as JSON.
    pub(crate) fn answer(
        &self,
        cx: &Context<'_>,
        Served { row, stale, .. }: Served<StoredRecord>,
    ) -> String {
        if self.fields.is_none() && !self.proxy {
            return row.answer(stale);
        }
        let mut record = row.to_json(stale);
        if self.proxy && record["sitely"].is_object() {
            let address = |image: &Value| {
                let url = image["url"].as_str()?.parse().ok()?;
                Some(pictures::address(cx, cx.key_hash(), &url, row.checked_at))
            };
            let (image, icon) = (address(&record["image"]), address(&record["sitely"]["icon"]));
            record["sitely"]["proxied"] =
                json!(Proxied { image, icon, expires_at: pictures::expiry(cx) });
        }
        if let (Some(fields), Some(keys)) = (&self.fields, record.as_object_mut()) {
            let is_wanted = |name: &str| fields.iter().any(|own| own == name);
            let mut has_details = false;
            if let Some(Value::Object(details)) =
                keys.get_mut("sitely").filter(|_| !is_wanted("sitely"))
            {
                details.retain(|name, _| {
                    is_among(ALWAYS_KEPT_DETAILS, name) || is_wanted(&format!("sitely.{name}"))
                });
                has_details = !details.is_empty();
            }
            keys.retain(|name, _| {
                is_among(REQUIRED, name) || is_wanted(name) || name == "sitely" && has_details
            });
        }
        record.to_string()
    }
}

/// With `list`, it may be listed to people without a key.
pub(crate) async fn serve(
    cx: &Context<'_>,
    url: &str,
    want: Want,
    list: bool,
) -> Result<Served<StoredRecord>, ApiError> {
    let url = input::url(url)?;
    let served = record::serve(cx, &url, want).await?;
    if list {
        store::make_public(cx, &url).await?;
    }
    Ok(served)
}

/// Each fails alone.
pub(crate) async fn serve_all(
    cx: &Context<'_>,
    caller: &Caller,
    RecordBatch { urls, fields, proxy, list }: RecordBatch,
) -> Result<RecordResults, ApiError> {
    let options = RecordOptions::new(fields, proxy.unwrap_or_default())?;
    let more = batch::admit(cx, caller, urls.len()).await?;
    let result = async |(index, url): (u32, String)| {
        let served = if index > more.granted {
            Err(more.refusal(cx).into())
        } else {
            serve(cx, &url, Want::Fresh, list.unwrap_or_default()).await
        };
        cx.count(|usage| usage.errors += i64::from(served.is_err()));
        match served {
            Ok(served) => RecordResult {
                url,
                record: RawValue::from_string(options.answer(cx, served)).ok(),
                error: None,
            },
            Err(error) => RecordResult { url, record: None, error: Some(error.body) },
        }
    };
    Ok(RecordResults { results: join_all((0..).zip(urls).map(result)).await })
}
