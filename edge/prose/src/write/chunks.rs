//! The Markdown in pieces, for an index or a model's context.

use super::markdown::Markdown;
use super::split::{as_list, halves};
use crate::block::{Block, Prose};

/// Any further ones are left out.
pub const MAX_CHUNKS: usize = 20_000;
/// Every chunk repeats its headings, so they are cut here.
const MAX_HEADING_BYTES: usize = 200;

/// A piece of the Markdown that is whole in itself.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Chunk {
    /// The headings that it is under, outermost first.
    pub headings: Vec<String>,
    /// Its part of the text.
    pub markdown: String,
}

impl Prose {
    /// Cut at each heading, and wherever a section has more than `size` characters. Only a single address or
    /// formula that is longer is left whole.
    pub fn chunks(&self, size: usize) -> Vec<Chunk> {
        let markdown = Markdown::for_all(&self.blocks);
        let (mut chunks, mut path) = (Vec::<Chunk>::new(), Vec::<(usize, String)>::new());
        // The last chunk's characters, and whether it has more than headings.
        let (mut length, mut has_body) = (0, false);
        let mut pending: Vec<_> =
            self.blocks.iter().rev().cloned().chain(self.title_block()).collect();
        while let Some(block) = pending.pop().filter(|_| chunks.len() < MAX_CHUNKS) {
            let text = markdown.blocks([&block], "");
            let own_length = text.chars().count();
            // Headings are not left alone at the end of a chunk, if the block can be cut to fit beside them.
            let room =
                if has_body || 2 * length > size { size } else { size.saturating_sub(length + 2) };
            // Each half repeats a table's header, so one that would fill them is given only once.
            let is_too_wide = |rows: &[_]| {
                2 * markdown.blocks([&Block::Table(rows.to_vec())], "").chars().count() > size
            };
            let cut = || match &block {
                Block::Table(rows) if is_too_wide(&rows[..1]) => halves(&as_list(rows)),
                _ => halves(&block),
            };
            if own_length > room
                && let Some((first, second)) = cut()
            {
                pending.extend([second, first]);
                continue;
            }
            let is_heading = matches!(block, Block::Heading(..));
            let mut leaves_section = false;
            if let Block::Heading(level, _) = block {
                leaves_section = has_body || path.last().is_some_and(|(own, _)| *own >= level);
                path.retain(|(own, _)| *own < level);
                let heading = block.text();
                path.push((
                    level,
                    heading[..heading.floor_char_boundary(MAX_HEADING_BYTES)].to_owned(),
                ));
            }
            let headings = || path.iter().map(|(_, heading)| heading.clone()).collect();
            match chunks.last_mut() {
                Some(last) if !leaves_section && length + 2 + own_length <= size => {
                    last.markdown.extend(["\n\n", &text]);
                    length += 2 + own_length;
                    if is_heading {
                        last.headings = headings();
                    }
                }
                _ => {
                    chunks.push(Chunk { headings: headings(), markdown: text });
                    length = own_length;
                }
            }
            has_body = !is_heading;
        }
        chunks
    }
}
