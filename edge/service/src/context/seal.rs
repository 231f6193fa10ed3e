//! Tokens that a caller holds but cannot alter: in base64url, a key version, a 16-byte tag and a payload.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, Mac};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::Sha256;

use super::Context;
use crate::base::ApiError;
use crate::state::{STORED_KEY_VERSION, derive_mac};

/// The key version that stands for `SIGNING_SECRET`.
const SETTING_KEY_VERSION: u8 = 0;
const TAG_BYTES: usize = 16;

pub(crate) struct Seal {
    version: u8,
    mac: Hmac<Sha256>,
}

impl Seal {
    /// A token opens only for the same `purpose` and the same things that it is `bound_to`.
    pub(crate) fn new(cx: &Context<'_>, purpose: &str, bound_to: &[&[u8]]) -> Self {
        let (version, mac) = match &cx.settings.signing_secret {
            Some(secret) => (SETTING_KEY_VERSION, derive_mac(secret.as_bytes(), purpose)),
            None => (STORED_KEY_VERSION, cx.snapshot.stored_mac(purpose)),
        };
        Self {
            version,
            mac: bound_to.iter().fold(mac, |mac, part| mac.chain_update(part).chain_update("\n")),
        }
    }

    pub(crate) fn close(&self, payload: &[u8]) -> String {
        let tag = self.mac.clone().chain_update(payload).finalize().into_bytes();
        URL_SAFE_NO_PAD.encode([&[self.version], &tag[..TAG_BYTES], payload].concat())
    }

    pub(crate) fn open(&self, token: &str) -> Option<Vec<u8>> {
        let bytes = URL_SAFE_NO_PAD.decode(token.trim()).ok()?;
        let (tag, payload) = bytes.strip_prefix(&[self.version])?.split_at_checked(TAG_BYTES)?;
        self.mac.clone().chain_update(payload).verify_truncated_left(tag).ok()?;
        Some(payload.to_vec())
    }

    /// A listing's cursor, which holds where it goes on.
    pub(crate) fn cursor(&self, position: &impl Serialize) -> String {
        self.close(&serde_json::to_vec(position).unwrap_or_default())
    }

    /// What a caller's cursor holds, if it gave one.
    pub(crate) fn position<T: DeserializeOwned>(
        &self,
        cursor: Option<&str>,
    ) -> Result<Option<T>, ApiError> {
        let message = "the cursor was altered, or is from another listing; start again without it";
        let open = |cursor: &str| serde_json::from_slice(&self.open(cursor)?).ok();
        cursor
            .map(|own| open(own).ok_or_else(|| ApiError::bad_request("invalid_cursor", message)))
            .transpose()
    }
}
