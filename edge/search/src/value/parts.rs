//! Regular expressions for a part of a text, which hold for other texts of the same form.

use std::ops::Range;

const MAX_CONTEXT_BYTES: usize = 30;
/// What stands between the parts of a title.
const SEPARATORS: [&str; 9] = [" | ", " - ", " – ", " — ", " · ", " • ", ": ", " (", ", "];

/// As it stands, but for its numbers.
fn literal(text: &str) -> String {
    let mut pattern = String::new();
    for c in text.chars() {
        match c {
            '0'..='9' if pattern.ends_with(r"\d+") => {}
            '0'..='9' => pattern.push_str(r"\d+"),
            c if r"\.+*?()|[]{}^$".contains(c) => pattern.extend(['\\', c]),
            c => pattern.push(c),
        }
    }
    pattern
}

/// The first word, with the marks and spaces before it.
fn first_word(text: &str) -> &str {
    let start = text.find(char::is_alphanumeric).unwrap_or(text.len());
    &text[..text[start..]
        .find(|c: char| !c.is_alphanumeric())
        .map_or(text.len(), |length| start + length)]
}

/// The last word, with the marks and spaces after it.
fn last_word(text: &str) -> &str {
    let word = text.trim_end_matches(|c: char| !c.is_alphanumeric());
    &text[word.trim_end_matches(char::is_alphanumeric).len()..]
}

/// For a number, a price or a date, whose own form is `shape`. Each has its cost.
pub(super) fn for_shape(
    text: &str,
    part: Range<usize>,
    shape: &str,
    is_only: bool,
) -> Vec<(u32, String)> {
    let (before, after) = (last_word(&text[..part.start]), first_word(&text[part.end..]));
    let is_word = |own: &str| {
        own.contains(char::is_alphabetic)
            && !own.contains(char::is_numeric)
            && own.len() < MAX_CONTEXT_BYTES
    };
    // The first needs no words round it, and so holds in any language.
    let mut patterns = vec![(
        if is_only {
            1
        } else if text[..part.start].contains(char::is_numeric) {
            7
        } else {
            2
        },
        shape.to_owned(),
    )];
    if is_word(after) {
        // "1 comment" has to match too.
        patterns
            .push((3, format!("({shape}){}", literal(after.strip_suffix('s').unwrap_or(after)))));
    }
    if is_word(before) {
        patterns.push((4, format!("{}({shape})", literal(before))));
    }
    if before.ends_with('(') && after.starts_with(')') {
        patterns.push((3, format!(r"\(({shape})\)")));
    }

    patterns
}

/// For words, by what stands on either side of them. Each has its cost.
pub(super) fn for_words(text: &str, part: Range<usize>) -> Vec<(u32, String)> {
    let (before, after) = (&text[..part.start], &text[part.end..]);
    if before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric) {
        return Vec::new();
    }
    let mut starts = vec![(0, "^".to_owned())];
    if !before.is_empty() {
        let separator = SEPARATORS.into_iter().find(|own| before.ends_with(own));
        let is_label = before.len() < MAX_CONTEXT_BYTES && before.split_whitespace().count() <= 2;
        starts = vec![(4, literal(last_word(before)))];
        starts.extend(separator.map(|own| (3, format!(".*{}", literal(own)))));
        starts.extend(is_label.then(|| (2, format!("^{}", literal(before)))));
    }
    let mut ends = vec![(0, "(.+)".to_owned())];
    if !after.is_empty() {
        let separator = SEPARATORS.into_iter().find(|own| after.starts_with(own));
        let boundary = if first_word(after).ends_with(char::is_alphanumeric) { r"\b" } else { "" };
        ends = vec![(
            if separator.is_some() { 3 } else { 4 },
            format!("(.+?){}{boundary}", literal(first_word(after))),
        )];
        ends.extend(separator.map(|own| (2, format!("(.+){}", literal(own)))));
    }
    let joined = starts.iter().flat_map(|start| {
        ends.iter().map(move |end| (3 + start.0 + end.0, format!("{}{}", start.1, end.1)))
    });
    joined.collect()
}
