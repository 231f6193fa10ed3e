//! How long an extraction stays fresh.

use std::time::Duration;

use jiff::{Span, SpanRelativeTo};

use crate::quoted;

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// A resource's freshness policy.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ttl {
    pub(crate) default: Duration,
    pub(crate) min: Duration,
    pub(crate) max: Duration,
}

impl Ttl {
    pub(crate) const PRESETS: [(&str, Self); 5] = [
        ("realtime", Self::seconds(30, 10, 5 * MINUTE)),
        ("short", Self::seconds(5 * MINUTE, MINUTE, HOUR)),
        ("medium", Self::seconds(HOUR, 10 * MINUTE, 6 * HOUR)),
        ("daily", Self::seconds(DAY, HOUR, 7 * DAY)),
        ("weekly", Self::seconds(7 * DAY, DAY, 30 * DAY)),
    ];

    const fn seconds(default: u64, min: u64, max: u64) -> Self {
        Self {
            default: Duration::from_secs(default),
            min: Duration::from_secs(min),
            max: Duration::from_secs(max),
        }
    }

    /// The age up to which data is fresh for a consumer who asked for `max_age`, or for nothing.
    pub fn fresh_for(self, max_age: Option<Duration>) -> Duration {
        max_age.map_or(self.default, |asked| asked.max(self.min).min(self.max))
    }

    /// The age past which data is fresh for nobody.
    pub fn max(self) -> Duration {
        self.max
    }

    /// The shortest that a consumer can ask for.
    pub fn min(self) -> Duration {
        self.min
    }
}

/// Written as a definition writes it: `{"default": "5m", "min": "1m", "max": "1h"}`.
impl serde::Serialize for Ttl {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let parts = [("default", self.default), ("min", self.min), ("max", self.max)];
        serializer.collect_map(parts.map(|(name, duration)| {
            let seconds = duration.as_secs();
            let unit = [(DAY, 'd'), (HOUR, 'h'), (MINUTE, 'm')]
                .into_iter()
                .find(|(size, _)| seconds % size == 0);
            let (size, letter) = unit.unwrap_or((1, 's'));
            (name, format!("{}{letter}", seconds / size))
        }))
    }
}

/// Why some text is not a duration.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0} is not a duration such as 90s, 15m, 2h or 1d")]
pub struct DurationError(String);

/// Parses a duration such as `90s`, `15m`, `2h` or `1d`.
///
/// # Errors
/// It has no unit, is negative, or counts months or years, which have no one length.
pub fn parse_duration(text: &str) -> Result<Duration, DurationError> {
    let span = text
        .trim()
        .parse::<Span>()
        .and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    span.and_then(Duration::try_from).map_err(|_| DurationError(quoted(text)))
}
