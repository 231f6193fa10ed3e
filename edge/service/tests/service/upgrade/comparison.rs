//! Holds an answer to the one that a release gave. The upgrade tests on the real hosts use it too.

use serde_json::Value;

/// Those of a request in `answers.json`.
pub(crate) fn headers(asked: &Value) -> Vec<(&str, &str)> {
    let headers = asked["headers"].as_object().unwrap();
    headers.iter().map(|(name, value)| (name.as_str(), value.as_str().unwrap())).collect()
}

#[track_caller]
pub(crate) fn assert_answers(asked: &Value, status: u16, body: &Value) {
    let part = body.pointer(asked["part"].as_str().unwrap());
    assert!(
        asked["status"] == status && part.is_some_and(|part| holds(part, &asked["answer"])),
        "{asked}\n{status} {body}"
    );
}

/// A later version may add fields.
fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (_, Value::Object(old)) => old.iter().all(|(name, old)| holds(&new[name], old)),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        _ => new == old,
    }
}
