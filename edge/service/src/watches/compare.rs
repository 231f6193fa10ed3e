//! What counts in a reading, and how two of them differ.

use serde_json::{Map, Value, json};
use sitely_api::{FieldChange, ReadingKind};

use super::passages;
use super::stored::{Baseline, Spec};
use crate::readings::Outcome;
use crate::readings::columns::Column;

const MAX_CHANGE_BYTES: usize = 64 << 10;
const MARKDOWN: &str = "markdown";

/// Whether a watch's field names this column, or what it is in. A field may leave out its resource.
pub(super) fn names(field: &str, column: &Column) -> bool {
    let field = field.replace("[]", "");
    let keys: Vec<_> = field.trim().trim_start_matches("data.").split('.').collect();
    let starts = |path: &[String]| {
        path.len() >= keys.len() && path.iter().zip(&keys).all(|(own, key)| own == key)
    };
    starts(&column.path) || column.path.get(1..).is_some_and(starts)
}

impl Baseline {
    pub(super) fn of(spec: &Spec, outcome: &Outcome) -> Self {
        let mut answer: Value = serde_json::from_str(&outcome.answer).unwrap_or_default();
        let data = answer.get_mut("data").map(Value::take).unwrap_or(answer);
        let counts = |column: &Column| match (&spec.fields[..], spec.reading.kind) {
            ([], ReadingKind::Content) => column.path == [MARKDOWN],
            ([], _) => true,
            (fields, _) => fields.iter().any(|field| names(field, column)),
        };
        let columns: Vec<_> = spec
            .reading
            .columns()
            .into_iter()
            .chain(outcome.columns.clone())
            .filter(counts)
            .collect();
        let paths: Vec<_> = columns.iter().map(|column| &column.path[..]).collect();
        Self { data: only(&data, &paths), columns: columns.iter().map(Column::name).collect() }
    }

    /// A field that one of two versions of a package lacks has not changed on the page.
    pub(super) fn changes_to(&self, after: &Self) -> Vec<FieldChange> {
        let shared = self.columns.iter().filter(|name| after.columns.contains(name));
        let shared: Vec<Vec<_>> =
            shared.map(|name| name.split('.').map(str::to_owned).collect()).collect();
        let paths: Vec<_> = shared.iter().map(Vec::as_slice).collect();
        let mut changes = Vec::new();
        add_changes(
            String::new(),
            &only(&self.data, &paths),
            &only(&after.data, &paths),
            &mut changes,
        );
        changes
    }
}

/// The parts of `value` that the paths lead to. They go through lists.
fn only(value: &Value, paths: &[&[String]]) -> Value {
    let member = |(key, value): (&String, &Value)| {
        let within =
            paths.iter().filter_map(|path| path.split_first()).filter(|(first, _)| *first == key);
        let within: Vec<_> = within.map(|(_, rest)| rest).collect();
        (!within.is_empty()).then(|| (key.clone(), only(value, &within)))
    };
    match value {
        _ if paths.iter().any(|path| path.is_empty()) => value.clone(),
        Value::Array(items) => items.iter().map(|item| only(item, paths)).collect(),
        Value::Object(members) => members.iter().filter_map(member).collect::<Map<_, _>>().into(),
        other => other.clone(),
    }
}

/// Lists of different lengths are one change, since their items cannot be paired.
fn add_changes(path: String, before: &Value, after: &Value, changes: &mut Vec<FieldChange>) {
    match (before, after) {
        _ if before == after => {}
        (Value::Object(old), Value::Object(new)) => {
            for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
                let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
                add_changes(path, &before[key], &after[key], changes);
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, (before, after)) in old.iter().zip(new).enumerate() {
                add_changes(format!("{path}[{index}]"), before, after, changes);
            }
        }
        (Value::String(old), Value::String(new)) if path == MARKDOWN => {
            let change = |(before, after): (String, String)| FieldChange {
                path,
                before: before.into(),
                after: after.into(),
            };
            changes.extend(passages::differing(old, new).map(change));
        }
        _ => changes.push(FieldChange { path, before: before.clone(), after: after.clone() }),
    }
}

/// Keeps the changes within their limit, and says whether that left anything out.
pub(super) fn truncate(changes: &mut Vec<FieldChange>) -> bool {
    let (count, mut is_cut, mut bytes) = (changes.len(), false, 0);
    for value in changes.iter_mut().flat_map(|change| [&mut change.before, &mut change.after]) {
        let (text, limit) =
            (value.as_str().map_or_else(|| value.to_string(), str::to_owned), MAX_CHANGE_BYTES / 4);
        if text.len() > limit {
            (*value, is_cut) =
                (format!("{}…", &text[..text.floor_char_boundary(limit)]).into(), true);
        }
    }
    changes.retain(|change| {
        let is_first = bytes == 0;
        bytes += json!(change).to_string().len();
        is_first || bytes <= MAX_CHANGE_BYTES
    });
    is_cut || changes.len() < count
}
