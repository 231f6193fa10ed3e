//! CommonMark, with GitHub's tables, strikethrough, footnotes and mathematics.

use std::fmt::Write;

use super::inline::{Inline, Place, fence};
use crate::block::{Block, Line, Piece, Prose};

impl Prose {
    /// As Markdown, in which nothing that the page says is markup.
    pub fn markdown(&self) -> String {
        Markdown::for_all(&self.blocks)
            .blocks(self.title_block().iter().chain(&self.blocks), "\n\n")
    }
}

#[derive(Clone, Copy)]
pub(super) struct Markdown {
    /// Only where a formula or some code has one to pair with, since it makes every price harder to read.
    escapes_dollars: bool,
}

impl Markdown {
    pub(super) fn for_all(blocks: &[Block]) -> Self {
        let has_dollar = |piece: &Piece| {
            matches!(piece, Piece::Math(_))
                || matches!(piece, Piece::Code(code) if code.contains('$'))
        };
        let is_math = |block: &Block| {
            matches!(block, Block::Math(_))
                || block.lines().flatten().any(|span| has_dollar(&span.piece))
        };
        Self { escapes_dollars: blocks.iter().any(|block| block.any(&is_math)) }
    }

    pub(super) fn blocks<'b>(
        self,
        blocks: impl IntoIterator<Item = &'b Block>,
        between: &str,
    ) -> String {
        let (mut out, mut after_plain_list) = (String::new(), false);
        for block in blocks {
            if !out.is_empty() {
                out.push_str(between);
            }
            // Two lists in a row would be one, unless their markers differ.
            self.block(block, after_plain_list, &mut out);
            after_plain_list = matches!(block, Block::List { .. }) && !after_plain_list;
        }
        out
    }

    fn block(self, block: &Block, other_markers: bool, out: &mut String) {
        match block {
            Block::Heading(level, line) => {
                out.extend([&"######"[..(*level).clamp(1, 6)], " "]);
                self.line(line, Place::Heading, out);
            }
            Block::Paragraph(line) => self.line(line, Place::Paragraph, out),
            Block::Code { language, text } => {
                let fence = fence(text, 3);
                out.extend([&fence, language, "\n", text, "\n", &fence]);
            }
            Block::Math(tex) => out.extend(["$$", tex, "$$"]),
            Block::Quote(blocks) => indent(&self.blocks(blocks, "\n\n"), "> ", "> ", out),
            Block::List { start, items } => self.list(*start, items, other_markers, out),
            Block::Table(rows) => self.table(rows, out),
            Block::Rule => out.push_str("---"),
            Block::Note(number, blocks) => {
                let text = self.blocks(blocks, "\n\n");
                // Without footnotes, `[^1]: javascript:…` would define a link.
                let is_address = text
                    .split_whitespace()
                    .next()
                    .is_some_and(|word| word.contains(':') && !word.starts_with('['));
                let starts_paragraph = matches!(blocks.first(), Some(Block::Paragraph(_)));
                let lead = if !starts_paragraph {
                    "—\n\n"
                } else if is_address {
                    "— "
                } else {
                    ""
                };
                indent(&[lead, &text].concat(), &format!("[^{number}]: "), "    ", out);
            }
        }
    }

    fn line(self, line: &Line, place: Place, out: &mut String) {
        Inline::new(place, self.escapes_dollars, out).write(line);
    }

    fn list(
        self,
        start: Option<usize>,
        items: &[Vec<Block>],
        other_markers: bool,
        out: &mut String,
    ) {
        // Only a list of bullets, or one from 1, may follow a paragraph without a blank line.
        let is_tight = items.iter().all(|item| {
            matches!(
                item[..],
                [_] | [Block::Paragraph(_), Block::List { start: None | Some(1), .. }]
            )
        });
        let between = if is_tight { "\n" } else { "\n\n" };
        for (index, item) in items.iter().enumerate() {
            let marker = match start {
                Some(start) => {
                    format!("{}{} ", start + index, if other_markers { ')' } else { '.' })
                }
                None => if other_markers { "* " } else { "- " }.to_owned(),
            };
            out.push_str(if index > 0 { between } else { "" });
            indent(&self.blocks(item, between), &marker, &" ".repeat(marker.len()), out);
        }
    }

    fn table(self, rows: &[Vec<Line>], out: &mut String) {
        for (index, row) in rows.iter().enumerate() {
            out.push_str(if index > 0 { "\n|" } else { "|" });
            for cell in row {
                out.push(' ');
                self.line(cell, Place::Cell, out);
                out.push_str(" |");
            }
            if index == 0 {
                _ = write!(out, "\n|{}", " --- |".repeat(row.len()));
            }
        }
    }
}

/// Writes `text` with `first` before its first line, and `rest` before the others.
pub(super) fn indent(text: &str, first: &str, rest: &str, out: &mut String) {
    for (index, line) in text.split('\n').enumerate() {
        match (index, line) {
            (0, _) => out.extend([first, line]),
            (_, "") => out.extend(["\n", rest.trim_end()]),
            _ => out.extend(["\n", rest, line]),
        }
    }
}
