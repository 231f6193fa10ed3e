//! Names and regexes, which pages and fields both have.

use regex::{Regex, RegexBuilder};

use crate::entry::Entry;

const MAX_REGEX_BYTES: usize = 1 << 20;

/// Checks the name of a page, resource, field or value. These end up in URLs, paths and types.
pub(super) fn check_name(name: &str, entry: &Entry<'_>) {
    let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    let bare = name.strip_prefix('@').filter(|_| matches!(name, "@type" | "@id")).unwrap_or(name);
    if !bare.starts_with(|c: char| c.is_ascii_alphabetic()) || !bare.chars().all(allowed) {
        entry.note("a name starts with a letter, and has only letters, digits, `_` and `-`");
    }
}

pub(super) fn regex(pattern: &str) -> Result<Regex, String> {
    RegexBuilder::new(pattern).size_limit(MAX_REGEX_BYTES).build().map_err(|error| {
        // The library draws the pattern over several lines, and gives its reason on the last.
        let drawn = error.to_string();
        let reason = drawn.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("`{pattern}` is not a valid regex: {reason}")
    })
}
