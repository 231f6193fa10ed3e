//! A date, a time and a zone, on their way to ISO 8601.

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};

use super::zone::Zone;

/// What a text says.
pub(super) struct Parts<'t> {
    pub(super) date: Date,
    pub(super) time: Option<Time>,
    pub(super) zone: Option<Zone<'t>>,
}

impl From<Timestamp> for Parts<'_> {
    fn from(instant: Timestamp) -> Self {
        let utc = Offset::UTC.to_datetime(instant);
        Self { date: utc.date(), time: Some(utc.time()), zone: Some(Zone::Offset(Offset::UTC)) }
    }
}

impl Parts<'_> {
    pub(super) fn in_iso_as_written(&self) -> Option<String> {
        let in_utc = self.in_iso(None).ok()?;
        let Some((time, zone)) = self.time.zip(self.zone) else { return Some(in_utc) };
        let local = self.date.to_datetime(time);
        let instant: Timestamp = in_utc.parse().ok()?;
        let offset = zone.resolve(local, None).ok()?.to_offset(instant);
        Some(if offset == Offset::UTC {
            in_utc
        } else {
            instant.display_with_offset(offset).to_string()
        })
    }

    pub(super) fn in_iso(&self, given: Option<&TimeZone>) -> Result<String, String> {
        let iso = match self.time.map(|time| self.date.to_datetime(time)) {
            None => self.date.to_string(),
            Some(local) => match self
                .zone
                .map(|zone| zone.resolve(local, given))
                .transpose()?
                .as_ref()
                .or(given)
            {
                Some(zone) => zone.to_timestamp(local).map_err(|_| "is out of range")?.to_string(),
                None => local.to_string(),
            },
        };
        if iso.starts_with('-') { Err("is before the year 0".to_owned()) } else { Ok(iso) }
    }
}
