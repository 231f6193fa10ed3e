//! Durations, as ISO 8601.

use jiff::{SignedDuration, Span};

use crate::check_length;
use crate::digits::in_ascii;
use crate::number::{fraction, number};

const RANGE_MARKS: [&str; 7] = [" to ", " or ", "–", "—", "~", "-", " bis "];
const HEDGES: [&str; 7] = ["about", "approximately", "approx.", "approx", "around", "ca.", "~"];
/// About the most hours that jiff can read back.
const MAX_SECONDS: f64 = 6e11;
/// Those of a fixed length, which alone can be had in part: their names, and their seconds.
const UNITS: [(&[&str], u32); 5] = [
    (&["w", "wk", "wks", "week", "weeks"], 604_800),
    (&["d", "day", "days"], 86_400),
    (&["h", "hr", "hrs", "hour", "hours", "hur"], 3600),
    (&["m", "min", "mins", "minute", "minutes"], 60),
    (&["s", "sec", "secs", "second", "seconds"], 1),
];

/// Reads `PT1H30M`, `1 hour 30 mins`, `1½ hours`, `1:30:00`, and `4:05` as minutes and seconds. A range
/// gives its upper end.
///
/// # Errors
/// The text is none of these.
pub fn duration(text: &str) -> Result<String, String> {
    check_length(text)?;
    let text = in_ascii(text).to_lowercase();
    let text = HEDGES.iter().find_map(|hedge| text.strip_prefix(hedge)).unwrap_or(&text).trim();
    let upper_end = || {
        let splits = RANGE_MARKS.iter().flat_map(|mark| text.match_indices(mark));
        splits.into_iter().find_map(|(at, mark)| {
            let (lower, upper) = (text[..at].trim(), text[at + mark.len()..].trim());
            single(upper).filter(|_| quantity(lower).is_some() || single(lower).is_some())
        })
    };
    (single(text).or_else(upper_end))
        .ok_or_else(|| "is not a duration such as PT1H30M, 1h 30m or 1:30:00".to_owned())
}

fn single(text: &str) -> Option<String> {
    let on_a_clock = || {
        let (minutes, seconds) = text.split_once(':')?;
        let seconds = seconds.parse::<u8>().ok().filter(|&seconds| seconds < 60)?;
        Some(i64::from(minutes.parse::<u16>().ok()?) * 60 + i64::from(seconds))
    };
    let span = text.parse::<Span>().ok().filter(|span| !span.is_negative());
    span.map(|span| span.to_string()).or_else(|| {
        on_a_clock()
            .or_else(|| in_words(text))
            .map(|all| SignedDuration::from_secs(all).to_string())
    })
}

/// The seconds in quantities and their units, from the largest unit down.
fn in_words(mut text: &str) -> Option<i64> {
    let (mut seconds, mut last_unit) = (0.0, u32::MAX);
    while !text.is_empty() {
        let (count, rest) = text.split_at(text.find(char::is_alphabetic)?);
        let (name, rest) =
            rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
        let (_, unit) =
            UNITS.iter().find(|(names, unit)| names.contains(&name) && *unit < last_unit)?;
        (seconds, last_unit) = (seconds + quantity(count.trim())? * f64::from(*unit), *unit);
        text = rest.trim_start_matches(['.', ',', ' ', '&', '+']);
        text = text.strip_prefix("and ").unwrap_or(text);
    }
    (last_unit != u32::MAX && seconds < MAX_SECONDS).then_some(seconds.round() as i64)
}

fn quantity(text: &str) -> Option<f64> {
    let is_plain = text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','));
    fraction(text).or_else(|| number(text, None).ok().filter(|_| is_plain))
}
