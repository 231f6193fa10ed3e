//! A key is `sitely_sk_` and, in base64url, a key version, 24 random bytes and a 16-byte tag over
//! those and the tenant. A forged key fails on its tag, before any storage call. Only its hash is stored.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, Mac};
use sha2::{Digest, Sha256};

use crate::context::Context;
use crate::state::STORED_KEY_VERSION;

const KEY_PREFIX: &str = "sitely_sk_";
const RANDOM_BYTES: usize = 24;
const TAG_BYTES: usize = 16;

pub(crate) struct ApiKey(pub(crate) String);

impl ApiKey {
    pub(crate) fn mint(cx: &Context<'_>) -> Self {
        let mut bytes =
            [&[STORED_KEY_VERSION], &cx.platform.runtime.random()[..RANDOM_BYTES]].concat();
        bytes.extend_from_slice(&mac(cx, &bytes).finalize().into_bytes()[..TAG_BYTES]);
        Self(format!("{KEY_PREFIX}{}", URL_SAFE_NO_PAD.encode(bytes)))
    }

    pub(crate) fn verified(cx: &Context<'_>, text: &str) -> Option<Self> {
        let bytes = URL_SAFE_NO_PAD.decode(text.strip_prefix(KEY_PREFIX)?).ok()?;
        let (signed, tag) =
            bytes.split_at_checked(1 + RANDOM_BYTES).filter(|(_, tag)| tag.len() == TAG_BYTES)?;
        mac(cx, signed).verify_truncated_left(tag).ok().map(|()| Self(text.to_owned()))
    }

    pub(crate) fn hash(&self) -> String {
        hex::encode(Sha256::digest(&self.0))
    }
}

/// Always under the stored key, so that no change of settings can lock a key out.
fn mac(cx: &Context<'_>, signed: &[u8]) -> Hmac<Sha256> {
    cx.snapshot.stored_mac("api-key").chain_update(&cx.tenant.id).chain_update(signed)
}
