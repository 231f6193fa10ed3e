//! Blocks as they build up, with white space collapsed as a browser does.

use super::marks::Marks;
use crate::block::{Block, Line, Piece, Span, Style};
use crate::view::{Role, is_invisible, one_line};

/// What stands between the line so far and its next piece. A later variant outweighs an earlier one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    /// One element ended.
    Edge,
    /// One ended and another began. Style sheets often set such neighbours apart.
    Seam,
    Space,
    Break,
}

#[derive(Default)]
pub(super) struct Flow {
    blocks: Vec<Block>,
    line: Line,
    gap: Gap,
    /// The list element that the last block is of, if that is a list.
    list: Option<usize>,
    /// The list element that the last item was of, and that item's number.
    last_item: Option<(usize, usize)>,
}

impl Flow {
    /// Passes the start or the end of a node.
    pub(super) fn pass(&mut self, role: Role) {
        match role {
            _ if role.is_block() => self.end_paragraph(),
            Role::Inline | Role::Link if self.gap == Gap::None => self.gap = Gap::Edge,
            Role::Inline | Role::Link => self.gap = self.gap.max(Gap::Seam),
            _ => {}
        }
    }

    pub(super) fn write(&mut self, text: &str, marks: &Marks) {
        let is_space = |c: char| c.is_whitespace();
        if text.starts_with(is_space) {
            self.gap = self.gap.max(Gap::Space);
        }
        let words = collapsed(text.trim_matches(is_space));
        if words.is_empty() {
            return;
        }
        self.add(marks.on(if marks.is_code { Piece::Code(words) } else { Piece::Text(words) }));
        if text.ends_with(is_space) {
            self.gap = Gap::Space;
        }
    }

    pub(super) fn add(&mut self, span: Span) {
        let gap = std::mem::take(&mut self.gap);
        match self.line.last() {
            Some(_) if gap == Gap::Break => self.line.push(Piece::Break.into()),
            Some(last) if gap == Gap::Space || gap == Gap::Seam && are_apart(last, &span) => {
                let space = space_between(last, &span);
                append(&mut self.line, space);
            }
            _ => {}
        }
        append(&mut self.line, span);
    }

    pub(super) fn add_formula(&mut self, tex: String, is_displayed: bool) {
        if is_displayed { self.push(Block::Math(tex)) } else { self.add(Piece::Math(tex).into()) }
    }

    /// Two in a row end the paragraph.
    pub(super) fn break_line(&mut self) {
        if self.gap == Gap::Break { self.end_paragraph() } else { self.gap = Gap::Break }
    }

    pub(super) fn push(&mut self, block: Block) {
        self.end_paragraph();
        let is_empty = match &block {
            Block::Quote(blocks) => blocks.is_empty(),
            Block::Rule => matches!(self.blocks.last(), None | Some(Block::Rule)),
            _ => false,
        };
        if !is_empty {
            self.blocks.push(block);
            self.list = None;
        }
    }

    /// An unclosed heading holds all that follows it, of which only the first block is its own.
    pub(super) fn push_heading(&mut self, level: usize, mut blocks: Vec<Block>) {
        let rest = blocks.split_off(if blocks.len() > 3 { 1 } else { blocks.len() });
        let mut line = Line::new();
        for span in flattened(blocks) {
            append(&mut line, Span { style: Style { bold: false, ..span.style }, ..span });
        }
        if line.iter().any(|span| !matches!(span.piece, Piece::Picture { .. })) {
            self.push(Block::Heading(level, line));
        } else if !line.is_empty() {
            self.push(Block::Paragraph(line));
        }
        rest.into_iter().for_each(|block| self.push(block));
    }

    pub(super) fn push_item(
        &mut self,
        list: Option<(usize, Option<usize>)>,
        stated_number: Option<usize>,
        blocks: Vec<Block>,
    ) {
        if blocks.is_empty() {
            return;
        }
        let (element, first) = list.unwrap_or_default();
        let next = self.last_item.filter(|(of, _)| *of == element).map(|(_, last)| last + 1);
        let number = first.map(|first| stated_number.or(next).unwrap_or(first));
        self.last_item = number.map(|number| (element, number));
        // An item with a heading is a card or a post, which the list only lays out.
        if blocks.iter().any(|block| matches!(block, Block::Heading(..))) {
            return blocks.into_iter().for_each(|block| self.push(block));
        }
        match self.blocks.last_mut() {
            Some(Block::List { start, items })
                if self.list == Some(element) && start.map(|own| own + items.len()) == number =>
            {
                items.push(blocks)
            }
            _ => self.push(Block::List { start: number, items: vec![blocks] }),
        }
        self.list = Some(element);
    }

