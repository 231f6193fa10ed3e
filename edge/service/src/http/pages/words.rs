//! Times, counts, addresses and messages, as people read them.

use jiff::Timestamp;
use maud::{Markup, html};
use percent_encoding::percent_decode_str;
use sitely_kv_adapters::elapsed;
use url::{Position, Url};

use crate::base::Settings;
use crate::context::Context;

/// Cyrillic and Greek letters that pass for Latin ones.
const LOOKALIKES: &str = "аԁеһіјӏорԛѕсԝхуьαικνορτυχ";

pub(super) fn ago(cx: &Context<'_>, time: Timestamp) -> Markup {
    let words = match elapsed(time, cx.now()).as_secs() {
        ..60 => "just now".to_owned(),
        seconds => format!("{} ago", duration(seconds)),
    };
    html! { time datetime=(format_args!("{time:.0}")) title=(date(time)) { (words) } }
}

pub(super) fn date(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

/// In its largest unit.
pub(super) fn duration(seconds: u64) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (length, unit) =
        units.into_iter().find(|(length, _)| seconds >= *length).unwrap_or((1, "second"));
    counted((seconds / length) as usize, unit)
}

pub(super) fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// One of the API's messages, for people. A host name that starts it stays as it is.
pub(super) fn sentence(message: &str) -> String {
    let mut message = without_settings(message);
    if message
        .split(' ')
        .next()
        .is_some_and(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()))
    {
        message.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    }
    message.trim_end_matches('.').to_owned() + "."
}

/// Leaves out each bracket and clause that names a setting, which only the operator can change.
fn without_settings(message: &str) -> String {
    let names_one = |text: &str| {
        text.split(|c: char| !c.is_ascii_uppercase() && c != '_')
            .any(|word| Settings::NAMES.contains(&word))
    };
    let mut parts = message.split(" (");
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once(')').filter(|(inside, _)| names_one(inside)) {
            Some((_, rest)) => kept.push_str(rest),
            None => kept.extend([" (", part]),
        }
    }
    let clauses =
        kept.split("; ").enumerate().filter(|(index, clause)| *index == 0 || !names_one(clause));
    clauses.map(|(_, clause)| clause).collect::<Vec<_>>().join("; ")
}

/// `backticks` become code.
pub(super) fn prose(text: &str) -> Markup {
    html! { @for (index, part) in text.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

/// The `dir` of a text. `auto` goes by its first letter, and so scrambles a title that starts with a Latin brand.
pub(super) fn direction(text: &str) -> &'static str {
    let initials: Vec<char> = text
        .split_whitespace()
        .filter_map(|word| word.chars().find(|c| c.is_alphabetic()))
        .collect();
    let right_to_left = initials.iter().filter(
        |c| matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}'),
    );
    if right_to_left.count() * 5 > initials.len() * 2 { "rtl" } else { "ltr" }
}

/// As a browser's address bar has it.
pub(super) fn shown_url(url: &Url) -> String {
    format!(
        "{}{}{}",
        &url[..Position::BeforeHost],
        shown_host(&url[Position::BeforeHost..Position::BeforePath]),
        shown_path(url)
    )
}

/// Only letters and digits beyond ASCII are decoded. Anything else could be invisible, or change the address's meaning.
pub(super) fn shown_path(url: &Url) -> String {
    let (mut shown, mut rest) = (String::new(), &url[Position::BeforePath..]);
    while let Some(start) = rest.find('%') {
        shown.push_str(&rest[..start]);
        rest = &rest[start..];
        let letter = [6, 9, 12].into_iter().find_map(|length| {
            let letter: char =
                percent_decode_str(rest.get(..length)?).decode_utf8().ok()?.parse().ok()?;
            let is_filler = matches!(letter, '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}');
            (letter.is_alphanumeric() && !is_filler).then_some((letter, length))
        });
        let (letter, length) = letter.unwrap_or(('%', 1));
        shown.push(letter);
        rest = &rest[length..];
    }
    shown + rest
}

/// A label that could pass for a Latin one stays punycode, unless the top-level domain is in such a script too.
pub(super) fn shown_host(host: &str) -> String {
    let (name, port) = host.split_at(host.find(':').unwrap_or(host.len()));
    let is_cyrillic_or_greek = |c: char| matches!(c, '\u{370}'..='\u{52f}');
    let has_latin_ending = !name.rsplit('.').next().unwrap_or_default().starts_with("xn--");
    let label = |ascii: &str| {
        let own = if ascii.starts_with("xn--") {
            url::quirks::domain_to_unicode(ascii)
        } else {
            String::new()
        };
        let mut letters = own.chars().filter(|c| c.is_alphabetic());
        let is_mixed =
            own.contains(is_cyrillic_or_greek) && own.contains(|c: char| c.is_ascii_alphabetic());
        let is_lookalike = has_latin_ending && letters.all(|c| LOOKALIKES.contains(c));
        if own.is_empty() || is_mixed || is_lookalike { ascii.to_owned() } else { own }
    };
    name.split('.').map(label).collect::<Vec<_>>().join(".") + port
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_decoded_unless_that_would_mislead() {
        for (url, shown) in [
            (
                "https://xn--bcher-kva.de:8443/caf%C3%A9?q=%E6%97%A5",
                "https://bücher.de:8443/café?q=日",
            ),
            ("https://xn--e1afmkfd.xn--p1ai/", "https://пример.рф/"),
            ("https://a.test/a%2Fb%20c%E2%80%AEd%FF%", "https://a.test/a%2Fb%20c%E2%80%AEd%FF%"),
            ("https://xn--80ak6aa92e.com/", "https://xn--80ak6aa92e.com/"),
            ("https://xn--pple-43d.com/", "https://xn--pple-43d.com/"),
            ("http://[2001:db8::1]:81/", "http://[2001:db8::1]:81/"),
        ] {
            assert_eq!(shown_url(&url.parse().unwrap()), shown);
        }
    }

    #[test]
    fn a_visitor_is_not_told_of_settings() {
        let message = "it took over 15 s (FETCH_TIMEOUT_MS) (twice); or set FETCH_VIA";
        assert_eq!(sentence(message), "It took over 15 s (twice).");
    }
}
