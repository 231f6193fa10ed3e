//! The part of a text that a `regex` step keeps.

use regex::Regex;
use regex_syntax::hir::{self, Dot, Hir, HirKind};

#[derive(Debug)]
pub(crate) struct Capture {
    regex: Regex,
    /// Whether the pattern ended in `(?s:.*)`, as one does that finds a literal in a script. The engine would
    /// step through all that follows, so `regex` is without it.
    takes_the_rest: bool,
}

impl Capture {
    pub(crate) fn new(regex: Regex) -> Self {
        let shortened = || {
            let pattern = regex_syntax::parse(regex.as_str()).ok()?;
            Regex::new(&without_the_rest(&pattern, regex.captures_len() - 1)?.to_string()).ok()
        };
        match regex.as_str().trim_end_matches(')').ends_with(".*").then(shortened).flatten() {
            Some(regex) => Self { regex, takes_the_rest: true },
            None => Self { regex, takes_the_rest: false },
        }
    }

    /// The first group that took part, or else the whole match.
    pub(super) fn find<'t>(&self, text: &'t str) -> Option<&'t str> {
        let found = if self.regex.captures_len() == 1 {
            self.regex.find(text)?
        } else {
            let groups = self.regex.captures(text)?;
            groups.iter().skip(1).flatten().next().or(groups.get(0))?
        };
        Some(if self.takes_the_rest { &text[found.start()..] } else { found.as_str() })
    }
}

/// `None` unless the pattern ends by taking the rest of the text, within all of its `groups`.
fn without_the_rest(pattern: &Hir, groups: usize) -> Option<Hir> {
    match pattern.kind() {
        HirKind::Repetition(hir::Repetition { min: 0, max: None, greedy: true, sub }) => {
            (groups == 0 && **sub == Hir::dot(Dot::AnyChar)).then(Hir::empty)
        }
        HirKind::Concat(parts) => {
            let (last, others) = parts.split_last()?;
            Some(Hir::concat([others, &[without_the_rest(last, groups)?]].concat()))
        }
        HirKind::Capture(group) => {
            let sub = Box::new(without_the_rest(&group.sub, groups - 1)?);
            Some(Hir::capture(hir::Capture { sub, ..group.clone() }))
        }
        _ => None,
    }
}