    pub(super) fn extend_item(&mut self, blocks: Vec<Block>) {
        match self.blocks.last_mut() {
            Some(Block::List { items, .. }) => items
                .last_mut()
                .into_iter()
                .zip([blocks])
                .for_each(|(item, more)| item.extend(more)),
            _ => blocks.into_iter().for_each(|block| self.push(block)),
        }
    }

    pub(super) fn finish(mut self) -> Vec<Block> {
        self.end_paragraph();
        self.blocks.pop_if(|last| *last == Block::Rule);
        self.blocks
    }

    fn end_paragraph(&mut self) {
        self.gap = Gap::None;
        if !self.line.is_empty() {
            self.blocks.push(Block::Paragraph(std::mem::take(&mut self.line)));
            self.list = None;
        }
    }
}

/// Blocks as one line without breaks, for a heading or a cell.
pub(super) fn flattened(blocks: Vec<Block>) -> Line {
    let mut flow = Flow::default();
    let mut pending: Vec<_> = blocks.into_iter().rev().collect();
    while let Some(block) = pending.pop() {
        let line = match block {
            Block::Heading(_, line) | Block::Paragraph(line) => line,
            Block::Code { text, .. } => vec![Piece::Code(one_line(&text)).into()],
            Block::Math(tex) => vec![Piece::Math(tex).into()],
            Block::Table(rows) => rows
                .into_iter()
                .flatten()
                .flat_map(|cell| cell.into_iter().chain([Piece::Break.into()]))
                .collect(),
            Block::Quote(inner) | Block::Note(_, inner) => {
                pending.extend(inner.into_iter().rev());
                continue;
            }
            Block::List { items, .. } => {
                pending.extend(items.into_iter().flatten().rev());
                continue;
            }
            Block::Rule => continue,
        };
        for span in line {
            if span.piece == Piece::Break { flow.gap = Gap::Space } else { flow.add(span) }
        }
        flow.gap = Gap::Space;
    }
    flow.line
}

/// `text` has no white space at its ends.
fn collapsed(text: &str) -> String {
    let is_plain =
        |byte: u8| byte >= b' ' && !matches!(byte, 0x7F | 0xC2 | 0xE1 | 0xE3 | 0xEF | 0xF3);
    // Quotes and dashes start with the same byte as the wide spaces do.
    let bytes = text.as_bytes();
    let is_tidy = bytes.iter().fold(true, |all, &byte| all & is_plain(byte))
        && !text.contains("  ")
        && memchr::memchr_iter(0xE2, bytes)
            .all(|at| !text[at..].starts_with(|c: char| c.is_whitespace() || is_invisible(c)));
    if is_tidy { text.to_owned() } else { one_line(text) }
}

fn append(line: &mut Line, span: Span) {
    match (line.last_mut(), &span.piece) {
        (Some(last), Piece::Text(more) | Piece::Code(more))
            if (last.style, &last.link) == (span.style, &span.link)
                && std::mem::discriminant(&last.piece) == std::mem::discriminant(&span.piece) =>
        {
            if let Piece::Text(text) | Piece::Code(text) = &mut last.piece {
                text.push_str(more);
            }
        }
        _ => line.push(span),
    }
}

/// It has only the marks that both its neighbours have, so that no emphasis or link starts or ends with it.
fn space_between(before: &Span, after: &Span) -> Span {
    let style = if before.style == after.style { before.style } else { Style::default() };
    let link = before.link.clone().filter(|_| before.link == after.link);
    Span { piece: Piece::Text(" ".to_owned()), style, link }
}

/// Whether two elements side by side hold separate words, such as a label and its value.
fn are_apart(before: &Span, after: &Span) -> bool {
    let (Piece::Text(left), Piece::Text(right)) = (&before.piece, &after.piece) else {
        return false;
    };
    let Some((last, first)) = left.chars().next_back().zip(right.chars().next()) else {
        return false;
    };
    let ends_word = last.is_lowercase() || matches!(last, ':' | '!' | '?' | '%' | ')');
    let is_currency = matches!(first, '$' | '€' | '£');
    before.link.is_some() && after.link.is_some() && before.link != after.link
        || ends_word && (first.is_uppercase() || first.is_numeric() || is_currency)
        || last.is_numeric() && (first.is_uppercase() || is_currency)
}
