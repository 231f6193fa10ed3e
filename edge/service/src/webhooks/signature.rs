//! Secrets, and the headers that they sign.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use http::{HeaderMap, HeaderName, HeaderValue};
use sha2::Sha256;

const PREFIX: &str = "whsec_";

pub(super) fn new_secret(random: [u8; 32]) -> String {
    format!("{PREFIX}{}", STANDARD.encode(random))
}

pub(super) fn key_of(secret: &str) -> Option<Vec<u8>> {
    STANDARD.decode(secret.strip_prefix(PREFIX)?).ok()
}

/// A secret that is not in the specification's form is the key as it stands.
pub(crate) fn signed_headers(secret: &str, id: &str, seconds: i64, body: &str) -> HeaderMap {
    let mac = Hmac::<Sha256>::new_from_slice(&key_of(secret).unwrap_or(secret.into()));
    let tag =
        mac.map(|mac| mac.chain_update(format!("{id}.{seconds}.{body}")).finalize().into_bytes());
    let headers = [
        ("content-type", "application/json".to_owned()),
        ("webhook-id", id.to_owned()),
        ("webhook-timestamp", seconds.to_string()),
        ("webhook-signature", format!("v1,{}", STANDARD.encode(tag.unwrap_or_default()))),
    ];
    let header =
        |(name, value)| Some((HeaderName::from_static(name), HeaderValue::try_from(value).ok()?));
    headers.into_iter().filter_map(header).collect()
}
