//! A session: a browser that has signed in with a key. Nothing of it is stored. Its token holds the second at
//! which it expires and the key's hash, sealed to the tenant, so it ends when the key does.

use std::time::Duration;

use sitely_kv_adapters::after;

use super::{ApiKey, Caller};
use crate::base::ApiError;
use crate::context::{Context, Seal};

pub(crate) const LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);

fn seal(cx: &Context<'_>) -> Seal {
    Seal::new(cx, "session", &[cx.tenant.id.as_bytes()])
}

/// The token of a new session.
pub(crate) async fn begin(cx: &Context<'_>, key: &str) -> Result<String, ApiError> {
    let key_hash = ApiKey::verified(cx, key).ok_or_else(ApiError::invalid_key)?.hash();
    let expires = after(cx.now(), LIFETIME).as_second().to_be_bytes();
    let token =
        seal(cx).close(&[&expires[..], &hex::decode(&key_hash).unwrap_or_default()].concat());
    Caller { key_hash, counted: Default::default() }.consumer_id(cx).await.map(|_| token)
}

/// The hash of the key behind a token, unless that is forged, expired or another tenant's.
pub(crate) fn key_hash(cx: &Context<'_>, token: &str) -> Option<String> {
    let payload = seal(cx).open(token)?;
    let (expires, key_hash) = payload.split_first_chunk()?;
    (cx.now().as_second() < i64::from_be_bytes(*expires)).then(|| hex::encode(key_hash))
}
