//! The passages in which two pages' Markdown differs. Only their words count, since markup can change all else.

use std::collections::HashMap;

/// Those that only `before` has and those that only `after` has, unless the two say the same.
pub(super) fn differing(before: &str, after: &str) -> Option<(String, String)> {
    let [before, after] = [before, after].map(|markdown| {
        let lines = markdown.lines().map(|line| (words_of(line), line.trim()));
        lines.filter(|(words, _)| !words.is_empty()).collect::<Vec<_>>()
    });
    // The same words may be broken into lines at other places.
    let joined = |lines: &[(String, &str)]| {
        lines.iter().map(|(words, _)| words.as_str()).collect::<String>()
    };
    let (gone, new) = (only_in(&before, &after), only_in(&after, &before));
    (joined(&before) != joined(&after) && !(gone.is_empty() && new.is_empty()))
        .then(|| (gone.join("\n\n"), new.join("\n\n")))
}

fn only_in<'l>(one: &[(String, &'l str)], other: &[(String, &str)]) -> Vec<&'l str> {
    let mut counts = HashMap::<&str, isize>::new();
    other.iter().for_each(|(words, _)| *counts.entry(words).or_default() += 1);
    let mut only = Vec::new();
    for (words, line) in one {
        let count = counts.entry(words).or_default();
        *count -= 1;
        only.extend((*count < 0).then_some(*line));
    }
    only
}

/// A line without its spaces, its marks, its pictures and its links' addresses.
fn words_of(line: &str) -> String {
    let line = line.trim_start_matches([' ', '>']);
    let numbered = line
        .split_once(". ")
        .filter(|(number, _)| number.bytes().all(|byte| byte.is_ascii_digit()));
    let mut rest = line
        .strip_prefix("- ")
        .or(numbered.map(|(_, rest)| rest))
        .unwrap_or(line)
        .chars()
        .peekable();
    // For each open bracket, where its text starts if it is a picture's.
    let (mut words, mut brackets) = (String::new(), Vec::new());
    while let Some(c) = rest.next() {
        match c {
            '\\' => words.extend(rest.next()),
            '!' if rest.next_if_eq(&'[').is_some() => brackets.push(Some(words.len())),
            '[' => brackets.push(None),
            ']' => {
                words.truncate(brackets.pop().flatten().unwrap_or(words.len()));
                if rest.next_if_eq(&'(').is_some() {
                    skip_address(&mut rest);
                }
            }
            '*' | '_' | '#' | '`' | '|' => {}
            _ if c.is_whitespace() => {}
            _ => words.push(c),
        }
    }
    // A rule, or the line under a table's head.
    if words.chars().all(|c| matches!(c, '-' | ':')) { String::new() } else { words }
}

fn skip_address(rest: &mut impl Iterator<Item = char>) {
    let mut depth = 1;
    while depth > 0
        && let Some(c) = rest.next()
    {
        match c {
            '\\' => _ = rest.next(),
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::differing;

    const PAGE: &str = "# Tides\n\nHigh water is at **six**, says [the table](https://a.test/t_(1)?s=1).\n\n- Spring: -2 m\n- Neap";

    #[test]
    fn markup_is_no_change() {
        let other = "## Tides\n\n[![An offer](https://ads.test/2.png)](https://ads.test/)\n\nHigh water is at *six*,\\\nsays the table.\n\n---\n\n1. Spring: -2 m\n2. Neap";
        assert_eq!(differing(PAGE, other), None);
    }

    #[test]
    fn only_the_passages_that_differ_are_given() {
        let changed = PAGE.replace("-2", "2") + "\n\nSlack water";
        assert_eq!(
            differing(PAGE, &changed),
            Some(("- Spring: -2 m".into(), "- Spring: 2 m\n\nSlack water".into()))
        );
        assert_eq!(
            differing(PAGE, &format!("{PAGE}\n- Neap")),
            Some((String::new(), "- Neap".into()))
        );
    }
}
