//! One API key's requests per minute.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Kind, Machine};
use crate::{after, elapsed};

const MINUTE: Duration = Duration::from_secs(60);
/// How long a key is taken for valid before the database is asked again.
pub const KEY_VALIDITY: Duration = Duration::from_secs(3600);
/// The released name of [`KEY_VALIDITY`].
#[doc(hidden)]
pub const VOUCHED_FOR: Duration = KEY_VALIDITY;

/// A token bucket that holds a minute's requests. It also remembers that its key is valid, so that
/// most requests need no database.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Budget {
    /// The requests not yet paid back, as of `counted_at`.
    debt: f64,
    counted_at: Timestamp,
    /// The key's id, and until when it is taken for valid.
    #[serde(rename = "vouched")]
    valid_key: Option<(String, Timestamp)>,
}

/// Asks a [`Budget`] for some requests.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Spend {
    /// How many.
    pub units: u32,
    /// The key's limit.
    pub per_minute: u32,
    /// The released name of `verified_key_id` in [`new`](Self::new).
    #[doc(hidden)]
    pub vouch: Option<String>,
}

impl Spend {
    /// `verified_key_id` is the key's id, if the caller has just found the key in the database.
    pub fn new(units: u32, per_minute: u32, verified_key_id: Option<String>) -> Self {
        Self { units, per_minute, vouch: verified_key_id }
    }
}

/// What a [`Budget`] granted. It decides `None` for a key that has not been verified lately.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spent {
    /// The key's id.
    pub key_id: String,
    /// As many of the units as there were.
    pub granted: u32,
    /// The units left.
    pub remaining: u32,
    /// The time until there is one more.
    pub next_in: Duration,
}

impl Machine for Budget {
    const KIND: Kind = Kind::Budget;
    type Event = Spend;
    type Decision = Option<Spent>;

    fn step(&mut self, spend: Spend, now: Timestamp) -> Option<Spent> {
        let Spend { units, per_minute, vouch: verified_key_id } = spend;
        if let Some(key_id) = verified_key_id {
            self.valid_key = Some((key_id, after(now, KEY_VALIDITY)));
        }
        let (key_id, _) = self.valid_key.clone().filter(|(_, until)| now < *until)?;
        let limit = f64::from(per_minute.max(1));
        let debt = (self.debt - limit * elapsed(self.counted_at, now).div_duration_f64(MINUTE))
            .clamp(0.0, limit);
        let available = (limit - debt) as u32;
        let granted = units.min(available);
        if granted > 0 {
            (self.debt, self.counted_at) = (debt + f64::from(granted), self.counted_at.max(now));
        }
        let next_in = MINUTE.mul_f64((1.0 - (limit - debt).fract()) / limit);
        Some(Spent { key_id, granted, remaining: available - granted, next_in })
    }

    fn expires_at(&self) -> Timestamp {
        after(self.counted_at, MINUTE)
            .max(self.valid_key.as_ref().map(|(_, until)| *until).unwrap_or_default())
    }
}
