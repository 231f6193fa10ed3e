//! The `stream` driver.
//!
//! ```text
//! text ─▶ tokenizer ─▶ reader ─▶ structure ─▶ matcher ─▶ matches
//!         (lol_html)   tokens    open/close    queries
//!                      and gaps  as a browser  over the outline
//! ```
//!
//! Each stage is exact or halts. After a halt the text is only collected, for the tree to replay.

mod active;
mod attributes;
mod builder;
mod halt;
mod matcher;
mod names;
mod outline;
mod reader;
mod structure;

pub(crate) use self::attributes::Attributes;
pub(crate) use self::builder::{Builder, Element, Leaf};
pub use self::halt::ReplayReason;
pub(crate) use self::halt::{Halt, Step};
use self::matcher::Matcher;
pub(crate) use self::names::{Name, Names};
use self::reader::Reader;
use crate::markup::tokenizer::Tokenizer;
use crate::{Limits, Matches, Plan};

/// lol_html cannot be stopped within a slice, so a halt takes effect after at most this much.
const SLICE_BYTES: usize = 64 * 1024;

pub(crate) struct Stream<'p> {
    tokenizer: Tokenizer<Reader<Matcher<'p>>>,
}

impl<'p> Stream<'p> {
    pub(crate) fn new(plan: &'p Plan, limits: Limits) -> Self {
        Self { tokenizer: Tokenizer::new(Reader::new(Matcher::new(plan, limits), limits.depth)) }
    }

    /// Reads `text`, and adds to `matches` those that nothing later can change.
    pub(crate) fn write(&mut self, text: &str, last: bool, matches: &mut [Matches]) {
        self.tokenizer.sink().structure.builder.outline.source.push_str(text);
        // What a NUL becomes depends on where it stands, and lol_html leaves it as it is.
        let nul = memchr::memchr(0, text.as_bytes());
        let readable = &text.as_bytes()[..nul.unwrap_or(text.len())];
        let read = readable
            .chunks(SLICE_BYTES)
            .all(|slice| self.halt().is_none() && self.tokenizer.write(slice).is_ok())
            && nul.is_none()
            && (!last || self.halt().is_some() || self.tokenizer.end().is_ok());

        let mut reader = self.tokenizer.sink();
        if !read {
            reader.attempt(|_| Err(ReplayReason::RareSyntax.into()));
        } else if last {
            reader.attempt(Reader::finish);
        }
        reader.structure.builder.publish(matches);
        if last && reader.halt.is_none() {
            matches.iter_mut().for_each(|matches| matches.settled = true);
        }
    }

    pub(crate) fn halt(&self) -> Option<Halt> {
        self.tokenizer.sink().halt
    }

    /// Whether every tag that starts by `offset` has had its last effect on the matches.
    pub(crate) fn is_at_rest_past(&self, offset: usize) -> bool {
        let reader = self.tokenizer.sink();
        reader.gap_start > offset && reader.structure.is_at_rest()
    }

    pub(crate) fn peak_nodes(&self) -> usize {
        self.tokenizer.sink().structure.builder.outline.peak_nodes()
    }

    pub(crate) fn into_source(self) -> String {
        std::mem::take(&mut self.tokenizer.sink().structure.builder.outline.source)
    }
}

/// Reports all of `text` to `builder`, and gives it back with what stopped it, if anything did.
pub(crate) fn build<B: Builder + Default>(
    text: &str,
    builder: B,
    max_depth: usize,
) -> (B, Option<Halt>) {
    let mut tokenizer = Tokenizer::new(Reader::new(builder, max_depth));
    let read = (text.as_bytes().chunks(SLICE_BYTES))
        .all(|slice| tokenizer.write(slice).is_ok() && tokenizer.sink().halt.is_none())
        && tokenizer.end().is_ok();
    let mut reader = tokenizer.sink();
    reader.attempt(
        |reader| if read { reader.finish() } else { Err(ReplayReason::RareSyntax.into()) },
    );
    (std::mem::take(&mut reader.structure.builder), reader.halt)
}
