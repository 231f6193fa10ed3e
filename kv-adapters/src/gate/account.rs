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
}

impl Machine for Account {
    const KIND: Kind = Kind::Budget;
    type Event = AccountEvent;
    type Decision = Option<AccountDecision>;

    fn step(
        &mut self,
        AccountEvent { remove, spend, count, collect }: AccountEvent,
        now: Timestamp,
    ) -> Self::Decision {
        if remove {
            (self.budget, self.removed_until) = (Budget::default(), after(now, KEY_VALIDITY));
        }
        let spent = match spend {
            Some(_) if now < self.removed_until => return None,
            Some(spend) => Some(self.budget.step(spend, now)?),
            None => None,
        };
        for (day, usage) in count {
            *self.uncollected.entry(day).or_default() += usage;
            self.counted_until = after(now, COUNTS_KEPT);
        }
        let collected =
            if collect { std::mem::take(&mut self.uncollected) } else { DailyUsage::new() };
        self.is_urgent = remove || !collected.is_empty();
        Some(AccountDecision { spent, collected })
    }

    fn expires_at(&self) -> Timestamp {
        let counted_until =
            if self.uncollected.is_empty() { Timestamp::default() } else { self.counted_until };
        self.budget.expires_at().max(self.removed_until).max(counted_until)
    }

    fn must_be_stored_now(&self) -> bool {
        self.is_urgent
    }
}
