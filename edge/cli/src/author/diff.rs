//! Two results compared, field by field.

use serde_json::Value;

const MAX_LINES: usize = 20;
const MAX_CHARS: usize = 100;

/// One line for each value that differs, with the two `sides` named.
pub(crate) fn differences(old: &Value, new: &Value, sides: [&str; 2]) -> Vec<String> {
    let mut found = Vec::new();
    compare("", Some(old), Some(new), &mut found);
    let line = |(path, old, new): &(String, Option<&Value>, Option<&Value>)| {
        // Two long texts are shown from shortly before where they part.
        let texts = old.and_then(Value::as_str).zip(new.and_then(Value::as_str));
        let shared = texts.map_or(0, |(old, new)| {
            old.chars().zip(new.chars()).take_while(|(one, other)| one == other).count()
        });
        let [old, new] = [old, new].map(|value| {
            value.map_or("nothing".to_owned(), |value| {
                brief_from(value, shared.saturating_sub(MAX_CHARS / 2))
            })
        });
        format!("{}: {} {old}, {} {new}", path.trim_start_matches('.'), sides[0], sides[1])
    };
    let more = found
        .len()
        .checked_sub(MAX_LINES)
        .filter(|more| *more > 0)
        .map(|more| format!("and {more} more"));
    found.iter().take(MAX_LINES).map(line).chain(more).collect()
}

fn compare<'v>(
    path: &str,
    old: Option<&'v Value>,
    new: Option<&'v Value>,
    found: &mut Vec<(String, Option<&'v Value>, Option<&'v Value>)>,
) {
    match (old, new) {
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
                compare(&format!("{path}.{key}"), old.get(key), new.get(key), found);
            }
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) => {
            (0..old.len().max(new.len())).for_each(|index| {
                compare(&format!("{path}[{index}]"), old.get(index), new.get(index), found)
            });
        }
        // Formatters write 2.0 as 2.
        (Some(Value::Number(old)), Some(Value::Number(new))) if old.as_f64() == new.as_f64() => {}
        _ if old != new => found.push((path.to_owned(), old, new)),
        _ => {}
    }
}

/// A value on one line. As JSON, a page's text cannot drive the terminal.
pub(crate) fn brief(value: &Value) -> String {
    brief_from(value, 0)
}

fn brief_from(value: &Value, start: usize) -> String {
    let text = value.to_string().replace(char::is_control, " ");
    let shown: String = text.chars().skip(start).take(MAX_CHARS).collect();
    let dots = |cut: bool| if cut { "…" } else { "" };
    format!("{}{shown}{}", dots(start > 0), dots(text.chars().count() > start + MAX_CHARS))
}

/// The value at a path such as `stories[].title`, in each list's first item.
pub(crate) fn first_at<'d>(
    data: &'d serde_json::Map<String, Value>,
    path: &str,
) -> Option<&'d Value> {
    let pointer = path.replace("[]", ".0").replace('.', "/");
    let (resource, rest) = pointer.split_at(pointer.find('/').unwrap_or(pointer.len()));
    data.get(resource)?.pointer(rest)
}
