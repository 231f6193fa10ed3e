//! What Next.js's app router pushes to `self.__next_f`: pieces of one text in React's Flight format.
//!
//! A row is a hex id, a colon, and JSON up to a line feed. A letter before the JSON marks a row that is
//! no data, and after some letters come a length and that many bytes.

use foldhash::HashMap;
use serde_json::Value;

use super::error::ScriptError;
use super::graph::{Term, expand};
use super::literal::loose_json;
use crate::Limits;

/// `T` is text, and the others are typed arrays.
const SIZED_ROWS: &str = "TAOoUSsLlGgMmV";

/// The rows that hold JSON, by id.
pub(super) fn read<'s>(
    scripts: impl Iterator<Item = &'s str>,
    limits: Limits,
) -> Result<Option<Value>, ScriptError> {
    let mut stream = String::new();
    for push in scripts.flat_map(|script| script.split("self.__next_f.push(").skip(1)) {
        match loose_json(push, limits)?.as_array().map(Vec::as_slice) {
            Some([kind, Value::String(piece)]) if kind == 1 => stream.push_str(piece),
            Some([kind, _]) if kind == 3 => return Err(broken("a piece is binary")),
            _ => {}
        }
    }
    limits.check_json(stream.as_bytes())?;
    let rows = rows(&stream)?;
    let slot_of: HashMap<_, _> =
        rows.iter().enumerate().map(|(slot, row)| (row.id, slot)).collect();
    let listed = rows.iter().enumerate().filter(|(_, row)| !row.value.is_string());
    let root =
        Term::Object(listed.map(|(slot, row)| (row.id.to_owned(), Term::slot(slot))).collect());
    let term = |row: Row<'_>| {
        if row.is_text { Term::Scalar(row.value) } else { term(row.value, &slot_of) }
    };
    let slots: Vec<_> = rows.into_iter().map(term).collect();
    Ok((!stream.is_empty()).then(|| expand(&root, &slots, limits)).transpose()?)
}

struct Row<'s> {
    id: &'s str,
    value: Value,
    is_text: bool,
}

fn broken(why: impl std::fmt::Display) -> ScriptError {
    ScriptError::Syntax(format!("in the Flight data, {why}"))
}

fn rows(mut stream: &str) -> Result<Vec<Row<'_>>, ScriptError> {
    let mut rows = Vec::new();
    while let Some((id, rest)) = stream.split_once(':') {
        if let Some(sized) = rest.strip_prefix(|c| SIZED_ROWS.contains(c)) {
            let split = |(length, rest)| {
                str::split_at_checked(rest, usize::from_str_radix(length, 16).ok()?)
            };
            let text;
            (text, stream) =
                sized.split_once(',').and_then(split).ok_or_else(|| broken("a text is cut off"))?;
            rows.push(Row { id, value: text.into(), is_text: true });
            continue;
        }
        let json;
        (json, stream) = rest.split_once('\n').unwrap_or((rest, ""));
        if !json.is_empty()
            && !json.starts_with(|c: char| c.is_ascii_uppercase() || matches!(c, 'r' | 'x' | '#'))
        {
            let value = serde_json::from_str(json)
                .map_err(|error| broken(format_args!("row {id:.20}: {error}")))?;
            rows.push(Row { id, value, is_text: false });
        }
    }
    Ok(rows)
}

fn term(value: Value, slot_of: &HashMap<&str, usize>) -> Term {
    match value {
        // An element. References name its parts.
        Value::Array(parts) if parts.len() >= 4 && parts[0] == "$" => {
            let parts = parts.into_iter().skip(1).map(|part| term(part, slot_of));
            Term::Object(
                ["type", "key", "props"].map(str::to_owned).into_iter().zip(parts).collect(),
            )
        }
        Value::Array(items) => {
            Term::List(items.into_iter().map(|item| term(item, slot_of)).collect())
        }
        Value::Object(object) => Term::Object(
            object.into_iter().map(|(key, member)| (key, term(member, slot_of))).collect(),
        ),
        Value::String(ref text) if let Some(marked) = text.strip_prefix('$') => {
            match marked.split_at_checked(1) {
                Some(("$", _)) => Term::Scalar(marked.into()),
                // A date, and a large integer.
                Some(("D" | "n", text)) => Term::Scalar(text.into()),
                // What is loaded later stays a row of its own, so that a search finds it once.
                Some(("L" | "@", _)) => Term::Scalar(text.as_str().into()),
                _ => {
                    let mut path = marked.trim_start_matches(['Q', 'W']).split(':');
                    let slot = path.next().and_then(|id| slot_of.get(id));
                    slot.map_or(Term::NULL, |slot| {
                        Term::Reference(*slot, path.map(str::to_owned).collect())
                    })
                }
            }
        }
        scalar => Term::Scalar(scalar),
    }
}
