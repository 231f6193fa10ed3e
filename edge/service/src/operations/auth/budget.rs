//! Budgets: the requests a minute that a key, or an address without one, may make.

use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use hmac::Mac;
use sitely_fetch::{Failure, FailureKind};
use sitely_kv_adapters::after;
use sitely_kv_adapters::gate::{Account, AccountEvent, Budget, KEY_VALIDITY, Spend, Usage};

use crate::base::{ApiError, sql};
use crate::context::{Context, Sender};
use crate::state::usage;

/// Every Cloudflare Worker calls other zones from this address, and names its own zone in `CF-Worker`.
const ALL_WORKERS: Ipv6Addr = Ipv6Addr::new(0x2a06, 0x98c0, 0x3600, 0, 0, 0, 0, 0x103);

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
    pub(crate) fn refusal(&self, cx: &Context<'_>) -> Failure {
        let message = format_args!(
            "this key is at its limit of {} requests a minute (the tenant's, or RATE_LIMIT_PER_KEY_PER_MINUTE)",
            key_limit(cx)
        );
        Failure::new(FailureKind::RateLimited, message).retry_after(self.next_in)
    }
}

fn key_limit(cx: &Context<'_>) -> u32 {
    cx.tenant.settings.rate_limit_per_minute.unwrap_or(cx.settings.key_requests_per_minute)
}

impl Caller {
    /// Checks that the key exists, takes up to `units` from its budget, and counts `usage`. The gate remembers a
    /// key, so the database is asked only when it does not, or is down. Then the budget goes uncounted.
    pub(crate) async fn spend(
        &self,
        cx: &Context<'_>,
        units: u32,
        usage: Usage,
    ) -> Result<Grant, ApiError> {
        let (platform, per_minute) = (&cx.platform, key_limit(cx));
        let spend = async |verified_id| {
            let mut event = AccountEvent::default();
            event.id = Some(platform.runtime.random_id());
            (event.spend, event.count) = (
                Some(Spend::new(units, per_minute, verified_id)),
                usage::on_day(cx.started, usage),
            );
            platform
                .ok_or_log(platform.gate.ask::<Account>(&self.key_hash, &event).await)
                .map(|decision| decision?.spent)
        };
        let spent = match spend(None).await {
            Some(None) => spend(Some(self.verify(cx).await?)).await,
            None => self.consumer_id(cx).await.map(|_| None)?,
            known => known,
        };
        let Some(spent) = spent.map(|spent| spent.ok_or_else(ApiError::invalid_key)).transpose()?
        else {
            return Ok(Grant { granted: units, next_in: Duration::ZERO });
        };
        cx.journal.log("keyId", &spent.key_id);
        cx.journal.note_budget(per_minute, spent.remaining);
        Ok(Grant { granted: spent.granted, next_in: spent.next_in })
    }

    /// Tells the account where the request differed from what was counted at its start.
    pub(crate) async fn correct_usage(&self, cx: &Context<'_>) {
        if self.counted != cx.usage.get() {
            let (platform, key_hash) = (cx.platform.clone(), self.key_hash.clone());
            let correction = usage::on_day(cx.started, cx.usage.get() - self.counted);
            let add = async move { usage::add(&platform, &key_hash, correction).await };
            cx.platform.runtime.defer(Box::pin(add)).await;
        }
    }

    pub(crate) async fn consumer_id(&self, cx: &Context<'_>) -> Result<String, ApiError> {
        let find = sql!("SELECT consumer_id FROM api_keys WHERE hash = ?1", &self.key_hash);
        Ok(cx.query(find).await?.first().ok_or_else(ApiError::invalid_key)?.text(0)?.to_owned())
    }

    /// Returns the key's id, and notes until when it can have usage to collect.
    async fn verify(&self, cx: &Context<'_>) -> Result<String, ApiError> {
        let until = after(cx.deadline, KEY_VALIDITY + cx.settings.request_timeout);
        // With a minute to spare, only the first of a crowd writes. Hundreds of commits would stall the database.
        let note = sql!(
            "UPDATE api_keys SET vouched_until = ?3 WHERE hash = ?1 AND vouched_until < ?2 RETURNING id",
            &self.key_hash,
            until,
            after(until, Duration::from_secs(60))
        );
        // A database that cannot be written can still say whether the key exists. Its counts wait for the next time.
        let rows = match cx.platform.ok_or_log(cx.query(note).await).filter(|rows| !rows.is_empty())
        {
            Some(rows) => rows,
            None => {
                cx.query(sql!("SELECT id FROM api_keys WHERE hash = ?1", &self.key_hash)).await?
            }
        };
        Ok(rows.first().ok_or_else(ApiError::invalid_key)?.text(0)?.to_owned())
    }
}

/// Stands for the network that a request came from.
pub(crate) fn address_digest(
    cx: &Context<'_>,
    address: Option<IpAddr>,
    worker_zone: Option<&str>,
) -> String {
    let network = match address.map(|address| address.to_canonical()) {
        Some(IpAddr::V6(ALL_WORKERS)) => format!("worker {}", worker_zone.unwrap_or_default()),
        // One subscriber has a whole /64.
        Some(IpAddr::V6(address)) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).to_string(),
        address => address.map(|address| address.to_string()).unwrap_or_default(),
    };
    // Keyed, so that the gate's storage does not say who has called.
    let name = cx.snapshot.stored_mac("address").chain_update(network).finalize().into_bytes();
    hex::encode(&name[..16])
}

/// Takes one request from the budget of a caller that has no key.
pub(crate) async fn spend_for_address(cx: &Context<'_>, digest: String) -> Result<(), ApiError> {
    let per_minute = cx.settings.address_requests_per_minute;
    let message = format_args!(
        "this address is at its limit of {per_minute} requests a minute (RATE_LIMIT_PER_IP_PER_MINUTE); a request with an API key counts against the key instead"
    );
    cx.sender.get_or_init(|| Sender::Address(digest.clone()));
    spend_one(cx, &digest, per_minute, message).await
}

/// Takes one view of a page or a picture from the budget of whoever has signed in, or else of the address.
pub(crate) async fn spend_for_view(cx: &Context<'_>, digest: String) -> Result<(), ApiError> {
    let (Sender::Key(viewer) | Sender::Address(viewer)) =
        cx.sender.get_or_init(|| Sender::Address(digest));
    let per_minute = cx.settings.views_per_minute;
    let message = format_args!(
        "you are at the limit of {per_minute} pages and pictures a minute (RATE_LIMIT_VIEWS_PER_MINUTE)"
    );
    spend_one(cx, &format!("views:{viewer}"), per_minute, message).await
}

/// With the gate down it goes uncounted.
async fn spend_one(
    cx: &Context<'_>,
    budget: &str,
    per_minute: u32,
    refusal: std::fmt::Arguments<'_>,
) -> Result<(), ApiError> {
    let spend = Spend::new(1, per_minute, Some(String::new()));
    let spent = cx.platform.gate.ask::<Budget>(budget, &spend).await;
    let Some(spent) = cx.platform.ok_or_log(spent).flatten() else { return Ok(()) };
    cx.journal.note_budget(per_minute, spent.remaining);
    if spent.granted > 0 {
        return Ok(());
    }
    Err(Failure::new(FailureKind::RateLimited, refusal).retry_after(spent.next_in).into())
}
