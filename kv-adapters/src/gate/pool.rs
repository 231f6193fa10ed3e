//! The fetches under way in one server or isolate, and each party's share of them.
//!
//! A fetch holds tier 0 while it is in flight, and one more tier for each size that its body passes. Anyone may
//! use what is free. When a tier is full, the group with the most gives way, and so does a body that has stalled.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Kind, LEASE, Machine, Party};
use crate::{after, elapsed};

/// How long a refusal is remembered. A caller that still waits asks again well within it.
const WANTED_FOR: Duration = Duration::from_secs(1);

/// Leases that expire, since on Workers a request can end without running its destructors.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[doc(hidden)]
pub struct Pool {
    /// By caller.
    leases: BTreeMap<String, Lease>,
    wants: Vec<Want>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Lease {
    party: Party,
    /// The highest that it holds.
    tier: usize,
    until: Timestamp,
}

/// A group that is waiting for a tier.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Want {
    group: String,
    tier: usize,
    limit: usize,
    until: Timestamp,
}

/// What a caller tells a [`Pool`], which decides whether the caller now holds its tier.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub enum PoolEvent {
    /// Asks for one of the `limit` places in a tier.
    Take {
        caller: String,
        party: Party,
        tier: usize,
        limit: usize,
    },
    Renew {
        caller: String,
        party: Party,
        tier: usize,
        is_stalled: bool,
    },
    Return {
        caller: String,
    },
}

impl Machine for Pool {
    const KIND: Kind = Kind::Capacity;
    const TAG: Option<&str> = Some("pool");
    type Event = PoolEvent;
    type Decision = bool;

    fn step(&mut self, event: PoolEvent, now: Timestamp) -> bool {
        self.leases.retain(|_, lease| now < lease.until);
        self.wants.retain(|want| now < want.until);
        let (caller, party, tier) = match event {
            PoolEvent::Take { caller, party, tier, limit } => {
                let holds_it = self.leases.get(&caller).is_some_and(|lease| lease.tier >= tier);
                if !holds_it && !self.take(&party, tier, limit, now) {
                    return false;
                }
                (caller, party, tier)
            }
            PoolEvent::Renew { caller, party, tier, is_stalled }
                if !self.must_give_way(&party, tier, is_stalled) =>
            {
                (caller, party, tier)
            }
            PoolEvent::Renew { caller, .. } | PoolEvent::Return { caller } => {
                self.leases.remove(&caller);
                return false;
            }
        };
        self.leases.insert(caller, Lease { party, tier, until: after(now, LEASE) });
        true
    }

    fn expires_at(&self) -> Timestamp {
        self.leases.values().map(|lease| lease.until).max().unwrap_or_default()
    }
}

impl Pool {
    fn take(&mut self, party: &Party, tier: usize, limit: usize, now: Timestamp) -> bool {
        if party.is_keyless() && self.held(tier, |own| own == party) >= limit.div_ceil(2) {
            return false;
        }
        let held_by = |group: &str| self.held(tier, |own| own.group == group);
        let is_poorer =
            |want: &&Want| want.tier == tier && held_by(&want.group) < held_by(&party.group);
        let is_free =
            self.held(tier, |_| true) + self.wants.iter().filter(is_poorer).count() < limit;
        let is_own = |want: &Want| want.tier == tier && want.group == party.group;
        // Renewing it at every poll would be a write each time.
        let is_noted = |want: &Want| is_own(want) && elapsed(now, want.until) > WANTED_FOR / 2;
        if is_free || !self.wants.iter().any(is_noted) {
            self.wants.retain(|want| !is_own(want));
            let (group, until) = (party.group.clone(), after(now, WANTED_FOR));
            self.wants.extend((!is_free).then_some(Want { group, tier, limit, until }));
        }
        is_free
    }

    fn must_give_way(&self, party: &Party, tier: usize, is_stalled: bool) -> bool {
        self.wants.iter().filter(|want| want.tier <= tier).any(|want| {
            let held_by = |group: &str| self.held(want.tier, |own| own.group == group);
            self.held(want.tier, |_| true) >= want.limit
                && (is_stalled || held_by(&want.group) + 1 < held_by(&party.group))
        })
    }

    fn held(&self, tier: usize, counts: impl Fn(&Party) -> bool) -> usize {
        self.leases.values().filter(|lease| lease.tier >= tier && counts(&lease.party)).count()
    }
}
