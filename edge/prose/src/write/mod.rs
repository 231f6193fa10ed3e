//! From blocks to each format.

mod chunks;
mod html;
mod inline;
mod markdown;
mod split;
mod text;

pub use self::chunks::{Chunk, MAX_CHUNKS};
use crate::block::{Block, Piece, Prose};

impl Prose {
    fn title_block(&self) -> Option<Block> {
        let title =
            Some(crate::view::one_line(self.title.as_ref()?)).filter(|title| !title.is_empty())?;
        Some(Block::Heading(1, vec![Piece::Text(title).into()]))
    }
}
