//! Nuxt 3's payload, in the devalue library's format: one flat list, in which a container holds the
//! indexes of its members. A list that starts with a text is a value of that type.

use serde_json::Value;

use super::error::ScriptError;
use super::graph::{Term, expand};
use crate::Limits;

pub(super) fn read(payload: &str, limits: Limits) -> Result<Value, ScriptError> {
    limits.check_json(payload.as_bytes())?;
    let flat: Vec<Value> =
        serde_json::from_str(payload).map_err(|error| ScriptError::Syntax(error.to_string()))?;
    let slots: Vec<_> = flat.iter().map(|entry| term(entry, &flat)).collect();
    Ok(expand(&Term::slot(0), &slots, limits)?)
}

/// A negative index stands for `undefined`, `NaN` and their like.
fn reference(index: &Value) -> Term {
    index.as_u64().and_then(|index| index.try_into().ok()).map_or(Term::NULL, Term::slot)
}

fn term(entry: &Value, flat: &[Value]) -> Term {
    let list = match entry {
        Value::Array(list) => list.as_slice(),
        Value::Object(object) => {
            return Term::Object(
                object.iter().map(|(key, index)| (key.clone(), reference(index))).collect(),
            );
        }
        scalar => return Term::Scalar(scalar.clone()),
    };
    let [Value::String(kind), members @ ..] = list else {
        return Term::List(list.iter().map(reference).collect());
    };
    let pairs = members.as_chunks::<2>().0.iter();
    match (kind.as_str(), members) {
        ("Set", _) => Term::List(members.iter().map(reference).collect()),
        // An object without a prototype.
        ("null", _) => Term::Object(
            pairs
                .filter_map(|[key, index]| Some((key.as_str()?.to_owned(), reference(index))))
                .collect(),
        ),
        ("Map", _) => {
            Term::List(pairs.map(|pair| Term::List(pair.iter().map(reference).collect())).collect())
        }
        ("Date" | "BigInt" | "RegExp" | "URL" | "Object", [value, ..])
            if !value.is_array() && !value.is_object() =>
        {
            Term::Scalar(value.clone())
        }
        // Its value is falsy, and written as a text.
        ("EmptyRef" | "EmptyShallowRef", [index]) => {
            let written =
                index.as_u64().and_then(|index| flat.get(usize::try_from(index).ok()?)?.as_str());
            match written {
                Some("false") => Term::Scalar(false.into()),
                Some("0") => Term::Scalar(0.into()),
                _ => Term::NULL,
            }
        }
        // `Ref`, `Reactive`, and whatever else wraps one value.
        (_, [index]) => reference(index),
        _ => Term::NULL,
    }
}
