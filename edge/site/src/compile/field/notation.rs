//! How a source writes its numbers, prices and dates.

use jiff::tz::TimeZone;
use serde_json::Value;
use sitely_values::{DateNotation, currency_code};

use super::spec::Spec;
use crate::entry::Entry;
use crate::scalar::Notation;

pub(super) fn notation(spec: &Spec<'_>) -> Notation {
    let type_name = spec.get("type").map(|name| name.value);
    let for_types = |key: &str, types: &[&str]| {
        let entry = spec.get(key)?;
        let fits = type_name.and_then(Value::as_str).is_some_and(|name| types.contains(&name));
        if fits {
            Some(entry)
        } else {
            entry.wrong(format_args!(r#"`{key}` needs `type = "{}"`"#, types[0]))
        }
    };
    let months = for_types("months", &["date"]).and_then(|months| {
        let names = months.each(Entry::string)?;
        (names.len() == 12 && !names.contains(&String::new()))
            .then_some(names)
            .or_else(|| months.wrong("expected twelve names"))
    });
    let zone = for_types("zone", &["date"]).and_then(|zone| {
        zone.parse(|name| {
            let parser = jiff::fmt::temporal::DateTimeParser::new();
            let parsed: Result<TimeZone, _> = parser.parse_time_zone(name);
            parsed.map_err(|_| {
                format!("unknown zone `{name}`; expected one such as UTC, +02:00 or Europe/Berlin")
            })
        })
    });
    let format = |entry: &Entry<'_>| {
        entry.parse(|format| {
            let sample = jiff::Timestamp::UNIX_EPOCH.to_zoned_datetime(TimeZone::UTC);
            let written = jiff::fmt::strtime::format(format, &sample)
                .ok()
                .filter(|written| written != format);
            written
                .map(|_| format.to_owned())
                .ok_or(format!("`{format}` is not a strptime format such as %d %B %Y"))
        })
    };
    Notation {
        decimal: for_types("decimal", &["number", "integer", "money"])
            .and_then(|mark| mark.choice(&[(".", '.'), (",", ',')])),
        date: DateNotation {
            formats: for_types("format", &["date"])
                .and_then(|formats| formats.each(format))
                .unwrap_or_default(),
            zone,
            months: months.unwrap_or_default(),
            relative: for_types("relative", &["date"]).is_some() && spec.flag("relative"),
        },
        currency: for_types("currency", &["money"]).and_then(|code| {
            code.parse(|text| {
                currency_code(text).ok_or(format!("`{text}` is not an ISO 4217 code such as EUR"))
            })
        }),
        is_srcset: spec
            .get("attr")
            .and_then(|name| name.value.as_str())
            .is_some_and(|name| name.to_ascii_lowercase().ends_with("srcset")),
    }
}
