//! Plain text: a blank line between blocks, a line to each item or row, and a tab between cells.

use super::markdown::indent;
use crate::block::{Block, Piece, Prose, Span};

impl Prose {
    /// As plain text, without the title.
    pub fn text(&self) -> String {
        blocks(&self.blocks, "\n\n")
    }
}

impl Block {
    /// As plain text.
    pub fn text(&self) -> String {
        match self {
            Self::Heading(_, spans) | Self::Paragraph(spans) => line(spans),
            Self::Code { text, .. } | Self::Math(text) => text.clone(),
            Self::Quote(inner) => blocks(inner, "\n\n"),
            Self::List { start, items } => {
                let texts = items
                    .iter()
                    .map(|item| blocks(item, "\n"))
                    .enumerate()
                    .filter(|(_, text)| !text.is_empty());
                let mut out = String::new();
                for (index, text) in texts {
                    let marker =
                        start.map_or("- ".to_owned(), |start| format!("{}. ", start + index));
                    out.push_str(if out.is_empty() { "" } else { "\n" });
                    indent(&text, &marker, "  ", &mut out);
                }
                out
            }
            Self::Table(rows) => {
                let row = |cells: &Vec<Vec<Span>>| {
                    cells.iter().map(|cell| line(cell)).collect::<Vec<_>>().join("\t")
                };
                let rows: Vec<_> =
                    rows.iter().map(row).filter(|row| !row.trim().is_empty()).collect();
                rows.join("\n")
            }
            Self::Rule => String::new(),
            Self::Note(number, inner) => format!("[{number}] {}", blocks(inner, "\n")),
        }
    }
}

fn blocks(blocks: &[Block], between: &str) -> String {
    let texts: Vec<_> = blocks.iter().map(Block::text).filter(|text| !text.is_empty()).collect();
    texts.join(between)
}

/// A picture leaves nothing, not even the space beside it.
fn line(spans: &[Span]) -> String {
    let mut out = String::new();
    for span in spans {
        let is_at_gap = out.is_empty() || out.ends_with([' ', '\n']);
        match &span.piece {
            Piece::Text(text) if is_at_gap => out.push_str(text.trim_start_matches(' ')),
            Piece::Text(text) | Piece::Code(text) | Piece::Math(text) => out.push_str(text),
            Piece::NoteMark(number) => out.push_str(&format!("[{number}]")),
            Piece::Break if !out.is_empty() => out.push('\n'),
            Piece::Break | Piece::Picture { .. } => {}
        }
    }
    out.truncate(out.trim_end().len());
    out
}
