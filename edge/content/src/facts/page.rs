//! All that has been made of a page, and the places in it where facts stand.

use sitely_api::PageType;
use sitely_extract::{FlatNode, FlatTree};
use sitely_opensite::{Declaration, Kind};
use sitely_prose::{View, one_line};
use sitely_values::words;

use super::provenance::{Sourced, declared, inferred};
use crate::layout::{Layout, Part, Segment};
use crate::request::Request;
use crate::select::Selection;

/// A type that is less likely than this is not reported.
const MIN_TYPE_CHANCE: f32 = 0.6;
const MAX_TEXT_BYTES: usize = 400;

/// All that has been made of a page.
pub(crate) struct Page<'p> {
    pub(crate) declaration: &'p Declaration,
    /// The view may be of what it shows without scripts.
    pub(crate) markup: &'p FlatTree<'p>,
    pub(crate) view: &'p View<'p>,
    pub(crate) layout: &'p Layout,
    pub(crate) selection: &'p Selection,
}

impl<'p> Page<'p> {
    /// The declared title, without the site's name.
    pub(super) fn title(&self, request: &Request<'_>) -> Sourced<String> {
        let title = &self.declaration.record.title;
        let halves = [" | ", " - ", " – ", " — ", " · ", " :: "].iter().flat_map(|gap| {
            title
                .rsplit_once(gap)
                .into_iter()
                .chain(title.split_once(gap).map(|(site, rest)| (rest, site)))
        });
        let stated = halves
            .into_iter()
            .find(|(_, end)| self.is_site(end))
            .map_or(title.as_str(), |(rest, _)| rest);
        let first = || self.layout.segments.iter().find(|own| own.within.has(Part::H1));
        match self.heading() {
            Some(shown) if words(stated).starts_with(&words(&shown)) => declared(Some(shown)),
            _ if !stated.is_empty() => declared(Some(one_line(stated))),
            _ => inferred(request, || self.heading_text(first()?)),
        }
    }

    /// The heading that the content stands under, if it says what the title does not.
    pub(crate) fn heading_unlike(&self, title: &str) -> Option<String> {
        self.heading().filter(|own| !words(title).contains(&words(own)) && !self.is_site(own))
    }

    fn heading(&self) -> Option<String> {
        let segment = &self.layout.segments[self.layout.title?];
        self.heading_text(segment).filter(|_| segment.within.has(Part::Heading))
    }

    fn heading_text(&self, segment: &Segment) -> Option<String> {
        Some(self.text(segment).trim_end_matches([' ', '¶', '#']).to_owned())
            .filter(|text| !text.is_empty())
    }

    pub(super) fn page_type(&self, request: &Request<'_>) -> Sourced<PageType> {
        let (record, selection) = (&self.declaration.record, self.selection);
        let stated = match record.kind {
            Kind::Product => Some(PageType::Product),
            Kind::Article => Some(PageType::Article),
            _ => None,
        };
        let likeliest = selection.types.into_iter().find(|(_, chance)| *chance >= MIN_TYPE_CHANCE);
        // Many sites call every page an article, and a forum's posts are articles to schema.org.
        let is_belied = |stated: &PageType| {
            request.options.infer
                && likeliest.is_some()
                && selection.chance_of(*stated)
                    < if *stated == PageType::Article { 0.15 } else { 0.02 }
        };
        declared(stated.filter(|own| !is_belied(own)))
            .or_else(|| inferred(request, || Some(likeliest?.0)))
    }

    pub(super) fn is_site(&self, name: &str) -> bool {
        let record = &self.declaration.record;
        let (name, site) =
            (words(name).replace(' ', ""), words(&record.site.name).replace(' ', ""));
        let host = record.final_url().host_str().unwrap_or_default();
        let is_label = |label: &str| label.replace('-', "") == name;
        name == site
            || host.split('.').any(is_label)
            || name.contains(&host.trim_start_matches("www.").replace(['-', '.'], ""))
    }

    pub(super) fn text(&self, segment: &Segment) -> String {
        self.view.text_of(segment.nodes.clone(), MAX_TEXT_BYTES)
    }

    /// The title's segment, or else the first of the content.
    pub(super) fn head(&self) -> usize {
        let first =
            self.selection.is_content.iter().position(|is_content| *is_content).unwrap_or(0);
        self.layout.title.unwrap_or(first)
    }

    /// The segments where a byline stands, nearest first: around the title, and then at the end of the content.
    pub(super) fn byline_places(&self) -> impl Iterator<Item = (usize, &'p Segment)> {
        let (head, segments) = (self.head(), &self.layout.segments);
        let is_prose =
            |row: &usize| self.selection.is_content[*row] && segments[*row].length() >= 12;
        let (first, last) = (
            (head..segments.len()).find(is_prose).unwrap_or(head),
            (head..segments.len()).rfind(is_prose).unwrap_or(head),
        );
        let top = (0..=12)
            .flat_map(move |step| {
                [Some(head + step), head.checked_sub(step).filter(|_| (1..=5).contains(&step))]
            })
            .flatten();
        let lead = first.saturating_sub(4).max(head + 13)..first + 2;
        let rows = top.chain(lead).chain(last.max(head + 13)..last + 10);
        let is_elsewhere = move |own: &Segment| {
            own.within.has_any(&[Part::Nav, Part::Dialog, Part::Quote])
                || self.is_in(
                    own,
                    &["comment", "related", "sidebar", "widget", "teaser", "recommend"],
                    60,
                )
        };
        rows.filter_map(move |row| Some((row, segments.get(row)?)))
            .filter(move |(_, own)| !is_elsewhere(own))
    }

    /// Whether a box of at most `size` segments around this one has one of the words in its class or its id, and
    /// does not hold the title too.
    pub(super) fn is_in(&self, segment: &Segment, words: &[&str], size: usize) -> bool {
        let head = self.head();
        let boxes = self
            .layout
            .around(segment)
            .take_while(|own| own.segments.len() <= size && !own.segments.contains(&head));
        boxes
            .map(|own| names(self.view.tree.node(own.node)))
            .any(|names| words.iter().any(|word| names.contains(word)))
    }

    /// The elements within a segment, and those that hold only it, innermost first.
    pub(super) fn elements_of(&self, segment: &'p Segment) -> impl Iterator<Item = FlatNode<'p>> {
        let tree = self.view.tree;
        let within =
            tree.nodes(segment.nodes.clone()).take(200).filter(|node| node.name_index().is_some());
        let around = self
            .layout
            .around(segment)
            .take_while(|own| own.segments.len() <= 1)
            .map(|own| tree.node(own.node));
        within.chain(around.filter(|node| node.index() < segment.nodes.start))
    }

    /// The first of these `<meta>` tags that has a value.
    pub(super) fn meta(&self, keys: &[&str]) -> Option<&'p str> {
        let tags = &self.declaration.record.sitely.tags;
        let named = keys
            .iter()
            .flat_map(|key| tags.iter().filter(move |tag| tag.key.eq_ignore_ascii_case(key)));
        named.map(|tag| tag.value.trim()).find(|value| !value.is_empty())
    }
}

/// All that an element is called, in lower case.
pub(super) fn names(element: FlatNode<'_>) -> String {
    let is_name = |name: &str| {
        matches!(name, "class" | "id" | "itemprop" | "rel" | "property")
            || name.starts_with("data-test")
            || name.starts_with("data-qa")
    };
    let values: Vec<_> = element
        .raw_attributes()
        .filter(|(name, _)| is_name(name))
        .map(|(_, value)| value)
        .collect();
    values.join(" ").to_ascii_lowercase()
}
