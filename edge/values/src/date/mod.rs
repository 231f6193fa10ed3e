//! Dates, as ISO 8601. Nothing is guessed: what a page leaves out stays out.

mod parts;
mod relative;
mod written;
mod zone;

use std::borrow::Cow;

use jiff::Timestamp;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;

use self::parts::Parts;
use self::zone::Zone;
use crate::check_length;
use crate::digits::{in_ascii, is_digits};

/// How one source writes its dates.
#[derive(Debug, Clone, Default)]
pub struct DateNotation {
    /// `strptime` formats, tried in order. Without any, all that reads one way is read.
    pub formats: Vec<String>,
    /// The zone of a time that names none, or that names it by an abbreviation with several meanings.
    pub zone: Option<TimeZone>,
    /// The page's names for January to December, which `%m` then reads.
    pub months: Vec<String>,
    /// Whether "3 days ago" is read.
    pub relative: bool,
}

/// An instant in UTC where the zone is known, else a local date and time, or only a date.
///
/// # Errors
/// The text is no date in this notation, or its zone is not certain.
pub fn date(
    text: &str,
    notation: &DateNotation,
    fetched_at: Option<Timestamp>,
) -> Result<String, String> {
    check_length(text)?;
    let text = in_ascii(text);
    if let Some(ago) = relative::parse(&text) {
        return match fetched_at {
            _ if !notation.relative => {
                Err("is relative; read it with `relative = true`".to_owned())
            }
            None => Err("is relative, and the time of the fetch is not known".to_owned()),
            Some(now) => ago.before(now, notation.zone.clone()).ok_or("is out of range".to_owned()),
        };
    }
    let text = number_the_month(text.trim(), &notation.months);
    let parts = if notation.formats.is_empty() {
        let whole =
            || written::parse(&text).filter(|(_, is_whole)| *is_whole).map(|(parts, _)| parts);
        standard(&text, notation).or_else(whole).ok_or(
            "is not a date that reads one way; say how it is written with `format`".to_owned(),
        )
    } else {
        let parts = notation.formats.iter().find_map(|format| formatted(&text, format));
        parts.ok_or_else(|| {
            format!("is not a date written as `{}`", notation.formats.join("` or `"))
        })
    };
    parts?.in_iso(notation.zone.as_ref())
}

/// The date that a text starts with, with its time and its zone as far as they are certain.
pub fn leading_date(text: &str) -> Option<String> {
    leading(text, |parts| parts.in_iso(None).ok())
}

/// The same with the text's own offset in place of UTC, so that the day is the one written.
pub fn leading_date_as_written(text: &str) -> Option<String> {
    leading(text, |parts| parts.in_iso_as_written())
}

fn leading(text: &str, in_iso: fn(&Parts<'_>) -> Option<String>) -> Option<String> {
    check_length(text).ok()?;
    let text = in_ascii(text.trim());
    let parts = standard(&text, &DateNotation::default()).or_else(|| {
        let (parts, is_whole) = written::parse(&text)?;
        Some(Parts { time: parts.time.filter(|_| is_whole), ..parts })
    })?;
    in_iso(&parts).or_else(|| in_iso(&Parts { zone: None, ..parts }))
}

/// Unix time, ISO 8601 and RFC 2822.
fn standard<'t>(text: &'t str, notation: &DateNotation) -> Option<Parts<'t>> {
    let iso = || {
        let pieces = Pieces::parse(text).ok()?;
        let zone = pieces.to_numeric_offset().map(Zone::Offset);
        Some(Parts { date: pieces.date(), time: pieces.time(), zone })
    };
    // jiff follows the RFC in taking a name that the RFC does not define for UTC.
    let name = text.split('(').next()?.split_whitespace().last()?;
    let is_defined = name.starts_with(['+', '-'])
        || zone::is_in_rfc_2822(name)
            && !(notation.zone.is_some() && name.len() == 3 && name.ends_with("ST"));
    let mail =
        || Some(jiff::fmt::rfc2822::parse(text).ok().filter(|_| is_defined)?.timestamp().into());
    unix(text).map(Parts::from).or_else(iso).or_else(mail)
}

/// Seconds or milliseconds, from 1973 to 2286. A shorter number is likelier something else.
fn unix(text: &str) -> Option<Timestamp> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let count = whole.parse().ok().filter(|_| is_digits(whole) && is_digits(fraction))?;
    match whole.len() {
        9 | 10 => Timestamp::from_second(count).ok(),
        // 201909081030 is a date and a time.
        12 if whole.starts_with("19") || whole.starts_with("20") => None,
        12 | 13 => Timestamp::from_millisecond(count).ok(),
        _ => None,
    }
}

/// A `%Z` at the end reads a zone's abbreviation, which jiff does not.
fn formatted<'t>(text: &'t str, format: &str) -> Option<Parts<'t>> {
    if let Some(format) = format.strip_suffix(" %Z") {
        let (text, name) = text.rsplit_once(' ')?;
        return Some(Parts { zone: Some(Zone::Named(name)), ..formatted(text, format)? });
    }
    let parts = BrokenDownTime::parse(format, text).ok()?;
    parts.to_timestamp().ok().map(Parts::from).or_else(|| {
        let time = parts.hour().map(|_| parts.to_time()).transpose().ok()?;
        Some(Parts { date: parts.to_date().ok()?, time, zone: parts.offset().map(Zone::Offset) })
    })
}

fn number_the_month<'t>(text: &'t str, months: &[String]) -> Cow<'t, str> {
    let named = months.iter().zip(1..).filter(|(name, _)| text.contains(name.as_str()));
    // The longest, because one name can hold another: Czech has `červen` and `červenec`.
    match named.max_by_key(|(name, _)| name.len()) {
        Some((name, number)) => text.replacen(name.as_str(), &format!("{number:02}"), 1).into(),
        None => text.into(),
    }
}
