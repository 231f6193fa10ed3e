//! API keys and the admin secret.
//!
//! A key is `sitely_sk_` and, in base64url, a key version, 24 random bytes and a 16-byte tag over
//! those and the tenant. A forged key fails on its tag, before any storage call. Only its hash is stored.

use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, Mac};
use http::{StatusCode, header};
use sha2::{Digest, Sha256};
use sitely_fetch::{Failure, FailureKind};
use sitely_kv_adapters::gate::{Budget, Spend};
use sitely_kv_adapters::{Runtime, Statement};
use subtle::ConstantTimeEq;

use crate::answer::ApiError;
use crate::call::Call;
use crate::snapshot::{STORED_KEY_VERSION, Snapshot};

const KEY_PREFIX: &str = "sitely_sk_";
const RANDOM_BYTES: usize = 24;
const TAG_BYTES: usize = 16;

pub(crate) struct ApiKey(pub(crate) String);

impl ApiKey {
    pub(crate) fn mint(snapshot: &Snapshot, runtime: &dyn Runtime) -> Self {
        let mut bytes = [&[STORED_KEY_VERSION], &runtime.random()[..RANDOM_BYTES]].concat();
        bytes.extend_from_slice(&mac(snapshot, &bytes).finalize().into_bytes()[..TAG_BYTES]);
        Self(format!("{KEY_PREFIX}{}", URL_SAFE_NO_PAD.encode(bytes)))
    }

    fn verified(text: &str, snapshot: &Snapshot) -> Option<Self> {
        let bytes = URL_SAFE_NO_PAD.decode(text.strip_prefix(KEY_PREFIX)?).ok()?;
        let (signed, tag) =
            bytes.split_at_checked(1 + RANDOM_BYTES).filter(|(_, tag)| tag.len() == TAG_BYTES)?;
        mac(snapshot, signed).verify_truncated_left(tag).ok().map(|()| Self(text.to_owned()))
    }

    pub(crate) fn hash(&self) -> String {
        hex::encode(Sha256::digest(&self.0))
    }
}

/// Always under the stored key, so that no change of settings can lock a key out.
fn mac(snapshot: &Snapshot, signed: &[u8]) -> Hmac<Sha256> {
    snapshot.stored_mac("api-key").chain_update(&snapshot.root_tenant).chain_update(signed)
}

/// The holder of a key whose tag is right.
pub(crate) struct Caller {
    key_hash: String,
}

/// What a caller's budget granted.
pub(crate) struct Grant {
    pub(crate) granted: u32,
    next_in: Duration,
}

impl Grant {
    pub(crate) fn refusal(&self, call: &Call<'_>) -> Failure {
        let limit = call.settings.key_requests_per_minute;
        let message = format_args!(
            "this key is at its limit of {limit} requests a minute (RATE_LIMIT_PER_KEY_PER_MINUTE)"
        );
        Failure::new(FailureKind::RateLimited, message).retry_after(self.next_in)
    }
}

impl Caller {
    /// Whether the request claims to have a key.
    pub(crate) fn is_named(call: &Call<'_>) -> bool {
        call.header("authorization").is_some()
    }

    pub(crate) async fn of(call: &Call<'_>) -> Result<Self, ApiError> {
        let bearer = call.header("authorization").and_then(|value| value.split_once(' '));
        let Some((_, text)) = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        else {
            return Err(unauthorized(
                "missing_api_key",
                "send an API key as `Authorization: Bearer sitely_sk_…`; POST /v1/auth/signup makes one",
            ));
        };
        let key =
            ApiKey::verified(text.trim(), &*call.snapshot().await?).ok_or_else(invalid_key)?;
        Ok(Self { key_hash: key.hash() })
    }

    /// Checks that the key exists, and takes up to `units` from its budget. The gate remembers a key,
    /// so the database is asked only when it does not, or is down. Then the budget goes uncounted.
    pub(crate) async fn spend(&self, call: &Call<'_>, units: u32) -> Result<Grant, ApiError> {
        let (platform, per_minute) = (&call.platform, call.settings.key_requests_per_minute);
        let spend = async |vouch| {
            platform.forgive(
                platform
                    .gate
                    .ask::<Budget>(&self.key_hash, &Spend { units, per_minute, vouch })
                    .await,
            )
        };
        let spent = match spend(None).await.flatten() {
            Some(spent) => Some(spent),
            None => spend(Some(self.key_id(call).await?)).await.flatten(),
        };
        let Some(spent) = spent else {
            return Ok(Grant { granted: units, next_in: Duration::ZERO });
        };
        call.log("keyId", &spent.key_id);
        call.note_budget(per_minute, spent.remaining);
        Ok(Grant { granted: spent.granted, next_in: spent.next_in })
    }

    async fn key_id(&self, call: &Call<'_>) -> Result<String, ApiError> {
        let lookup =
            Statement::new("SELECT id FROM api_keys WHERE hash = ?1").bind(self.key_hash.as_str());
        let rows =
            call.platform.database.query(lookup).await.map_err(|error| call.unavailable(error))?;
        rows.first()
            .ok_or_else(invalid_key)?
            .text(0)
            .map(str::to_owned)
            .map_err(|error| call.unavailable(error))
    }
}

/// Takes one request from the budget of a caller that has no key. With the gate down it goes uncounted.
pub(crate) async fn spend_for_address(call: &Call<'_>) -> Result<(), ApiError> {
    let network = match call.client_address().map(|address| address.to_canonical()) {
        // One subscriber has a whole /64.
        Some(IpAddr::V6(address)) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).to_string(),
        address => address.map(|address| address.to_string()).unwrap_or_default(),
    };
    // Keyed, so that the gate's storage does not say who has called.
    let name =
        call.snapshot().await?.stored_mac("address").chain_update(network).finalize().into_bytes();
    let per_minute = call.settings.address_requests_per_minute;
    let spend = Spend { units: 1, per_minute, vouch: Some(String::new()) };
    let spent = call.platform.gate.ask::<Budget>(&hex::encode(&name[..16]), &spend).await;
    let Some(spent) = call.platform.forgive(spent).flatten() else { return Ok(()) };
    call.note_budget(per_minute, spent.remaining);
    if spent.granted > 0 {
        return Ok(());
    }
    let message = format_args!(
        "this address is at its limit of {per_minute} requests a minute (RATE_LIMIT_PER_IP_PER_MINUTE); a request with an API key counts against the key instead"
    );
    Err(Failure::new(FailureKind::RateLimited, message).retry_after(spent.next_in).into())
}

fn unauthorized(kind: &'static str, message: &str) -> ApiError {
    ApiError::new(StatusCode::UNAUTHORIZED, kind, message)
        .with_header(header::WWW_AUTHENTICATE, "Bearer")
}

fn invalid_key() -> ApiError {
    unauthorized("invalid_api_key", "the API key is not valid")
}

pub(crate) fn require_admin_secret(call: &Call<'_>, why: &str) -> Result<(), ApiError> {
    let message =
        format_args!("{why}: it needs the ADMIN_SECRET setting's value in `X-Admin-Secret`");
    if has_admin_secret(call) {
        Ok(())
    } else {
        Err(ApiError::new(StatusCode::FORBIDDEN, "invalid_admin_secret", message))
    }
}

/// With no secret set, nothing passes.
pub(crate) fn has_admin_secret(call: &Call<'_>) -> bool {
    let secrets = call.settings.admin_secret.as_ref().zip(call.header("x-admin-secret"));
    // Hashing first hides the length too.
    secrets.is_some_and(|(own, given)| Sha256::digest(own).ct_eq(&Sha256::digest(given)).into())
}
