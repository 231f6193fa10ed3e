//! Dates and durations, as ISO 8601. Nothing is guessed: what a page leaves out stays out.

use std::borrow::Cow;

use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Span, Timestamp};

#[derive(Debug, Clone, Default)]
pub(crate) struct DateNotation {
    /// `strptime` formats, tried in order. Without any, ISO 8601 and RFC 2822 are read.
    pub(crate) formats: Vec<String>,
    /// The zone of a time that names none.
    pub(crate) zone: Option<TimeZone>,
    /// The page's names for January to December, which `%m` then reads.
    pub(crate) months: Vec<String>,
}

/// An instant in UTC where the zone is known, else a local date and time, or only a date.
pub(super) fn date(text: &str, notation: &DateNotation) -> Result<String, String> {
    let text = number_the_month(text, &notation.months);
    let read = if notation.formats.is_empty() {
        standard(&text, notation).ok_or(
            "is not an ISO 8601 or RFC 2822 date; say how it is written with `format`".to_owned(),
        )
    } else {
        let read = notation.formats.iter().find_map(|format| formatted(&text, format, notation));
        read.ok_or_else(|| {
            format!("is not a date written as `{}`", notation.formats.join("` or `"))
        })
    };
    read.and_then(|date| {
        if date.starts_with('-') { Err("is before the year 0".to_owned()) } else { Ok(date) }
    })
}

fn standard(text: &str, notation: &DateNotation) -> Option<String> {
    match Pieces::parse(text) {
        Ok(pieces) => assemble(pieces.date(), pieces.time(), pieces.to_numeric_offset(), notation),
        Err(_) => Some(jiff::fmt::rfc2822::parse(text).ok()?.timestamp().to_string()),
    }
}

fn formatted(text: &str, format: &str, notation: &DateNotation) -> Option<String> {
    let parts = BrokenDownTime::parse(format, text).ok()?;
    parts.to_timestamp().ok().as_ref().map(Timestamp::to_string).or_else(|| {
        let time = parts.hour().map(|_| parts.to_time()).transpose().ok()?;
        assemble(parts.to_date().ok()?, time, parts.offset(), notation)
    })
}

fn assemble(
    date: Date,
    time: Option<Time>,
    offset: Option<Offset>,
    notation: &DateNotation,
) -> Option<String> {
    let Some(time) = time else { return Some(date.to_string()) };
    let local = date.to_datetime(time);
    match offset.map(TimeZone::fixed).as_ref().or(notation.zone.as_ref()) {
        Some(zone) => Some(zone.to_timestamp(local).ok()?.to_string()),
        None => Some(local.to_string()),
    }
}

fn number_the_month<'t>(text: &'t str, months: &[String]) -> Cow<'t, str> {
    let named = months.iter().zip(1..).filter(|(name, _)| text.contains(name.as_str()));
    // The longest, because one name can hold another: Czech has `červen` and `červenec`.
    match named.max_by_key(|(name, _)| name.len()) {
        Some((name, number)) => text.replacen(name.as_str(), &format!("{number:02}"), 1).into(),
        None => text.into(),
    }
}

/// Reads `PT1H30M`, `1 hour 30 mins`, `1:30:00`, and `4:05` as minutes and seconds.
pub(super) fn duration(text: &str) -> Result<String, String> {
    let on_a_clock = || {
        let (minutes, seconds) = text.split_once(':')?;
        let (minutes, seconds) = (
            minutes.parse::<u16>().ok()?,
            seconds.parse::<u8>().ok().filter(|&seconds| seconds < 60)?,
        );
        Some(SignedDuration::from_secs(i64::from(minutes) * 60 + i64::from(seconds)).to_string())
    };
    let span = text.parse::<Span>().ok().filter(|span| !span.is_negative());
    span.map(|span| span.to_string())
        .or_else(on_a_clock)
        .ok_or_else(|| "is not a duration such as PT1H30M, 1h 30m or 1:30:00".to_owned())
}
