//! Whether a value was declared or inferred.

use sitely_api::{Content, Provenance};

use crate::request::Request;

pub(super) type Sourced<T> = Option<(T, Provenance)>;

pub(super) fn declared<T>(value: Option<T>) -> Sourced<T> {
    value.map(|value| (value, Provenance::Declared))
}

pub(super) fn inferred<T>(request: &Request<'_>, infer: impl FnOnce() -> Option<T>) -> Sourced<T> {
    request.options.infer.then(infer)?.map(|value| (value, Provenance::Inferred))
}

/// Notes where a value is from.
pub(super) fn credit<T>(content: &mut Content, name: &'static str, found: Sourced<T>) -> Option<T> {
    let (value, provenance) = found?;
    content.sources.insert(name, provenance);
    Some(value)
}
