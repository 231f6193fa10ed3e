//! A source that may give a field's values.

use serde_json::Value;

use crate::value::Kind;

const MAX_CANDIDATES: usize = 40;

#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) cost: u32,
    pub(super) kind: Kind,
    /// Its keys in `site.toml`, without the type.
    pub(super) source: Value,
    /// Sources with one origin break together, so one is no fallback for another.
    pub(super) origin: String,
}

impl Candidate {
    /// Whether what takes the one away would take the other.
    pub(super) fn breaks_with(&self, other: &Self) -> bool {
        let anchor = |own: &Self| own.source["css"].as_str()?.split(' ').next().map(str::to_owned);
        self.origin == other.origin || anchor(self).is_some_and(|own| Some(own) == anchor(other))
    }
}

/// The keys of all the tables, in order.
pub(super) fn merged(tables: &[&Value]) -> Value {
    tables
        .iter()
        .filter_map(|table| table.as_object())
        .flatten()
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

/// The cheapest, each once, and a few of each origin.
pub(super) fn shortlist(mut all: Vec<Candidate>) -> Vec<Candidate> {
    all.sort_by_key(|own| own.cost);
    let mut kept: Vec<Candidate> = Vec::new();
    for own in all {
        let is_new = !kept.iter().any(|other| other.source == own.source && other.kind == own.kind);
        if is_new
            && kept.len() < MAX_CANDIDATES
            && kept.iter().filter(|other| other.origin == own.origin).count() < MAX_CANDIDATES / 4
        {
            kept.push(own);
        }
    }
    kept
}
