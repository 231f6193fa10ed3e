//! What the open elements make of the text within them.

use std::rc::Rc;

use crate::block::{Piece, Span, Style};

#[derive(Clone, Default)]
pub(super) struct Marks {
    pub(super) style: Style,
    pub(super) link: Option<Rc<str>>,
    pub(super) is_code: bool,
    /// The innermost list, outside any item of it: its index, and its first number.
    pub(super) list: Option<(usize, Option<usize>)>,
    pub(super) nesting: usize,
    pub(super) in_heading: bool,
    pub(super) in_note: bool,
}

/// About what one level of nesting indents a line by.
const INDENT_BYTES: usize = 4;

impl Marks {
    pub(super) fn indent_bytes(&self) -> usize {
        self.nesting * INDENT_BYTES
    }

    /// What Markdown may have to write again for a piece with these marks.
    pub(super) fn repeated_bytes(&self) -> usize {
        self.indent_bytes() + self.link.as_deref().map_or(0, str::len)
    }

    pub(super) fn on(&self, piece: Piece) -> Span {
        Span { piece, style: self.style, link: self.link.clone() }
    }

    pub(super) fn deeper(&self) -> Self {
        Self { list: None, nesting: self.nesting + 1, ..self.clone() }
    }
}
