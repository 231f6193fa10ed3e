//! Why the stream stops before the end of a page.

use std::fmt;

use crate::LimitError;

/// Why the stream could not be sure of agreeing with a browser.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ReplayReason {
    /// A table holds something outside its cells, which a browser moves in front of it.
    ContentOutsideCells,
    /// A formatting element such as `<a>` or `<b>` is misnested, so a browser rearranges it.
    MisnestedFormatting,
    /// A second `<html>` or `<body>` tag adds attributes to the first.
    LateAttributes,
    /// SVG or MathML is left in an unusual way.
    ForeignContent,
    /// A `<template>` is not strictly well formed.
    Template,
    /// A query reached for a part of the page that the stream had let go.
    OutOfReach,
    /// Rare syntax: a frameset, a NUL, a page that ends inside a tag.
    RareSyntax,
}

impl fmt::Display for ReplayReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ContentOutsideCells => "a table holds content outside its cells",
            Self::MisnestedFormatting => "a formatting element is misnested",
            Self::LateAttributes => "a second html or body tag adds attributes",
            Self::ForeignContent => "SVG or MathML ends in an unusual way",
            Self::Template => "a template is not well formed",
            Self::OutOfReach => "a query reaches outside the regions kept",
            Self::RareSyntax => "the page uses rare syntax",
        })
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Halt {
    Replay(ReplayReason),
    Limit(LimitError),
}

impl From<ReplayReason> for Halt {
    fn from(reason: ReplayReason) -> Self {
        Self::Replay(reason)
    }
}

impl From<LimitError> for Halt {
    fn from(error: LimitError) -> Self {
        Self::Limit(error)
    }
}

pub(crate) type Step = Result<(), Halt>;
