//! Where the events of a job or a watch are sent, and how that has gone.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ErrorBody, Time};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "`webhook` is a URL, or an object with `url` and perhaps `secret`")]
pub enum NewWebhook {
    Url(String),
    WithSecret(WebhookAddress),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WebhookAddress {
    pub url: String,
    /// `whsec_` and 24 to 64 bytes in base64. By default a new one is made.
    pub secret: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Webhook {
    pub url: String,
    /// What its events are signed with. It is shown only when the job or the watch is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    /// The latest ten, newest first.
    pub deliveries: Vec<Delivery>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    /// Its `webhook-id`.
    pub id: String,
    pub status: DeliveryStatus,
    pub created_at: Time,
    pub attempts: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_attempt_at: Option<Time>,
    /// Why the last attempt failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorBody>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DeliveryStatus {
    Pending,
    Delivered,
    Failed,
}
