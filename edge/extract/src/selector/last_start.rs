//! How late in a page's text a match could start, judging by the words that its tag must have.
//!
//! A word in a comment or a paragraph counts too. That costs time, never a wrong answer.

use selectors::attr::CaseSensitivity;
use selectors::parser::{Component, Selector};

use super::analysis::compounds;
use super::syntax::Dialect;
use crate::markup::IMPLIED;
use crate::markup::search::Search;
use crate::markup::text::decode_attribute;

/// `None` if nothing in the text can match.
pub(super) fn of_any(selectors: &[Selector<Dialect>], search: &mut Search<'_>) -> Option<usize> {
    let of_one = |selector| {
        let mut subject = compounds(selector).next().unwrap_or_default().iter();
        subject.try_fold(search.text.len(), |bound, part| Some(of(part, search)?.min(bound)))
    };
    selectors.iter().filter_map(of_one).max()
}

fn of(component: &Component<Dialect>, search: &mut Search<'_>) -> Option<usize> {
    match component {
        Component::LocalName(name) if !IMPLIED.contains(&name.lower_name.0.as_str()) => {
            search.last(&format!("<{}", name.lower_name.0), |_| true)
        }
        Component::AttributeInNoNamespaceExists { local_name, .. } => {
            search.last(&local_name.0, |_| true)
        }
        Component::AttributeInNoNamespace { local_name, operator, value, .. } => {
            let case = CaseSensitivity::AsciiCaseInsensitive;
            let fits = |raw: &str| operator.eval_str(&decode_attribute(raw), &value.0, case);
            search.last(&local_name.0, |rest| raw_value(rest).is_none_or(fits))
        }
        Component::Is(list) | Component::Where(list) => of_any(list.slice(), search),
        _ => Some(search.text.len()),
    }
}

/// The value of an attribute whose name ends where `rest` starts. `None` for an unquoted one with
/// an `=`, since reading each of `a=a=a=…` to its end would take quadratic time.
fn raw_value(rest: &str) -> Option<&str> {
    let Some(value) = rest.trim_ascii_start().strip_prefix('=') else { return Some("") };
    let value = value.trim_ascii_start();
    if let Some(quote @ ('"' | '\'')) = value.chars().next() {
        return value[1..].split(quote).next();
    }
    let end = value.find(|c: char| c.is_ascii_whitespace() || c == '>' || c == '=');
    let (value, after) = value.split_at(end.unwrap_or(value.len()));
    (!after.starts_with('=')).then_some(value)
}
