//! Dates that can be read in one way only. `03/04/2021` is none.

/// ISO 8601: an instant in UTC where the zone is known, else a local date and time, or only a date.
pub(crate) fn date(text: &str) -> Option<String> {
    sitely_values::leading_date(text).filter(|date| !is_placeholder(date))
}

/// The same, with the page's own offset.
pub(super) fn date_as_written(text: &str) -> Option<String> {
    sitely_values::leading_date_as_written(text).filter(|date| !is_placeholder(date))
}

/// What software writes for "no date": the start of its calendar or of the Unix epoch.
fn is_placeholder(date: &str) -> bool {
    ["0", "1970-01-01", "1969-12-31"].iter().any(|start| date.starts_with(start))
}
