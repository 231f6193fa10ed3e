//! Cursors: where a walk goes on, signed so that a caller cannot aim it elsewhere.
//!
//! In base64url: a key version, a 16-byte tag, a count, that many marks of pages already seen, and the
//! URL. The tag also covers the tenant, the package's definition and the walk's first URL.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, Mac};
use sha2::{Digest, Sha256};
use sitely_fetch::{Failure, FailureKind};
use sitely_site::Target;

use super::Job;
use crate::snapshot::{STORED_KEY_VERSION, derive_mac};

/// The key version that stands for `SIGNING_SECRET`.
const SETTING_KEY_VERSION: u8 = 0;
const TAG_BYTES: usize = 16;
/// A loop is found if it comes back to one of this many latest pages, or to the first.
const MAX_MARKS: usize = 32;

/// Stands for a URL among the few that one walk has seen.
type Mark = [u8; 6];

/// Where a walk is.
pub(super) struct Position {
    pub(super) url: String,
    pub(super) trail: Trail,
}

/// The pages that a walk has seen, oldest first.
#[derive(Default)]
pub(super) struct Trail(Vec<Mark>);

impl Trail {
    pub(super) fn contains(&self, url: &str) -> bool {
        self.0.contains(&mark(url))
    }

    pub(super) fn add(&mut self, url: &str) {
        if self.0.len() >= MAX_MARKS {
            self.0.remove(1);
        }
        self.0.push(mark(url));
    }
}

fn mark(url: &str) -> Mark {
    let digest = Sha256::digest(url);
    std::array::from_fn(|index| digest[index])
}

impl Job<'_> {
    pub(super) fn sign(&self, first: &Target<'_>, Position { url, trail }: &Position) -> String {
        let payload = [&[trail.0.len() as u8], trail.0.as_flattened(), url.as_bytes()].concat();
        let (version, mac) = self.mac(first, &payload);
        URL_SAFE_NO_PAD
            .encode([&[version], &mac.finalize().into_bytes()[..TAG_BYTES], &payload].concat())
    }

    pub(super) fn verify(&self, first: &Target<'_>, cursor: &str) -> Result<Position, Failure> {
        let read = || {
            let bytes = URL_SAFE_NO_PAD.decode(cursor.trim()).ok()?;
            let (version, signed) = bytes.split_first()?;
            let (tag, payload) = signed.split_at_checked(TAG_BYTES)?;
            let (current, mac) = self.mac(first, payload);
            mac.verify_truncated_left(tag).ok().filter(|()| *version == current)?;
            let (count, rest) = payload.split_first()?;
            let (marks, url) = rest.split_at_checked(usize::from(*count) * size_of::<Mark>())?;
            Some(Position {
                url: String::from_utf8(url.to_vec()).ok()?,
                trail: Trail(marks.as_chunks().0.to_vec()),
            })
        };
        let message = "the cursor was altered, or is from another walk, package version or signing key; start again without it";
        read().ok_or_else(|| Failure::new(FailureKind::InvalidCursor, message))
    }

    fn mac(&self, first: &Target<'_>, payload: &[u8]) -> (u8, Hmac<Sha256>) {
        let (version, mac) = match &self.call.settings.signing_secret {
            Some(secret) => (SETTING_KEY_VERSION, derive_mac(secret.as_bytes(), "cursor")),
            None => (STORED_KEY_VERSION, self.snapshot.stored_mac("cursor")),
        };
        let bound_to = [
            self.snapshot.root_tenant.as_bytes(),
            &first.site.digest,
            first.url.as_str().as_bytes(),
            payload,
        ];
        (version, mac.chain_update(bound_to.join(&b'\n')))
    }
}
