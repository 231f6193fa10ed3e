//! `SECRETS_KEY`, under which tenants' secrets are encrypted. It is a setting, so a copy of the database opens none.

use chacha20poly1305::aead::{Aead, Payload};
use chacha20poly1305::{KeyInit, XChaCha20Poly1305};
use sha2::{Digest, Sha256};

const MIN_KEY_BYTES: usize = 32;
const NONCE_BYTES: usize = 24;

/// The first encrypts, and any decrypts, so that a key can be replaced.
#[derive(Clone, Default)]
pub(crate) struct SecretsKeys(Vec<XChaCha20Poly1305>);

impl SecretsKeys {
    pub(super) fn new<'k>(keys: impl Iterator<Item = &'k str>) -> Result<Self, &'static str> {
        let cipher = |key: &str| {
            let digest: [u8; 32] = Sha256::digest(key).into();
            (key.len() >= MIN_KEY_BYTES).then(|| XChaCha20Poly1305::new(&digest.into()))
        };
        (keys.map(cipher).collect::<Option<_>>().map(Self))
            .ok_or("32 random characters or more, or several such keys separated by commas")
    }

    /// `None` without a key. It opens only with the same `context`.
    pub(crate) fn seal(&self, secret: &str, context: &str, random: [u8; 32]) -> Option<String> {
        let nonce = *random.first_chunk::<NONCE_BYTES>()?;
        let payload = Payload { msg: secret.as_bytes(), aad: context.as_bytes() };
        Some(hex::encode(
            [&nonce[..], &self.0.first()?.encrypt(&nonce.into(), payload).ok()?].concat(),
        ))
    }

    pub(crate) fn open(&self, sealed: &str, context: &str) -> Option<String> {
        let bytes = hex::decode(sealed).ok()?;
        let (nonce, msg) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        let open = |cipher: &XChaCha20Poly1305| {
            cipher.decrypt(&(*nonce).into(), Payload { msg, aad: context.as_bytes() }).ok()
        };
        String::from_utf8(self.0.iter().find_map(open)?).ok()
    }
}
