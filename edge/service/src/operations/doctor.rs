//! Checks a deployment from the inside, and says what to mend.

use std::time::Duration;

use jiff::Timestamp;
use sitely_api::{Check, Checkup, PageToRead, StoreName};
use sitely_fetch::{FailureKind, FetchRequest, Fetched};
use sitely_kv_adapters::{StoreError, elapsed};
use url::Url;

use crate::base::{ApiError, VERSION, input, sql};
use crate::context::Context;
use crate::state::health;

/// It is meant to run every minute.
const MAX_SCHEDULE_GAP: Duration = Duration::from_secs(300);

/// What was found, or what is wrong and how to mend it.
type Finding = Result<String, (String, &'static str)>;

pub(crate) async fn check(cx: &Context<'_>, page: PageToRead) -> Result<Checkup, ApiError> {
    let url = input::url(&page.url)?;
    let mut findings = Vec::new();
    for (store, outcome) in health::probe(&cx.platform).await {
        let outcome = match outcome {
            Ok(()) if store == StoreName::HotCache => {
                write_hot(cx).await.map_err(|error| error.to_string())
            }
            outcome => outcome,
        };
        let (name, fix) = advice(store);
        findings
            .push((name, outcome.map(|()| "it works".to_owned()).map_err(|cause| (cause, fix))));
    }
    findings.extend([
        ("fetch", fetch(cx, &url).await),
        ("private networks", private_networks(cx)),
        ("PUBLIC_URL", public_url(cx)),
        ("schedule", schedule(cx).await),
    ]);
    let check = |(name, finding): (&str, Finding)| {
        let (message, fix) =
            finding.map_or_else(|(why, fix)| (why, Some(fix.to_owned())), |found| (found, None));
        Check { name: name.to_owned(), ok: fix.is_none(), message, fix }
    };
    Ok(Checkup {
        version: VERSION.to_owned(),
        public_url: cx.settings.public_url.as_ref().map(Url::to_string),
        checks: findings.into_iter().map(check).collect(),
    })
}

fn advice(store: StoreName) -> (&'static str, &'static str) {
    match store {
        StoreName::HotCache => (
            "hot cache",
            "On Workers, check the CACHE binding and KV's daily quota. On Spin, check the default key-value store.",
        ),
        StoreName::DatabaseReads => (
            "database reads",
            "On Workers, check the DB binding and D1's daily quota. Elsewhere, check the state folder.",
        ),
        StoreName::DatabaseWrites => (
            "database writes",
            "Check that the database is not full, read-only, or locked by another program. CACHE_MAX_BYTES and OPENSITE_MAX_BYTES have to fit in it.",
        ),
        StoreName::Gate => (
            "gate",
            "On Workers, check the GATE binding and the Durable Objects' daily quota. Elsewhere, check that the state folder can be written.",
        ),
    }
}

async fn write_hot(cx: &Context<'_>) -> Result<(), StoreError> {
    let key = format!("probe:{}", cx.platform.request_id);
    cx.platform.hot_cache.put(&key, "", Duration::from_secs(60)).await
}

async fn fetch(cx: &Context<'_>, url: &Url) -> Finding {
    if cx.may_read_any_url().is_err() {
        return Err(("it was not tried".to_owned(), "Close private networks first."));
    }
    let read = async |fetched: Fetched| fetched.check_status().map(|()| fetched.status);
    let mut terms = cx.terms();
    terms.once = true;
    match cx.fetcher().fetch(terms, &FetchRequest::new(url, "*/*"), read).await {
        Ok(status) => Ok(format!("{} answered {status}", url.authority())),
        Err(failure) => Err((
            failure.message,
            match failure.kind {
                FailureKind::GateUnavailable => "Mend the gate first.",
                FailureKind::ConnectionFailed
                | FailureKind::RobotsUnreachable
                | FailureKind::Timeout => {
                    "Check that the host may reach the internet, and FETCH_VIA if it is set."
                }
                _ => {
                    "Try another page. If none works, check FETCH_VIA and any firewall on the way out."
                }
            },
        )),
    }
}

fn private_networks(cx: &Context<'_>) -> Finding {
    let fix = "Start Spin with `--runtime-config-file spin-runtime.toml`, or set FETCH_VIA.";
    match cx.may_read_any_url() {
        Ok(()) => Ok("they are out of reach, or left to FETCH_VIA to refuse".to_owned()),
        Err(_) => Err((
            "they are open, so no record is read and no package can be uploaded".to_owned(),
            fix,
        )),
    }
}

fn public_url(cx: &Context<'_>) -> Finding {
    let why = "it is not set, so scheduled fetches may give a site's owner no way to find this deployment";
    let url = cx.settings.public_url.as_ref();
    url.map(|url| format!("it is {url}"))
        .ok_or((why.to_owned(), "Set PUBLIC_URL to the deployment's address."))
}

async fn schedule(cx: &Context<'_>) -> Finding {
    let fix = "On Workers, check the cron trigger; a new one can take 15 minutes to start. On Spin, have a scheduler call POST /v1/admin/maintenance every minute.";
    let rows = cx
        .query(sql!("SELECT ran_at FROM schedule"))
        .await
        .map_err(|error| (error.to_string(), "Mend the database first."))?;
    let ran_at = rows.first().and_then(|row| row.integer(0).ok()).filter(|millis| *millis > 0);
    let ran_at = ran_at.and_then(|millis| Timestamp::from_millisecond(millis).ok());
    let gap = elapsed(ran_at.ok_or(("it has never run".to_owned(), fix))?, cx.now());
    let message = format!("it last ran {} s ago", gap.as_secs());
    if gap <= MAX_SCHEDULE_GAP { Ok(message) } else { Err((message, fix)) }
}
