//! Who is calling, and whether their budget allows it.

mod admin;
mod key;
pub(crate) mod signed_url;

use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use hmac::Mac;
use http::{StatusCode, header};
use sitely_fetch::{Failure, FailureKind};
use sitely_kv_adapters::gate::{Account, AccountEvent, Budget, Spend, Usage, VOUCHED_FOR};
use sitely_kv_adapters::{Statement, after};

pub(crate) use self::admin::{Authority, authority, require, secret_hash};
pub(crate) use self::key::ApiKey;
use crate::answer::ApiError;
use crate::call::Call;
use crate::usage;

/// The holder of a key, or of a URL that it signed, whose tag is right.
pub(crate) struct Caller {
    pub(crate) key_hash: String,
    /// What the key's account has been told of this request.
    pub(crate) counted: Usage,
}

/// What a caller's budget granted.
pub(crate) struct Grant {
    pub(crate) granted: u32,
    next_in: Duration,
}

impl Grant {
    pub(crate) fn refusal(&self, call: &Call<'_>) -> Failure {
        let message = format_args!(
            "this key is at its limit of {} requests a minute (the tenant's, or RATE_LIMIT_PER_KEY_PER_MINUTE)",
            key_limit(call)
        );
        Failure::new(FailureKind::RateLimited, message).retry_after(self.next_in)
    }
}

fn key_limit(call: &Call<'_>) -> u32 {
    call.tenant.settings.rate_limit_per_minute.unwrap_or(call.settings.key_requests_per_minute)
}

/// The hash of the key in `Authorization`.
pub(crate) fn bearer(call: &Call<'_>) -> Result<String, ApiError> {
    let bearer = call.header("authorization").and_then(|value| value.split_once(' '));
    let Some((_, text)) = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
        return Err(unauthorized(
            "missing_api_key",
            "send an API key as `Authorization: Bearer sitely_sk_…`; POST /v1/auth/signup makes one",
        ));
    };
    Ok(ApiKey::verified(call, text.trim()).ok_or_else(invalid_key)?.hash())
}

impl Call<'_> {
    /// The admitted caller.
    pub(crate) fn caller(&self) -> Result<&Caller, ApiError> {
        self.caller.get().ok_or_else(invalid_key)
    }
}

impl Caller {
    /// Checks that the key exists, takes up to `units` from its budget, and counts `usage`. The gate remembers a
    /// key, so the database is asked only when it does not, or is down. Then the budget goes uncounted.
    pub(crate) async fn spend(
        &self,
        call: &Call<'_>,
        units: u32,
        usage: Usage,
    ) -> Result<Grant, ApiError> {
        let (platform, per_minute) = (&call.platform, key_limit(call));
        let spend = async |vouch| {
            let mut event = AccountEvent::default();
            (event.spend, event.count) =
                (Some(Spend { units, per_minute, vouch }), usage::on_day(call.started, usage));
            platform
                .forgive(platform.gate.ask::<Account>(&self.key_hash, &event).await)
                .map(|decision| decision?.spent)
        };
        let spent = match spend(None).await {
            Some(None) => spend(Some(self.vouch(call).await?)).await,
            None => self.consumer_id(call).await.map(|_| None)?,
            known => known,
        };
        let Some(spent) = spent.map(|spent| spent.ok_or_else(invalid_key)).transpose()? else {
            return Ok(Grant { granted: units, next_in: Duration::ZERO });
        };
        call.journal.log("keyId", &spent.key_id);
        call.journal.note_budget(per_minute, spent.remaining);
        Ok(Grant { granted: spent.granted, next_in: spent.next_in })
    }

    pub(crate) async fn consumer_id(&self, call: &Call<'_>) -> Result<String, ApiError> {
        let rows = call
            .query(
                Statement::new("SELECT consumer_id FROM api_keys WHERE hash = ?1")
                    .bind(self.key_hash.as_str()),
            )
            .await?;
        Ok(rows.first().ok_or_else(invalid_key)?.text(0)?.to_owned())
    }

    /// Returns the key's id, and notes that it will have usage to collect.
    async fn vouch(&self, call: &Call<'_>) -> Result<String, ApiError> {
        let until = after(call.deadline, VOUCHED_FOR + call.settings.request_timeout);
        let note =
            Statement::new("UPDATE api_keys SET vouched_until = ?2 WHERE hash = ?1 RETURNING id");
        let rows = call.query(note.bind(self.key_hash.as_str()).bind(until)).await?;
        Ok(rows.first().ok_or_else(invalid_key)?.text(0)?.to_owned())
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
    let name = call.snapshot.stored_mac("address").chain_update(network).finalize().into_bytes();
    let per_minute = call.settings.address_requests_per_minute;
    let spend = Spend { units: 1, per_minute, vouch: Some(String::new()) };
    let spent = call.platform.gate.ask::<Budget>(&hex::encode(&name[..16]), &spend).await;
    let Some(spent) = call.platform.forgive(spent).flatten() else { return Ok(()) };
    call.journal.note_budget(per_minute, spent.remaining);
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
