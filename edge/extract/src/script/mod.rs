//! The data that a page's scripts hold, read without running any of them.
//!
//! Each notation is parsed to [`Term`](graph::Term)s, which can refer to one another, and those are
//! then written out as JSON under one budget.

mod devalue;
mod error;
mod flight;
mod graph;
mod lexer;
mod literal;

use serde_json::Value;

pub use self::error::ScriptError;
pub use self::literal::literal;
pub(crate) use self::literal::loose_json;
use crate::Limits;

/// The text of one `<script>`, and its `id`.
#[derive(Debug, Clone, Copy)]
#[doc(hidden)]
pub struct Script<'s> {
    pub id: &'s str,
    pub text: &'s str,
}

/// The state that a page keeps under `name`: a script's `id`, or a variable that one assigns to.
#[doc(hidden)]
pub fn state(
    name: &str,
    scripts: &[Script<'_>],
    limits: Limits,
) -> Result<Option<Value>, ScriptError> {
    let name = ["window.", "self.", "globalThis."]
        .iter()
        .find_map(|global| name.strip_prefix(global))
        .unwrap_or(name);
    let with_id =
        |id: &str| scripts.iter().find(|script| script.id == id).map(|script| script.text);
    match (name, with_id("__NUXT_DATA__")) {
        ("__next_f", _) => flight::read(scripts.iter().map(|script| script.text), limits),
        ("__NUXT__" | "__NUXT_DATA__", Some(payload)) => devalue::read(payload, limits).map(Some),
        _ => match with_id(name).filter(|text| text.trim_start().starts_with(['{', '['])) {
            Some(json) => literal(json, limits).map(Some),
            None => assigned(name, scripts, limits),
        },
    }
}

/// More assignments to one name than this are code, and not state.
const MAX_ASSIGNMENTS: usize = 16;

/// Pages often start a variable as `{}` or `x || {}`, so this is the last assignment that holds something.
fn assigned(
    name: &str,
    scripts: &[Script<'_>],
    limits: Limits,
) -> Result<Option<Value>, ScriptError> {
    let values = scripts.iter().flat_map(|script| {
        memchr::memmem::find_iter(script.text.as_bytes(), name).filter_map(|at| {
            let (before, after) = (script.text.get(..at)?, script.text.get(at + name.len()..)?);
            let after = if before.ends_with(['"', '\'']) {
                after.get(1..)?.strip_prefix(']')?
            } else {
                after
            };
            let value = after.trim_start().strip_prefix('=')?;
            (!before.ends_with(lexer::is_in_name) && !value.starts_with(['=', '>']))
                .then_some(value)
        })
    });
    let mut found = Ok(None);
    for text in values.take(MAX_ASSIGNMENTS) {
        found = match (literal(text, limits), found) {
            (Err(limit @ ScriptError::Limit(_)), _) => return Err(limit),
            (Ok(value), _) if !is_blank(&value) => Ok(Some(value)),
            (_, Ok(Some(earlier))) if !is_blank(&earlier) => Ok(Some(earlier)),
            (Ok(_), Err(broken)) => Err(broken),
            (later, _) => later.map(Some),
        };
    }
    found
}

fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value.as_object().is_some_and(|own| own.is_empty())
        || value.as_array().is_some_and(Vec::is_empty)
}
