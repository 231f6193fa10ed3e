//! How alike two elements are, and which elements of a new page are most like one of the old.

use std::collections::HashSet;

use sitely_extract::Element;

/// The elements that are looked at closely. The rest are ruled out by their text, name and attributes.
const SHORTLIST: usize = 200;

/// The share of their words that two texts have in common, from 0 to 1.
pub fn likeness(one: &[u8], other: &[u8]) -> f64 {
    fn words(text: &[u8]) -> HashSet<&[u8]> {
        text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect()
    }
    let (one, other) = (words(one), words(other));
    if one.is_empty() && other.is_empty() {
        1.0
    } else {
        2.0 * one.intersection(&other).count() as f64 / (one.len() + other.len()) as f64
    }
}

fn text(element: Element<'_>) -> String {
    element.text().unwrap_or_default()
}

fn attribute(element: Element<'_>, name: &str) -> Option<String> {
    element
        .attributes()
        .into_iter()
        .find(|(own, _)| own.eq_ignore_ascii_case(name))
        .map(|(_, value)| value)
}

/// Nearest first.
pub fn ancestors(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    std::iter::successors(element.parent(), |element| element.parent())
}

/// What a field would read from it.
pub fn value(element: Element<'_>, read: Option<&str>) -> Option<String> {
    read.map_or_else(|| Some(text(element)), |name| attribute(element, name))
}

fn tag(element: Option<Element<'_>>) -> String {
    element
        .map(|element| format!("{} {:?}", element.name(), element.attributes()))
        .unwrap_or_default()
}

/// Its tag, its text, its parent's tag, the text before it, and the names and the tags on its way down.
fn traits(element: Element<'_>) -> [String; 6] {
    let start = |mut text: String| {
        text.truncate(text.floor_char_boundary(300));
        text
    };
    let before =
        [element].into_iter().chain(ancestors(element)).take(3).find_map(Element::previous);
    let path =
        ancestors(element).map(|ancestor| ancestor.name().to_owned()).collect::<Vec<_>>().join(" ");
    let lineage = ancestors(element).take(6).map(|ancestor| start(tag(Some(ancestor)))).collect();
    [
        tag(Some(element)),
        start(text(element)),
        tag(element.parent()),
        start(before.map(text).unwrap_or_default()),
        path,
        lineage,
    ]
}

/// The `candidates` that could be `old`, the likeliest first, each with its score. Holding its last known value counts
/// for as much as all else together.
pub fn relocate<'t>(
    old: Element<'_>,
    read: Option<&str>,
    candidates: &[Element<'t>],
) -> Vec<(f64, Element<'t>)> {
    let (known, own) = (value(old, read), traits(old));
    let first_look = |element: &Element<'t>| {
        let (same_name, value) = (element.name() == old.name(), value(*element, read)?);
        let holds_value = known.as_ref() == Some(&value) && (!value.is_empty() || same_name);
        let score = 7.0 * f64::from(holds_value)
            + f64::from(same_name)
            + likeness(own[0].as_bytes(), tag(Some(*element)).as_bytes());
        (holds_value || score > 1.3).then_some((score, *element))
    };
    let mut scored: Vec<_> = candidates.iter().filter_map(first_look).collect();
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    scored.truncate(SHORTLIST);
    for (score, element) in &mut scored {
        *score += own
            .iter()
            .zip(traits(*element))
            .skip(1)
            .map(|(old, new)| likeness(old.as_bytes(), new.as_bytes()))
            .sum::<f64>();
    }
    // Without its value, it has to be alike in most ways.
    scored.retain(|(score, _)| *score > 4.5);
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    scored
}
