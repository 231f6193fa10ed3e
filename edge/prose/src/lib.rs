//! A page's elements as prose, written as Markdown, plain text or safe HTML. No I/O.
//!
//! ```text
//! flat tree ─▶ view ─────────▶ read ─────▶ write
//!              what people     blocks of   Markdown, text,
//!              see of it       lines       HTML or chunks
//! ```
//!
//! This crate is for sitely's own crates, and may change.
//!
//! ```
//! let base = "https://example.com/a/".parse()?;
//! let markdown = sitely_prose::markdown_of("<h2>Tea</h2><p>Use <a href=b>1*2</a> pots", &base);
//! assert_eq!(markdown, "## Tea\n\nUse [1\\*2](https://example.com/a/b) pots");
//! # Ok::<(), url::ParseError>(())
//! ```

mod block;
mod read;
mod view;
mod write;

use sitely_extract::{FlatTree, Limits};
use url::Url;

pub use self::block::{Block, Line, Piece, Prose, Span, Style};
pub use self::read::{MAX_REPEATED_BYTES, link_target, read};
pub use self::view::{Role, View, one_line};
pub use self::write::{Chunk, MAX_CHUNKS};

/// All that people see of some markup, as Markdown. Its addresses are relative to `base`.
pub fn markdown_of(html: &str, base: &Url) -> String {
    let tree = FlatTree::parse(html, Limits::default());
    read(&View::of(&tree), base, None).markdown()
}

/// A text as one paragraph of Markdown, in which none of it is markup.
pub fn escaped(text: &str) -> String {
    let line = vec![Piece::Text(one_line(text)).into()];
    Prose { title: None, blocks: vec![Block::Paragraph(line)], is_cut_short: false }.markdown()
}
