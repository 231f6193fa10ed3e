//! What the structure of a page is reported to.

use std::ops::Range;

use selectors::context::QuirksMode;

use super::attributes::Attributes;
use super::halt::{ReplayReason, Step};
use super::names::{Name, Names};

/// A node other than an element, as a range of the source.
#[derive(Clone)]
pub(crate) enum Leaf {
    Text(Range<usize>),
    RawText(Range<usize>),
    Comment(Range<usize>),
}

pub(crate) struct Element {
    pub(crate) name: Name,
    pub(crate) is_html: bool,
    /// `None` where they were not asked for.
    pub(crate) attributes: Option<Attributes>,
}

/// Is told of each element that opens and closes, and of the text in between.
pub(crate) trait Builder {
    /// Whether it needs the very tree that a browser builds.
    const IS_EXACT: bool;

    /// Halts an exact stream. Any other goes on, and leaves in place what a browser would move.
    fn approximate(reason: ReplayReason) -> Step {
        if Self::IS_EXACT { Err(reason.into()) } else { Ok(()) }
    }

    /// All the page's text so far.
    fn source(&self) -> &str;
    fn names(&self) -> &Names;
    fn names_mut(&mut self) -> &mut Names;
    fn quirks(&self) -> QuirksMode;
    fn set_quirks(&mut self, quirks: QuirksMode);

    /// Whether it wants the text here.
    fn is_recording(&self) -> bool;
    fn reads_comments(&self) -> bool;
    fn reads_attributes_of(&mut self, name: Name) -> bool;

    fn open(&mut self, element: Element) -> Step;
    fn add(&mut self, leaf: Leaf) -> Step;
    fn close(&mut self) -> Step;

    /// A second `<html>` or `<body>` gives the first the attributes that it lacks.
    fn merge_into_first(&mut self, _: Name, _: Option<&Attributes>) -> Step {
        Self::approximate(ReplayReason::LateAttributes)
    }

    /// No later markup can move what has been reported so far.
    fn confirm(&mut self) {}
}
