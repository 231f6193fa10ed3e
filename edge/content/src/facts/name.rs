//! People's names, as bylines write them.

const MAX_NAME_WORDS: usize = 5;

/// The word before a name.
const BY: [&str; 8] = ["by", "von", "par", "por", "di", "door", "av", "przez"];
/// The labels that do without one.
const LABELS: [&str; 9] =
    ["author", "authors", "autor", "autorin", "autoren", "autore", "auteur", "text", "words"];
/// How the words start that may stand before "by". After "photo" or "powered" comes no author.
#[rustfmt::skip]
const VERBS: [&str; 22] = [
    "post", "written", "publi", "words", "story", "text", "article", "geschrieben", "verfasst", "veröffentlicht", "erstellt",
    "beitr", "artikel", "alle", "gastbeitr", "écrit", "escrito", "scritto", "geschreven", "kommentar", "interview",
    "eingestellt",
];
const JOINS: [&str; 9] = [", and ", " and ", " AND ", " und ", " et ", " y ", " & ", ", ", "; "];
/// Small words that a name may have.
const PARTICLES: [&str; 13] =
    ["von", "v.", "van", "de", "der", "den", "da", "del", "di", "la", "le", "du", "al"];
/// What follows a name, and looks like one.
#[rustfmt::skip]
const ROLES: [&str; 16] = [
    "editor", "writer", "reporter", "correspondent", "contributor", "staff", "senior", "chief", "director", "manager", "news",
    "university", "press", "times", "redakteur", "redakteurin",
];
/// What a template prints where it has no name, and what stands beside one.
#[rustfmt::skip]
const PLACEHOLDERS: [&str; 15] = [
    "unknown", "anonymous", "undefined", "null", "none", "no author", "super user", "about the author", "follow", "more",
    "share", "profile", "view profile", "read more", "view all posts",
];
/// Where a name ends and the rest of a byline begins.
#[rustfmt::skip]
const ENDS: [&str; 19] = [
    "|", "·", "•", " - ", " – ", " — ", " on ", " am ", " in ", " le ", " for ", " für ", "(", " / ", " @", " Published", " Updated",
    " Posted", " Stand",
];

/// Whether the text only announces a name.
pub(super) fn is_lead(text: &str) -> bool {
    after_lead(&format!("{text} Name")) == Some("Name")
}

/// What follows "By", "Author:", "Written by" or "Posted on 3 May 2019 by".
pub(super) fn after_lead(text: &str) -> Option<&str> {
    let (mut rest, mut before) = (text, String::new());
    for _ in 0..12 {
        let (word, after) = rest.split_once([' ', ':'])?;
        let (word, after) = (word.to_lowercase(), after.trim_start_matches([' ', ':']));
        let is_introduced = before.is_empty()
            || VERBS.iter().any(|verb| before.starts_with(verb))
            || rest.len() < text.len() && before.ends_with(char::is_numeric)
            || before == "uhr";
        let is_label = LABELS.contains(&word.as_str())
            && rest.len() == text.len()
            && rest[..rest.len() - after.len()].contains(':');
        if is_label || BY.contains(&word.as_str()) && is_introduced {
            return Some(after);
        }
        (rest, before) = (after, word.trim_end_matches([',', '.']).to_owned());
    }
    None
}

/// The names that a text starts with. If it `is_certain` to be one, a login name will do.
pub(super) fn names_in(text: &str, is_certain: bool) -> Option<Vec<String>> {
    let number = text
        .match_indices(' ')
        .map(|(at, _)| at)
        .find(|at| text[at + 1..].starts_with(char::is_numeric));
    let end = ENDS.iter().filter_map(|end| text.find(end)).chain(number).min();
    let listed = split(text[..end.unwrap_or(text.len())].trim_matches([' ', ',', ':', ';']));
    let is_right =
        |name: &&str| (is_name(name) || is_certain && is_handle(name)) && !is_placeholder(name);
    listed.iter().all(is_right).then(|| listed.into_iter().map(str::to_owned).collect())
}

/// The full names that a text starts with, without a role after them. `Smith, Ann` and `Marks & Spencer` are one name.
pub(super) fn split(text: &str) -> Vec<&str> {
    let parts = JOINS.iter().fold(vec![text], |parts, join| {
        parts.into_iter().flat_map(|part| part.split(join)).collect()
    });
    let is_full = |part: &&str| {
        is_name(part)
            && part.contains(' ')
            && !part.to_lowercase().split(' ').any(|word| ROLES.contains(&word))
    };
    let names: Vec<_> = parts.iter().copied().take_while(is_full).collect();
    let is_complete = names.len() == parts.len()
        || names.len() == 1 && text[names[0].len()..].starts_with(',')
        || names.len() > 1;
    if is_complete { names } else { vec![text] }
}

fn is_name(text: &str) -> bool {
    let is_part = |word: &str| {
        word.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
            && word.chars().all(|c| c.is_alphabetic() || ".-'’".contains(c))
    };
    let is_capitalised = text.split(' ').all(|word| is_part(word) || PARTICLES.contains(&word));
    is_capitalised
        && text.split(' ').count() <= MAX_NAME_WORDS
        && text.len() > 2
        && text.split(' ').next_back().is_some_and(is_part)
}

fn is_handle(text: &str) -> bool {
    (3..=24).contains(&text.len())
        && text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
}

pub(super) fn is_placeholder(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_account = !name.contains(' ')
        && (name.starts_with("admin") || name.ends_with("admin") || name.contains(['@', '[']));
    is_account
        || [&BY[..], &LABELS, &PLACEHOLDERS].iter().any(|words| words.contains(&name.as_str()))
}
