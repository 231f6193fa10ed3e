//! One API key: its budget, whether it has been removed, and its usage that is not yet in the database.

use std::collections::BTreeMap;
use std::ops::{AddAssign, Sub};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Budget, KEY_VALIDITY, Kind, Machine, Spend, Spent};
use crate::after;

/// How long counts wait to be collected.
const COUNTS_KEPT: Duration = Duration::from_secs(35 * 24 * 3600);

/// About 250 events: a quarter of a second at a Durable Object's highest rate.
const MAX_RECENT_BYTES: usize = 2800;

/// Counts of what a key did. A correction can be negative.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub struct Usage {
    pub requests: i64,
    pub cache_hits: i64,
    pub live_fetches: i64,
    pub errors: i64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        *self = *self - (Self::default() - more);
    }
}

impl Sub for Usage {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            requests: self.requests - other.requests,
            cache_hits: self.cache_hits - other.cache_hits,
            live_fetches: self.live_fetches - other.live_fetches,
            errors: self.errors - other.errors,
        }
    }
}

/// Usage by day, as `YYYY-MM-DD` in UTC.
pub type DailyUsage = BTreeMap<String, Usage>;

/// Counts on their way to the database, which takes each number once.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub struct UsageBatch {
    /// Higher than that of any earlier batch of the key.
    pub number: i64,
    pub counts: DailyUsage,
}

/// A [`Budget`] and more. With nothing more, its state and events are a [`Budget`]'s.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    #[serde(flatten)]
    budget: Budget,
    /// Until then, a request that found the key in the database just before its removal may still report it as verified.
    removed_until: Timestamp,
    uncollected: DailyUsage,
    counted_until: Timestamp,
    /// Counts that were handed over, and are kept until the database is known to have them.
    batch: Option<UsageBatch>,
    /// The latest events, as `<id>:<units granted>,` each.
    recent: String,
    #[serde(skip)]
    is_urgent: bool,
}

/// What a caller tells an [`Account`]. Its parts apply in this order.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AccountEvent {
    /// The key is removed.
    pub remove: bool,
    /// Asks for some of its budget.
    #[serde(flatten)]
    pub spend: Option<Spend>,
    /// Counts to add, unless a `spend` finds the key unknown.
    pub count: DailyUsage,
    /// Hands over the counts so far.
    pub collect: bool,
    /// Asks for a batch of the counts, and gives the number of the last that the database has.
    #[doc(hidden)]
    pub batch_after: Option<i64>,
    /// Random. An event that comes again with this id spends and counts nothing more.
    #[doc(hidden)]
    pub id: Option<String>,
}

/// An [`Account`]'s decision. It is `None` for a `spend` on a key that has not been verified lately, or that is removed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AccountDecision {
    /// What the budget granted.
    #[serde(flatten)]
    pub spent: Option<Spent>,
    /// The counts, if they were asked for.
    pub collected: DailyUsage,
    /// The batch, if one was asked for and there are counts.
    #[doc(hidden)]
    pub batch: Option<UsageBatch>,
    /// Whether there are counts beyond those.
    #[doc(hidden)]
    pub has_more: bool,
}

impl Machine for Account {
    const KIND: Kind = Kind::Budget;
    type Event = AccountEvent;
    type Decision = Option<AccountDecision>;

    fn step(&mut self, event: AccountEvent, now: Timestamp) -> Self::Decision {
        let AccountEvent { remove, spend, count, collect, batch_after, id } = event;
        if remove {
            (self.budget, self.removed_until) = (Budget::default(), after(now, KEY_VALIDITY));
        }
        let id = id.map(|id| format!("{id:.8}:"));
        let granted_before: Option<u32> = id
            .as_ref()
            .and_then(|id| self.recent.split_once(id)?.1.split_once(',')?.0.parse().ok());
        let spent = match (spend, granted_before) {
            (Some(_), _) if now < self.removed_until => return None,
            (Some(spend), None) => Some(self.budget.step(spend, now)?),
            (Some(spend), Some(granted)) => {
                Some(Spent { granted, ..self.budget.step(Spend { units: 0, ..spend }, now)? })
            }
            (None, _) => None,
        };
        if granted_before.is_none() {
            id.inspect(|id| self.remember(id, spent.as_ref().map_or(0, |spent| spent.granted)));
            for (day, usage) in count {
                *self.uncollected.entry(day).or_default() += usage;
                self.counted_until = after(now, COUNTS_KEPT);
            }
        }
        let collected =
            if collect { std::mem::take(&mut self.uncollected) } else { DailyUsage::new() };
        let batch = batch_after.and_then(|stored| self.batch_after(stored));
        self.is_urgent = remove || !collected.is_empty() || batch.is_some();
        Some(AccountDecision { spent, collected, batch, has_more: !self.uncollected.is_empty() })
    }

    fn expires_at(&self) -> Timestamp {
        let has_counts = !self.uncollected.is_empty() || self.batch.is_some();
        let counted_until = if has_counts { self.counted_until } else { Timestamp::default() };
        self.budget.expires_at().max(self.removed_until).max(counted_until)
    }

    fn must_be_stored_now(&self) -> bool {
        self.is_urgent
    }
}

impl Account {
    fn remember(&mut self, id: &str, granted: u32) {
        self.recent.extend([id, &granted.to_string(), ","]);
        if self.recent.len() > MAX_RECENT_BYTES {
            self.recent.drain(..self.recent.find(',').map_or(0, |comma| comma + 1));
        }
    }

    fn batch_after(&mut self, stored: i64) -> Option<UsageBatch> {
        // The stored batch stays until there is a new one, so that numbers cannot fall back.
        let last = self.batch.as_ref().map_or(0, |batch| batch.number);
        if last <= stored && !self.uncollected.is_empty() {
            let counts = std::mem::take(&mut self.uncollected);
            self.batch = Some(UsageBatch { number: stored + 1, counts });
        }
        self.batch.clone().filter(|batch| batch.number > stored)
    }
}
