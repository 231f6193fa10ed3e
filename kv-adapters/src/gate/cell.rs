//! A machine's stored state, and the step from one to the next.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{
    Account, Capacity, Counters, Flight, HostInspection, HostReset, Kind, Machine, Pool,
    SharedHost, WatchedFlight,
};
use crate::{Advice, StoreError};

/// A machine's state, as backends keep it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Cell {
    pub(crate) state: String,
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    pub(crate) expires_at: Timestamp,
    #[serde(skip)]
    pub(crate) is_urgent: bool,
}

impl Kind {
    /// Returns the decision, and the new cell unless it is unchanged.
    pub(crate) fn step(
        self,
        cell: Option<&Cell>,
        event: &str,
        now: Timestamp,
    ) -> Result<(String, Option<Cell>), StoreError> {
        let tagged =
            event.starts_with('[').then(|| serde_json::from_str::<(&str, &RawValue)>(event));
        let (tag, event) = match tagged.transpose().map_err(unreadable)? {
            Some((tag, event)) => (Some(tag), event.get()),
            None => (None, event),
        };
        let step = match (self, tag) {
            (Self::Host, None) if event == "null" => step::<HostInspection>,
            (Self::Host, None) => step::<SharedHost>,
            (Self::Host, HostReset::TAG) => step::<HostReset>,
            (Self::Budget, None) => step::<Account>,
            (Self::Budget, Counters::TAG) => step::<Counters>,
            (Self::Flight, None) => step::<Flight>,
            (Self::Flight, WatchedFlight::TAG) => step::<WatchedFlight>,
            (Self::Capacity, None) => step::<Capacity>,
            (Self::Capacity, Pool::TAG) => step::<Pool>,
            (_, Some(tag)) => return Err(unreadable(format_args!("there is no machine `{tag}`"))),
        };
        let (decision, next) = step(cell, event, now).map_err(unreadable)?;
        Ok((decision, next.filter(|next| cell.is_none_or(|cell| cell.state != next.state))))
    }
}

fn step<M: Machine>(
    cell: Option<&Cell>,
    event: &str,
    now: Timestamp,
) -> serde_json::Result<(String, Option<Cell>)> {
    let live = cell.filter(|cell| now < cell.expires_at);
    let mut machine: M =
        live.map(|cell| serde_json::from_str(&cell.state)).transpose()?.unwrap_or_default();
    let decision = serde_json::to_string(&machine.step(serde_json::from_str(event)?, now))?;
    let state = machine.may_have_changed().then(|| serde_json::to_string(&machine)).transpose()?;
    let (expires_at, is_urgent) = (machine.expires_at(), machine.must_be_stored_now());
    Ok((decision, state.map(|state| Cell { state, expires_at, is_urgent })))
}

fn unreadable(cause: impl std::fmt::Display) -> StoreError {
    StoreError::gate(cause).with_advice(Advice::GiveUp)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::AccountDecision;

    /// As a Durable Object stores it. Hosts' cells are in the service's upgrade test.
    const ACCOUNT_IN_FORMAT_1: &str = r#"{"expiresAt": 1800003600000, "state": "{\"debt\":10.0,\"counted_at\":\"2027-01-15T08:00:00Z\",\"vouched\":[\"key\",\"2027-01-15T09:00:00Z\"],\"removed_until\":\"1970-01-01T00:00:00Z\",\"uncollected\":{\"2027-01-15\":{\"requests\":10,\"cacheHits\":7,\"liveFetches\":3,\"errors\":0}},\"counted_until\":\"2027-02-19T08:00:00Z\"}"}"#;

    #[test]
    fn an_account_in_format_1_keeps_its_key_budget_and_counts() {
        let cell = serde_json::from_str(ACCOUNT_IN_FORMAT_1).unwrap();
        let event = r#"{"units": 1, "per_minute": 60, "collect": true}"#;
        let (decision, _) =
            Kind::Budget.step(Some(&cell), event, Timestamp::constant(1_800_000_000, 0)).unwrap();
        let AccountDecision { spent, collected, .. } = serde_json::from_str(&decision).unwrap();
        assert_eq!(
            spent.map(|spent| (spent.key_id, spent.remaining)),
            Some(("key".to_owned(), 49))
        );
        assert_eq!(collected["2027-01-15"].cache_hits, 7);
    }
}
