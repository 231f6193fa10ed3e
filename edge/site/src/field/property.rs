//! Paths of property names, which look through lists as JSON-LD needs.

use serde_json::Value;

/// Follows `names` from `value`, and adds what is there, a list as its items.
pub(super) fn flatten<'v>(value: &'v Value, names: &[String], out: &mut Vec<&'v Value>) {
    match (value, names) {
        (Value::Array(items), _) => items.iter().for_each(|item| flatten(item, names, out)),
        (Value::Null, _) => {}
        (_, [name, rest @ ..]) => {
            value.get(name).into_iter().for_each(|inner| flatten(inner, rest, out))
        }
        (_, []) => out.push(value),
    }
}

/// What a dotted path leads to.
pub(super) fn at(value: &Value, path: &str) -> Vec<Value> {
    let mut found = Vec::new();
    flatten(value, &path.split('.').map(str::to_owned).collect::<Vec<_>>(), &mut found);
    found.into_iter().cloned().collect()
}
