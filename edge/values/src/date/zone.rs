//! The zone that a time names.

use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};

/// The abbreviations with one meaning in use, by their minutes east of UTC. `CST`, `IST`, `BST`, `AST`
/// and `GST` each have several.
#[rustfmt::skip]
const FIXED: [(i32, &[&str]); 26] = [
    (-600, &["HST"]), (-540, &["AKST"]), (-480, &["PST", "AKDT"]), (-420, &["PDT", "MST"]), (-360, &["MDT"]),
    (-300, &["EST", "CDT"]), (-240, &["EDT"]), (-210, &["NST"]), (-180, &["BRT", "ART"]), (-150, &["NDT"]),
    (0, &["UTC", "UT", "GMT", "Z", "WET"]), (60, &["CET", "MEZ", "WEST", "WAT"]),
    (120, &["CEST", "MESZ", "EET", "SAST", "CAT"]), (180, &["EEST", "MSK", "EAT", "IDT", "TRT"]),
    (300, &["PKT"]), (345, &["NPT"]), (420, &["ICT", "WIB"]), (480, &["HKT", "SGT", "AWST", "PHT", "MYT", "WITA"]),
    (540, &["JST", "KST"]), (570, &["ACST"]), (600, &["AEST"]), (630, &["ACDT"]), (660, &["AEDT"]),
    (720, &["NZST"]), (780, &["NZDT"]), (210, &["IRST"]),
];
/// Those that stand for winter and summer time alike.
const SEASONAL: [(&str, &str); 4] = [
    ("ET", "America/New_York"),
    ("CT", "America/Chicago"),
    ("MT", "America/Denver"),
    ("PT", "America/Los_Angeles"),
];

#[derive(Clone, Copy)]
pub(super) enum Zone<'t> {
    Offset(Offset),
    Named(&'t str),
}

impl Zone<'_> {
    /// `given` is the package's zone. It decides if it goes by that name, or if it has no name and nothing else does.
    pub(super) fn resolve(
        self,
        local: DateTime,
        given: Option<&TimeZone>,
    ) -> Result<TimeZone, String> {
        let name = match self {
            Self::Offset(offset) => return Ok(TimeZone::fixed(offset)),
            Self::Named(name) => name.to_ascii_uppercase(),
        };
        let own_name = given.and_then(|zone| {
            Some(zone.to_offset_info(zone.to_timestamp(local).ok()?).abbreviation().to_owned())
        });
        let fixed = || {
            let (minutes, _) = FIXED.iter().find(|(_, names)| names.contains(&name.as_str()))?;
            Offset::from_seconds(minutes * 60).ok().map(TimeZone::fixed)
        };
        let seasonal = || TimeZone::get(SEASONAL.iter().find(|(own, _)| *own == name)?.1).ok();
        let is_nameless = own_name.as_ref().is_some_and(|own| own.starts_with(['+', '-']));
        (given.filter(|_| own_name.as_ref() == Some(&name)).cloned())
            .or_else(fixed)
            .or_else(seasonal)
            .or_else(|| given.filter(|_| is_nameless).cloned())
            .ok_or_else(|| format!("names its zone as {name}, which has several meanings or none; say which with `zone`"))
    }
}

/// `UTC` is not, but what jiff takes it for is right.
pub(super) fn is_in_rfc_2822(name: &str) -> bool {
    let defined = ["UT", "UTC", "GMT", "Z", "EST", "EDT", "CST", "CDT", "MST", "MDT", "PST", "PDT"];
    defined.iter().any(|own| own.eq_ignore_ascii_case(name))
}
