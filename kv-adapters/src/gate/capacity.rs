//! A fixed number of leases, first come first served. Fetches use a [`Pool`](super::Pool), which is fair.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Kind, Machine};
use crate::after;

/// Leases that expire, since on Workers a request can end without running its destructors.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Capacity {
    leases: BTreeMap<String, Timestamp>,
}

/// What a caller tells a [`Capacity`], which decides whether the caller now holds a lease.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the variants describe their fields")]
pub enum CapacityEvent {
    /// Asks for one of `limit` leases, to last `duration` at most.
    Take { caller: String, limit: usize, duration: Duration },
    /// Gives it back.
    Return { caller: String },
}

impl Machine for Capacity {
    const KIND: Kind = Kind::Capacity;
    type Event = CapacityEvent;
    type Decision = bool;

    fn step(&mut self, event: CapacityEvent, now: Timestamp) -> bool {
        self.leases.retain(|_, until| now < *until);
        match event {
            CapacityEvent::Take { caller, limit, duration } if self.leases.len() < limit => {
                self.leases.insert(caller, after(now, duration));
                true
            }
            CapacityEvent::Take { .. } => false,
            CapacityEvent::Return { caller } => {
                self.leases.remove(&caller);
                false
            }
        }
    }

    fn expires_at(&self) -> Timestamp {
        self.leases.values().copied().max().unwrap_or_default()
    }
}
