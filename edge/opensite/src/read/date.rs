//! Dates that can be read in one way only. `03/04/2021` is none.

use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::{Timestamp, fmt};

const WITH_TIME: [&str; 6] = [
    "%Y-%m-%d %H:%M:%S %z",
    "%Y-%m-%d %H:%M:%S %:z",
    "%Y/%m/%d %H:%M:%S",
    "%B %d, %Y %I:%M %p",
    "%a %b %d %H:%M:%S %Y",
    "%a %b %d %H:%M:%S %z %Y",
];
/// What follows such a date is a time in some notation of the site's own, and is left out.
const DATE_ONLY: [&str; 8] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%B %d, %Y",
    "%b %d, %Y",
    "%b. %d, %Y",
    "%a, %b %d %Y",
    "%d %B %Y",
    "%d %b %Y",
];

/// ISO 8601: an instant in UTC where the zone is known, else a local date and time, or only a date.
pub(crate) fn date(text: &str) -> Option<String> {
    let text = text.trim();
    let in_utc =
        text.strip_suffix(" UTC").or(text.strip_suffix("UTC")).map(|rest| format!("{rest}Z"));
    let text = in_utc.as_deref().unwrap_or(text);
    let iso = || {
        let pieces = Pieces::parse(text).ok()?;
        let Some(time) = pieces.time() else { return Some(pieces.date().to_string()) };
        let local = pieces.date().to_datetime(time);
        Some(match pieces.to_numeric_offset() {
            Some(offset) => offset.to_timestamp(local).ok()?.to_string(),
            None => local.to_string(),
        })
    };
    let formatted = |format: &&str| {
        let parts = BrokenDownTime::parse(format, text).ok()?;
        let instant = parts.to_timestamp().ok().as_ref().map(Timestamp::to_string);
        instant.or(parts.to_datetime().ok().as_ref().map(DateTime::to_string))
    };
    let leading = |format: &&str| {
        let (parts, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
        text.get(length..).filter(|rest| rest.is_empty() || rest.starts_with([' ', ',', 'T']))?;
        parts.to_date().ok().as_ref().map(Date::to_string)
    };
    iso()
        .or_else(|| Some(fmt::rfc2822::parse(text).ok()?.timestamp().to_string()))
        .or_else(|| WITH_TIME.iter().find_map(formatted))
        .or_else(|| DATE_ONLY.iter().find_map(leading))
        .filter(|date| !is_placeholder(date))
}

/// What software writes for "no date": the start of its calendar or of the Unix epoch.
fn is_placeholder(date: &str) -> bool {
    ["0", "-", "1970-01-01", "1969-12-31"].iter().any(|start| date.starts_with(start))
}
