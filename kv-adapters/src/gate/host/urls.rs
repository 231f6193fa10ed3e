//! The URLs of a host that have been failing. Each backs off by itself.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::lane::MAX_PAUSE;
use super::protocol::UrlOutcome;
use crate::{after, elapsed};

const MAX_URLS: usize = 100;
/// How long a URL counts as bad after its backoff.
const REMEMBERED_FOR: Duration = Duration::from_secs(900);
/// One request's attempts, which have delays of their own.
const FAILURES_BEFORE_BACKOFF: u32 = 4;
const FIRST_BACKOFF: Duration = Duration::from_secs(5);
const MAX_BACKOFF: Duration = Duration::from_secs(300);

/// By a digest of the URL.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct BadUrls(BTreeMap<String, BadUrl>);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct BadUrl {
    failures: u32,
    until: Timestamp,
}

impl BadUrls {
    /// What is left of a bad URL's backoff, which may be nothing.
    pub(super) fn backoff(&self, url: &str, now: Timestamp) -> Option<Duration> {
        self.0.get(url).map(|bad| elapsed(now, bad.until))
    }

    pub(super) fn record(&mut self, url: &str, outcome: UrlOutcome, now: Timestamp) {
        let mut bad = self.0.remove(url).unwrap_or_default();
        let backoff = match outcome {
            UrlOutcome::Answered => return,
            UrlOutcome::Refused => Duration::ZERO,
            UrlOutcome::Failed(retry_after) => {
                bad.failures = bad.failures.saturating_add(1);
                let doublings = bad.failures.checked_sub(FAILURES_BEFORE_BACKOFF + 1);
                let own =
                    doublings.map(|count| (FIRST_BACKOFF * (1 << count.min(8))).min(MAX_BACKOFF));
                own.max(retry_after).unwrap_or_default().min(MAX_PAUSE)
            }
        };
        bad.until = bad.until.max(after(now, backoff));
        if self.0.len() >= MAX_URLS {
            let soonest =
                self.0.iter().min_by_key(|(_, bad)| bad.until).map(|(url, _)| url.clone());
            soonest.and_then(|url| self.0.remove(&url));
        }
        self.0.insert(url.to_owned(), bad);
    }

    pub(super) fn forget_old(&mut self, now: Timestamp) {
        self.0.retain(|_, bad| elapsed(bad.until, now) < REMEMBERED_FOR);
    }

    pub(super) fn busy_until(&self) -> Option<Timestamp> {
        self.0.values().map(|bad| bad.until).max()
    }
}
