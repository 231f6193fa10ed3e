//! Where events go, and what its owner is shown of it.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use sitely_api::{Delivery, DeliveryStatus, ErrorBody, NewWebhook, Time, Webhook, WebhookAddress};
use sitely_kv_adapters::{Row, StoreError};
use sitely_site::parse_url;
use url::Url;

use super::signature::{key_of, new_secret};
use crate::base::ApiError;
use crate::context::Context;

const KEY_BYTES: RangeInclusive<usize> = 24..=64;

/// A webhook, as it is stored.
#[derive(Serialize, Deserialize)]
pub(crate) struct Endpoint {
    pub(super) url: Url,
    pub(super) secret: String,
}

impl Endpoint {
    /// Checks a caller's webhook, and returns it as the JSON to store.
    pub(crate) fn accept(cx: &Context<'_>, new: NewWebhook) -> Result<String, ApiError> {
        let invalid = |why: String| {
            ApiError::bad_request("invalid_webhook", format_args!("`webhook`: {why}"))
        };
        let WebhookAddress { url, secret } = match new {
            NewWebhook::Url(url) => WebhookAddress { url, secret: None },
            NewWebhook::WithSecret(address) => address,
        };
        let url = parse_url(&url).map_err(|error| invalid(error.to_string()))?;
        if cx.settings.fetch.allowed_hosts.judge(&url)? {
            cx.may_read_any_url()?;
        }
        let secret = secret.unwrap_or_else(|| new_secret(cx.platform.runtime.random()));
        if !key_of(&secret).is_some_and(|key| KEY_BYTES.contains(&key.len())) {
            return Err(invalid(
                "its `secret` is `whsec_` and 24 to 64 bytes in base64".to_owned(),
            ));
        }
        Ok(serde_json::json!(Self { url, secret }).to_string())
    }
}

/// The two columns that [`describe`] reads, of a table with `id` and `webhook`.
macro_rules! webhook_columns {
    ($table:literal) => {
        concat!(
            "webhook, (SELECT json_group_array(json_array(id, created_at, due_at, attempts, json(error))) FROM (
                 SELECT * FROM deliveries WHERE source_id = ",
            $table,
            ".id ORDER BY created_at DESC LIMIT 10))"
        )
    };
}

pub(crate) use webhook_columns;

/// From [`webhook_columns`], which start at `column`.
pub(crate) fn describe(
    row: &Row,
    column: usize,
    shows_secret: bool,
) -> Result<Option<Webhook>, StoreError> {
    type Stored = (String, i64, Option<i64>, u32, Option<ErrorBody>);
    let Some(Endpoint { url, secret }) = row.optional_json(column)? else { return Ok(None) };
    let delivery = |(id, created_at, due_at, attempts, error): Stored| Delivery {
        id,
        status: match (due_at, &error) {
            (Some(_), _) => DeliveryStatus::Pending,
            (None, Some(_)) => DeliveryStatus::Failed,
            (None, None) => DeliveryStatus::Delivered,
        },
        created_at: Time::from_millisecond(created_at),
        attempts,
        next_attempt_at: due_at.map(Time::from_millisecond),
        error,
    };
    let deliveries = row.json::<Vec<Stored>>(column + 1)?.into_iter().map(delivery).collect();
    Ok(Some(Webhook { url: url.into(), secret: shows_secret.then_some(secret), deliveries }))
}
