//! The requests that wait for a host, and whose turn is next.
//!
//! Waiters sleep and ask again, since on Workers one request cannot wake another. So a turn is kept for a
//! waiter only if it is about to ask.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::protocol::Claim;
use crate::gate::party::Party;
use crate::runtime::{LEASE, elapsed};

const MAX_WAITERS: usize = 1024;
const MAX_WAITERS_OF_A_GROUP: usize = 256;
/// How many groups and members are remembered as served. Any other is first in line.
const MAX_SERVED: usize = 64;
/// After so many turns, one bulk request counts as a single one, so that bulk work cannot starve.
const MAX_SINGLES_IN_A_ROW: u8 = 4;
/// How long a turn is kept for a waiter, before and after it is due to ask.
pub(super) const GRACE: Duration = Duration::from_millis(250);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Queue {
    /// In order of arrival.
    waiters: Vec<Waiter>,
    /// Groups and members, the last served at the back.
    served: VecDeque<String>,
    singles_in_a_row: u8,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Waiter {
    pub(super) caller: String,
    pub(super) lane: String,
    pub(super) party: Party,
    pub(super) is_trusted: bool,
    pub(super) is_bulk: bool,
    continues: bool,
    /// When its lane will let it go, unless that lane's slots are taken.
    pub(super) ready_at: Option<Timestamp>,
    /// When it will ask again.
    pub(super) back_at: Timestamp,
    /// Whether it last found the host's slots taken.
    pub(super) lacks_slot: bool,
}

impl Waiter {
    pub(super) fn new(caller: &str, lane: &str, claim: &Claim, now: Timestamp) -> Self {
        Self {
            caller: caller.to_owned(),
            lane: lane.to_owned(),
            party: claim.party.clone(),
            is_trusted: claim.is_trusted,
            is_bulk: claim.is_bulk,
            continues: claim.continues,
            ready_at: None,
            back_at: now,
            lacks_slot: false,
        }
    }

    pub(super) fn is_ready_by(&self, time: Timestamp) -> bool {
        self.ready_at.is_some_and(|ready_at| ready_at <= time)
    }

    pub(super) fn is_about_to_ask(&self, now: Timestamp) -> bool {
        elapsed(now, self.back_at).max(elapsed(self.back_at, now)) <= GRACE
    }
}

impl Queue {
    pub(super) fn waiters(&self) -> &[Waiter] {
        &self.waiters
    }

    pub(super) fn forget_dead(&mut self, now: Timestamp) {
        self.waiters.retain(|waiter| elapsed(waiter.back_at, now) < LEASE);
    }

    pub(super) fn contains(&self, caller: &str) -> bool {
        self.waiters.iter().any(|waiter| waiter.caller == caller)
    }

    /// Adds a waiter, or renews it in its place. False if the queue is full.
    pub(super) fn put(&mut self, waiter: Waiter) -> bool {
        if let Some(known) = self.waiters.iter_mut().find(|own| own.caller == waiter.caller) {
            *known = waiter;
            return true;
        }
        let of_group = self.waiters.iter().filter(|own| own.party.group == waiter.party.group);
        let fits = of_group.count() < MAX_WAITERS_OF_A_GROUP && self.waiters.len() < MAX_WAITERS;
        self.waiters.extend(fits.then_some(waiter));
        fits
    }

    pub(super) fn remove(&mut self, caller: &str) {
        self.waiters.retain(|waiter| waiter.caller != caller);
    }

    /// Removes a waiter that has been given a turn, and sends its party to the back.
    pub(super) fn serve(&mut self, Waiter { caller, party, is_bulk, .. }: &Waiter) {
        self.remove(caller);
        self.served.retain(|name| *name != party.group && *name != party.member);
        self.served.extend([party.group.clone(), party.member.clone()]);
        self.served.drain(..self.served.len().saturating_sub(MAX_SERVED));
        let passed_bulk = !is_bulk && self.waiters.iter().any(|waiter| waiter.is_bulk);
        self.singles_in_a_row =
            if passed_bulk { self.singles_in_a_row.saturating_add(1) } else { 0 };
    }

    /// Those whose turns come before this caller's. Single requests go before bulk ones. Within each kind,
    /// turns go round the groups, and a group's turns go round its members.
    pub(super) fn ahead_of(&self, caller: &str) -> Vec<&Waiter> {
        let last_served = |name: &str| self.served.iter().position(|own| own == name);
        let bulk = self.waiters.iter().filter(|waiter| waiter.is_bulk);
        let promoted = bulk
            .min_by_key(|waiter| last_served(&waiter.party.group))
            .filter(|_| self.singles_in_a_row >= MAX_SINGLES_IN_A_ROW)
            .map(|waiter| &waiter.caller);
        let mut order: Vec<_> = self.waiters.iter().collect();
        order.sort_by_key(|waiter| !waiter.continues);
        let levels: [fn(&Party) -> &str; 2] = [|party| &party.member, |party| &party.group];
        for name_of in levels {
            let mut rounds = BTreeMap::new();
            let mut ranked: Vec<_> = (order.into_iter())
                .map(|waiter| {
                    let is_bulk = waiter.is_bulk && Some(&waiter.caller) != promoted;
                    let name = name_of(&waiter.party);
                    let round = rounds.entry((is_bulk, name)).and_modify(|round| *round += 1);
                    ((is_bulk, *round.or_insert(0), last_served(name)), waiter)
                })
                .collect();
            ranked.sort_by_key(|(rank, _)| *rank);
            order = ranked.into_iter().map(|(_, waiter)| waiter).collect();
        }
        order.into_iter().take_while(|waiter| waiter.caller != caller).collect()
    }
}
