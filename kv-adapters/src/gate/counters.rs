//! The deployment's metrics, to which every isolate adds.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Kind, Machine};
use crate::after;

const IDLE: Duration = Duration::from_secs(30 * 24 * 3600);
const MAX_OPEN_BREAKERS: usize = 1000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[doc(hidden)]
pub struct Counters {
    values: BTreeMap<String, u64>,
    /// Until when each host has a breaker open.
    open_hosts: BTreeMap<String, Timestamp>,
    changed_at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub enum CountersEvent {
    /// Adds to these series. With none, it only reads.
    Add(BTreeMap<String, u64>),
    /// One of this host's breakers is open for so long. Zero says that they are all closed.
    Breaker(String, Duration),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[doc(hidden)]
pub struct CountersReport {
    pub values: BTreeMap<String, u64>,
    pub open_hosts: usize,
}

impl Counters {
    /// The names of their cells. There are several, since on Spin every request adds to one. Breakers go in the first.
    pub const CELLS: [&str; 4] = ["metrics-0", "metrics-1", "metrics-2", "metrics-3"];
}

impl Machine for Counters {
    const KIND: Kind = Kind::Budget;
    const TAG: Option<&str> = Some("counters");
    type Event = CountersEvent;
    type Decision = CountersReport;

    fn step(&mut self, event: CountersEvent, now: Timestamp) -> CountersReport {
        match event {
            CountersEvent::Add(more) => {
                for (series, count) in more {
                    let value = self.values.entry(series).or_default();
                    (*value, self.changed_at) = (value.saturating_add(count), now);
                }
            }
            CountersEvent::Breaker(host, open_for) => {
                self.open_hosts.insert(host, after(now, open_for));
                self.changed_at = now;
            }
        }
        self.open_hosts.retain(|_, until| now < *until);
        if self.open_hosts.len() > MAX_OPEN_BREAKERS {
            self.open_hosts.pop_last();
        }
        CountersReport { values: self.values.clone(), open_hosts: self.open_hosts.len() }
    }

    fn expires_at(&self) -> Timestamp {
        after(self.changed_at, IDLE)
    }
}
