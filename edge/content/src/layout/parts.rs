//! Segments and containers.

use std::ops::Range;

use super::text::Text;
use super::words::Word;

/// A page's segments in document order, and the containers that hold them, each before those within it.
#[derive(Default)]
pub struct Layout {
    /// The runs of text between the edges of blocks.
    pub segments: Vec<Segment>,
    /// The elements that have text. The first is the root.
    pub containers: Vec<Container>,
    /// The pictures and rules that are in no segment.
    pub(crate) ornaments: Vec<Ornament>,
    /// The segments' and the containers' ranges point into this.
    pub words: Vec<Word>,
    /// The words of the page's address and of its declared type.
    pub(crate) page_words: Vec<Word>,
    /// The segment that shows the page's title.
    pub(crate) title: Option<usize>,
    pub(crate) path_depth: usize,
}

/// A paragraph, a heading, an item, a row or any other run of text between the edges of blocks.
#[derive(Default)]
pub struct Segment {
    /// The indices of its nodes.
    pub nodes: Range<usize>,
    /// Its first words.
    pub words: Range<usize>,
    /// The innermost container of all its text.
    pub(crate) owner: usize,
    /// The innermost container that is a block.
    pub(crate) block: usize,
    pub(crate) text: Text,
    pub(crate) within: Within,
    pub(crate) link_words: u32,
    pub(crate) bold_words: u32,
    pub(crate) italic_words: u32,
    pub(crate) links: u32,
    /// From 0 to 1, how much it is like the page's title, and like its description.
    pub(crate) likeness: [f32; 2],
}

/// An element with text in it.
#[derive(Default)]
pub struct Container {
    /// Those that it holds, wholly or in part.
    pub segments: Range<usize>,
    /// Its name, and the words of its class, id, role and itemprop.
    pub words: Range<usize>,
    pub(crate) node: usize,
    /// The root is its own.
    pub(crate) parent: usize,
    pub(crate) depth: u32,
    pub(crate) within: Within,
    /// Equal for containers with the same names and first classes all the way up.
    pub(crate) path: u32,
    pub(crate) pictures: u32,
    pub(crate) inputs: u32,
}

pub(crate) struct Ornament {
    pub(crate) node: usize,
    pub(crate) next_segment: usize,
}

/// The kinds of element that something is in, as a set.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Within(pub(super) u32);

/// What [`Within`] tells apart.
#[derive(Clone, Copy)]
#[rustfmt::skip]
pub(crate) enum Part {
    Link, Bold, Italic, Struck,
    Article, Main, Nav, Aside, Header, Footer, Form, Figure, Caption, Button, Dialog, AriaHidden,
    Paragraph, Item, Table, Quote, Pre, Heading, H1, H2, Term, Time, Small,
    /// By its class or its id: a sidebar, a menu, an advertisement or the like.
    Extra,
    /// Likewise.
    Comments,
}

impl Within {
    pub(crate) fn has(self, part: Part) -> bool {
        self.0 & 1 << part as u32 != 0
    }

    pub(crate) fn has_any(self, parts: &[Part]) -> bool {
        parts.iter().any(|part| self.has(*part))
    }

    pub(super) fn with(self, parts: &[Part]) -> Self {
        Self(parts.iter().fold(self.0, |all, part| all | 1 << *part as u32))
    }
}

impl Segment {
    /// How many words it has.
    pub fn length(&self) -> u32 {
        self.text.words
    }
}

impl Layout {
    /// The containers around a segment, innermost first, without the root.
    pub(crate) fn around(&self, segment: &Segment) -> impl Iterator<Item = &Container> + Clone {
        let indices = std::iter::successors(Some(segment.owner), |index| {
            Some(self.containers[*index].parent)
        });
        indices.take_while(|index| *index > 0).map(|index| &self.containers[index])
    }

    /// The words that tell what type of page it is.
    pub fn distinct_words(&self) -> Vec<Word> {
        let mut seen = vec![0_u64; 1 << 10];
        let mut is_new = |word: &&Word| {
            let (cell, bit) = (&mut seen[usize::from(word.0 >> 6)], 1 << (word.0 & 63));
            std::mem::replace(cell, *cell | bit) & bit == 0
        };
        self.words.iter().chain(&self.page_words).filter(|word| is_new(word)).copied().collect()
    }
}
