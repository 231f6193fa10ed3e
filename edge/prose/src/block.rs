//! Prose, apart from how a page marked it up and from how it will be written.

use std::rc::Rc;

/// A text with its structure.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Prose {
    /// The heading that Markdown and HTML start with. Plain text goes without it.
    pub title: Option<String>,
    /// All the rest.
    pub blocks: Vec<Block>,
    /// Whether it ends early, at [`MAX_REPEATED_BYTES`](crate::MAX_REPEATED_BYTES).
    pub is_cut_short: bool,
}

/// A part of a text that starts on a line of its own. None is empty.
#[derive(Debug, Clone, PartialEq)]
pub enum Block {
    /// With its level, from 1 to 6.
    Heading(usize, Line),
    /// Running text.
    Paragraph(Line),
    /// Preformatted text.
    Code {
        /// In lower case, or empty.
        language: String,
        /// Its lines.
        text: String,
    },
    /// A displayed formula, in TeX.
    Math(String),
    /// A quotation.
    Quote(Vec<Block>),
    /// A list.
    List {
        /// The first item's number, if they have numbers.
        start: Option<usize>,
        /// Each item's blocks.
        items: Vec<Vec<Block>>,
    },
    /// Rows of equal length. The first is the header.
    Table(Vec<Vec<Line>>),
    /// A break between themes.
    Rule,
    /// The footnote with this number.
    Note(usize, Vec<Block>),
}

/// Text that runs on. Its white space is collapsed, and it has none at its ends or beside a break.
pub type Line = Vec<Span>;

/// A piece of a line, and how it is marked.
#[derive(Debug, Clone, PartialEq)]
pub struct Span {
    /// What it shows.
    pub piece: Piece,
    /// Its emphasis.
    pub style: Style,
    /// The absolute address that it leads to.
    pub link: Option<Rc<str>>,
}

/// What a [`Span`] shows.
#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    /// Words.
    Text(String),
    /// Words in a fixed-width font.
    Code(String),
    /// A formula, in TeX.
    Math(String),
    /// An image.
    Picture {
        /// Its absolute address.
        url: String,
        /// What it shows, or nothing.
        alt: String,
    },
    /// A reference to the footnote with this number.
    NoteMark(usize),
    /// A new line within the block.
    Break,
}

/// Emphasis.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Style {
    pub bold: bool,
    pub italic: bool,
    pub struck: bool,
}

impl From<Piece> for Span {
    fn from(piece: Piece) -> Self {
        Self { piece, style: Style::default(), link: None }
    }
}

impl Block {
    /// The blocks directly within it.
    pub(crate) fn children(&self) -> impl Iterator<Item = &Self> {
        let lists = match self {
            Self::Quote(blocks) | Self::Note(_, blocks) => std::slice::from_ref(blocks),
            Self::List { items, .. } => items,
            _ => &[],
        };
        lists.iter().flatten()
    }

    /// Its own lines, without those of its children.
    pub(crate) fn lines(&self) -> impl Iterator<Item = &Line> {
        let (own, rows) = match self {
            Self::Heading(_, line) | Self::Paragraph(line) => (Some(line), &[][..]),
            Self::Table(rows) => (None, &rows[..]),
            _ => (None, &[][..]),
        };
        own.into_iter().chain(rows.iter().flatten())
    }

    /// Whether it, or a block within it, passes the test.
    pub(crate) fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }
}
