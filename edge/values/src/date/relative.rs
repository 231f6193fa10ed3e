//! "3 days ago".

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

pub(super) struct Ago {
    span: Span,
    /// Days and longer units say nothing of the time of day.
    has_time: bool,
}

pub(super) fn parse(text: &str) -> Option<Ago> {
    let text = text.trim().to_ascii_lowercase();
    let length = match text.as_str() {
        "now" | "just now" | "moments ago" => "0s",
        "today" => "0d",
        "yesterday" => "1d",
        other => other.strip_suffix(" ago")?.trim_start_matches("about "),
    };
    let one =
        length.strip_prefix("a ").or(length.strip_prefix("an ")).map(|unit| format!("1 {unit}"));
    let span = one.as_deref().unwrap_or(length).parse::<Span>().ok()?;
    let has_time = length == "0s"
        || span.get_hours() != 0
        || span.get_minutes() != 0
        || span.get_seconds() != 0;
    Some(Ago { span, has_time })
}

impl Ago {
    pub(super) fn before(self, now: Timestamp, zone: Option<TimeZone>) -> Option<String> {
        let now = Timestamp::from_second(now.as_second()).ok()?;
        let then =
            now.to_zoned_datetime(zone.unwrap_or(TimeZone::UTC)).checked_sub(self.span).ok()?;
        let iso =
            if self.has_time { then.timestamp().to_string() } else { then.date().to_string() };
        (!iso.starts_with('-')).then_some(iso)
    }
}
