//! Who wrote a page, as a list of names.

use sitely_api::Provenance;
use sitely_extract::FlatNode;
use sitely_prose::{Role, one_line};

use super::name::{after_lead, is_lead, is_placeholder, names_in, split};
use super::page::{Page, names};
use super::provenance::{Sourced, declared, inferred};
use crate::layout::Segment;
use crate::request::Request;

/// The words in the names of an element that holds an author's.
const MARKS: [&str; 7] = ["author", "byline", "autor", "auteur", "writer", "by-line", "creator"];
/// And those that say that it holds something else of theirs.
const OTHERS: [&str; 8] = ["photo", "image", "bio", "desc", "date", "follow", "social", "label"];
const MAX_BYLINE_WORDS: u32 = 30;
const MAX_AUTHORS: usize = 50;
const MAX_NAME_BYTES: usize = 200;

pub(super) fn of(page: &Page<'_>, request: &Request<'_>) -> Sourced<Vec<String>> {
    let (stated, shown) = (stated(page), || inferred(request, || shown(page)));
    let is_full = |name: &String| name.contains(' ') && !page.is_site(name);
    // A login name or the site's own says less than a byline with a person's.
    match stated {
        None => shown(),
        Some(names) if names.iter().any(is_full) => declared(Some(names)),
        Some(names) => shown().filter(|(own, _)| own.iter().all(is_full)).or_else(|| {
            // `<meta name=author>` often names whoever owns the site, on every page.
            let is_owner =
                page.declaration.authors.is_empty() && names.iter().all(|name| page.is_site(name));
            (!is_owner).then_some((names, Provenance::Declared))
        }),
    }
}

fn stated(page: &Page<'_>) -> Option<Vec<String>> {
    let record = &page.declaration.record;
    let cited =
        record.sitely.tags.iter().filter(|tag| tag.key == "citation_author").map(|tag| &tag.value);
    let first = record.author.iter().filter_map(|author| author.name.as_ref());
    let texts = page
        .declaration
        .authors
        .iter()
        .chain(cited.take(MAX_AUTHORS).filter(|_| page.declaration.authors.is_empty()))
        .chain(first);
    let all = texts
        .flat_map(|text| split(after_lead(text).unwrap_or(text).trim_matches([' ', ',', ';'])))
        .filter(|name| name.len() <= MAX_NAME_BYTES && !is_placeholder(name));
    distinct(all.map(one_line).filter(|name| !name.is_empty()))
}

fn distinct(names: impl Iterator<Item = String>) -> Option<Vec<String>> {
    let mut all = Vec::new();
    for name in names {
        if all.len() < MAX_AUTHORS && !all.contains(&name) {
            all.push(name);
        }
    }
    Some(all).filter(|all| !all.is_empty())
}

fn shown(page: &Page<'_>) -> Option<Vec<String>> {
    let places = page
        .byline_places()
        .filter(|(row, own)| own.length() <= MAX_BYLINE_WORDS && page.layout.title != Some(*row));
    let places: Vec<_> = places.map(|(row, own)| (row, own, page.text(own))).collect();
    let led = |(row, _, text): &(usize, &Segment, String)| {
        let next = || {
            names_in(
                &page.text(page.layout.segments.get(row + 1).filter(|_| is_lead(text))?),
                false,
            )
        };
        let mut parts = text.split(['|', '·', '•', '–', '—']).map(str::trim);
        parts.find_map(|part| names_in(after_lead(part)?, false)).or_else(next)
    };
    places
        .iter()
        .find_map(|(_, segment, _)| marked(page, segment))
        .or_else(|| places.iter().find_map(led))
}

/// The names in a segment's elements that say they hold an author.
fn marked<'p>(page: &Page<'p>, segment: &'p Segment) -> Option<Vec<String>> {
    let is_marked = |element: &FlatNode<'_>| {
        let (own, href) = (names(*element), element.attribute("href").unwrap_or_default());
        let has_mark = |mark: &&str| {
            own.contains(mark)
                || href.split('/').any(|part| part.trim_end_matches(['s', 'e', 'n']) == *mark)
        };
        MARKS.iter().any(has_mark) && !OTHERS.iter().any(|word| own.contains(word))
    };
    let elements: Vec<_> = page.elements_of(segment).filter(is_marked).collect();
    let innermost = elements
        .iter()
        .filter(|outer| !elements.iter().any(|own| outer.inside().contains(&own.index())));
    let in_element = |element: &FlatNode<'p>| {
        let text = page.view.text(*element, 200);
        let link = [*element]
            .into_iter()
            .chain(element.descendants().take(50))
            .find(|node| page.view.role(*node) == Role::Link);
        let linked = || names_in(&page.view.text(link?, 200), true);
        // One word is a name only after "by", in a link, or where the markup says so again.
        let is_certain = after_lead(&text).is_some() || names(*element).contains("name");
        names_in(after_lead(&text).unwrap_or(&text), is_certain)
            .filter(|names| is_certain || names.iter().all(|name| name.contains(' ')))
            .or_else(linked)
    };
    distinct(innermost.filter_map(in_element).flatten())
}
