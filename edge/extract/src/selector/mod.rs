//! CSS selectors: parsed and matched by Servo's engine, and analysed for streaming.

mod analysis;
mod last_start;
mod matching;
mod syntax;

use std::fmt;

use selectors::context::{
    MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode,
    SelectorCaches,
};
use selectors::parser::ParseRelative;
use selectors::{OpaqueElement, SelectorList};

pub(crate) use self::analysis::{Needs, Reach};
use self::syntax::Dialect;
use crate::dom::node::{Cursor, Node};
use crate::markup::search::Search;

/// A parsed selector list: CSS as `querySelectorAll` reads it, plus `:contains("text")`.
#[derive(Debug, Clone)]
pub struct Selector {
    source: String,
    list: SelectorList<Dialect>,
    needs: Needs,
}

/// Why a selector could not be parsed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{selector}` is not a valid selector: {reason}")]
pub struct SelectorError {
    selector: String,
    reason: String,
}

impl Selector {
    /// Parses a selector for the whole page.
    ///
    /// # Errors
    /// It is malformed, longer than 2,048 bytes, or depends on a live browser's state, as `:hover` does.
    pub fn parse(source: &str) -> Result<Self, SelectorError> {
        Self::new(source, ParseRelative::No)
    }

    /// Parses a selector that starts from another match: inside it, or wherever a leading `>`, `+`
    /// or `~` says. `:scope` is that match itself.
    ///
    /// # Errors
    /// As for [`parse`](Self::parse).
    pub fn parse_relative(source: &str) -> Result<Self, SelectorError> {
        Self::new(source, ParseRelative::ForScope)
    }

    fn new(source: &str, relative: ParseRelative) -> Result<Self, SelectorError> {
        let list = syntax::parse(source, relative)
            .map_err(|reason| SelectorError { selector: source.to_owned(), reason })?;
        Ok(Self { source: source.to_owned(), needs: Needs::of(&list), list })
    }

    pub(crate) fn needs(&self) -> &Needs {
        &self.needs
    }

    pub(crate) fn reach(&self) -> Reach {
        self.needs.reach
    }

    /// No tag that starts later in the page's text can match. `None` if no tag can.
    pub(crate) fn last_start(&self, search: &mut Search<'_>) -> Option<usize> {
        last_start::of_any(self.list.slice(), search)
    }

    pub(crate) fn matches<N: Node>(
        &self,
        element: Cursor<'_, N>,
        scope: Option<OpaqueElement>,
        quirks: QuirksMode,
        caches: &mut SelectorCaches,
    ) -> bool {
        if !self.needs.may_match(element.node.fingerprint()) {
            return false;
        }
        let mut context = MatchingContext::new(
            MatchingMode::Normal,
            None,
            caches,
            quirks,
            NeedsSelectorFlags::No,
            MatchingForInvalidation::No,
        );
        context.scope_element = scope;
        selectors::matching::matches_selector_list(&self.list, &element, &mut context)
    }
}

impl PartialEq for Selector {
    fn eq(&self, other: &Self) -> bool {
        self.list == other.list
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)
    }
}
