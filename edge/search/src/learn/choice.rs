//! Chooses among the candidates by what they gave, and writes the field.

use serde_json::{Value, json};
use url::Url;

use super::candidate::{Candidate, merged};
use super::conventions::with_other_spellings;
use crate::page::selectors::POSITION;
use crate::value::Kind;

/// A fallback that is this doubtful would more often give a wrong value than a missing one.
const MAX_FALLBACK_COST: u32 = POSITION + 2;
/// What it costs to give nothing on a page whose value is not known.
const SILENCE: u32 = 6;

/// What is wanted of a field on one example. It is empty where that is not known.
pub(super) type Wanted<'w> = (&'w Url, Vec<&'w str>);

/// A candidate that gave no wrong value.
pub(super) struct Tried<'t> {
    pub(super) candidate: &'t Candidate,
    pub(super) cost: u32,
    /// The examples whose wanted values it did not give.
    pub(super) missed: Vec<usize>,
    /// Whether it gave something on every example.
    is_steady: bool,
    got: Vec<Value>,
}

impl<'t> Tried<'t> {
    /// `got` has one value or one list for each example.
    pub(super) fn new(
        candidate: &'t Candidate,
        got: Vec<Value>,
        wanted: &[Wanted<'_>],
    ) -> Option<Self> {
        let mut tried = Self {
            candidate,
            cost: candidate.cost,
            missed: Vec::new(),
            is_steady: true,
            got: Vec::new(),
        };
        for (index, (got, (url, values))) in got.iter().zip(wanted).enumerate() {
            let items = got.as_array().map_or(std::slice::from_ref(got), Vec::as_slice);
            if items.iter().all(Value::is_null) {
                tried.is_steady = false;
                tried.cost += SILENCE * u32::from(values.is_empty());
                tried.missed.extend((!values.is_empty()).then_some(index));
                continue;
            }
            let place = |value: &&str| {
                items.iter().position(|item| candidate.kind.is_same(value, item, url))
            };
            let places: Vec<_> = values.iter().map(place).collect::<Option<_>>()?;
            // People name a list's first items, in order.
            let is_run = places.windows(2).all(|pair| pair[1] == pair[0] + 1);
            tried.cost += 7 * u32::from(places.first() > Some(&0)) + 3 * u32::from(!is_run);
        }
        Some(Self { got, ..tried })
    }
}

/// The best source, and a fallback if there is a good one. Together they give every wanted value.
pub(super) fn choose<'c, 't>(tried: &'c [Tried<'t>]) -> Option<Vec<&'c Tried<'t>>> {
    let mut ranked: Vec<_> = tried.iter().collect();
    ranked.sort_by_key(|own| own.cost + 4 * own.missed.len() as u32);
    ranked.iter().find_map(|first| {
        let agrees = |own: &Tried<'_>| {
            let is_alike = |(one, other): (&Value, &Value)| {
                one.is_null()
                    || other.is_null()
                    || one == other
                    || one.get("amount").is_some() && one["amount"] == other["amount"]
            };
            own.candidate.kind == first.candidate.kind
                && own.got.iter().zip(&first.got).all(is_alike)
        };
        let mut others = ranked
            .iter()
            .filter(|own| agrees(own) && own.candidate.source != first.candidate.source);
        let second = match first.missed.is_empty() {
            true => others.find(|own| {
                !own.candidate.breaks_with(first.candidate) && own.cost <= MAX_FALLBACK_COST
            }),
            false => Some(
                others.find(|own| !own.missed.iter().any(|index| first.missed.contains(index)))?,
            ),
        };
        Some([first].into_iter().chain(second).copied().collect())
    })
}

/// Whether the sources gave a value on every example.
pub(super) fn is_steady(sources: &[&Tried<'_>]) -> bool {
    sources.iter().any(|own| own.is_steady)
}

/// The keys that say a field's type.
pub(super) fn type_keys(kind: Kind) -> Value {
    kind.name().map_or(json!({}), |name| json!({"type": name}))
}

/// The field as a person would write it. `more` are its other keys.
pub(super) fn written(sources: &[&Tried<'_>], is_list: bool, more: &Value) -> Value {
    let kind = type_keys(sources.first().map_or(Kind::String, |own| own.candidate.kind));
    let list = if is_list { json!({"list": true}) } else { json!({}) };
    let short = |source: &Value| {
        if source.as_object().is_some_and(|own| own.len() == 1) {
            source.get("css").unwrap_or(source).clone()
        } else {
            source.clone()
        }
    };
    let sources =
        with_other_spellings(sources.iter().map(|own| own.candidate.source.clone()).collect());
    let field = match &sources[..] {
        [only] if is_list && only.get("css").is_some() => {
            let mut field = merged(&[&json!({"each": only["css"]}), only, &kind, more]);
            field.as_object_mut().map(|keys| keys.shift_remove("css"));
            field
        }
        [only] => merged(&[only, &list, &kind, more]),
        _ => merged(&[
            &list,
            &kind,
            more,
            &json!({"from": sources.iter().map(short).collect::<Value>()}),
        ]),
    };
    field
        .get("from")
        .filter(|_| field.as_object().is_some_and(|keys| keys.len() == 1))
        .cloned()
        .unwrap_or_else(|| short(&field))
}
