//! Tokens that a caller holds but cannot alter: in base64url, a key version, a 16-byte tag and a payload.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, Mac};
use sha2::Sha256;

use super::Context;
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
}
