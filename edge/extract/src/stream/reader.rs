//! Feeds tokens to the structure, lexing no more of them than it must.
//!
//! Text is never tokenized: it is the gap between two tokens, as a range of the source.

use std::ops::Range;

use foldhash::HashMap;

use super::attributes::Attributes;
use super::builder::Builder;
use super::halt::{Halt, ReplayReason, Step};
use super::names::Name;
use super::structure::{Structure, Tag};
use crate::markup::text::slice;
use crate::markup::tokenizer::{LocalName, LocalNameHash, Namespace, StartTag, Token, TokenSink};

pub(super) struct Reader<B> {
    pub(super) structure: Structure<B>,
    pub(super) halt: Option<Halt>,
    by_hash: HashMap<LocalNameHash, Name>,
    awaited: Option<Awaited>,
    /// Where the last token ended. Only kept up while the structure is not quiet.
    pub(super) gap_start: usize,
}

/// Why the next tag was asked for.
#[derive(Clone, Copy)]
enum Awaited {
    /// To apply it. The name is unknown the first time it is met.
    Tag { name: Option<Name>, hash: Option<LocalNameHash>, namespace: Namespace },
    /// It was applied by name, but the gap after it matters, or whether it ever ends.
    Position,
}

impl<B: Builder> Reader<B> {
    pub(super) fn new(builder: B, max_depth: usize) -> Self {
        let structure = Structure::new(builder, max_depth);
        Self { structure, halt: None, by_hash: HashMap::default(), awaited: None, gap_start: 0 }
    }

    /// Runs a step unless the stream has halted, and halts it if the step fails.
    pub(super) fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Step) {
        if self.halt.is_none() {
            self.halt = step(self).err();
        }
    }

    pub(super) fn finish(&mut self) -> Step {
        let source = self.structure.builder.source();
        let mut end = source.len();
        // A browser drops a tag that the page ends in.
        let cut_off = match self.awaited {
            Some(Awaited::Position) => true,
            _ => {
                !self.structure.is_quiet()
                    && source.get(self.gap_start..).is_none_or(|gap| gap.contains('<'))
            }
        };
        if cut_off {
            B::approximate(ReplayReason::RareSyntax)?;
            end = source.rfind('<').unwrap_or(end).max(self.gap_start);
        }
        self.read_gap(end..end)?;
        self.structure.finish()
    }

    /// Applies a tag by its name alone where that is enough, and says whether it is still wanted.
    fn glance(
        &mut self,
        tag: &LocalName<'_>,
        namespace: Namespace,
        by_name: impl FnOnce(&mut Structure<B>, Name) -> Option<Step>,
    ) -> bool {
        if self.halt.is_some() {
            return false;
        }
        let (name, hash) = match tag {
            LocalName::Hash(hash) => (self.by_hash.get(hash).copied(), Some(*hash)),
            LocalName::Bytes(bytes) => (self.structure.builder.names().find(bytes), None),
        };
        let implied = self.structure.implied_elements();
        self.awaited = match name
            .filter(|_| self.structure.is_quiet())
            .and_then(|name| by_name(&mut self.structure, name))
        {
            None => Some(Awaited::Tag { name, hash, namespace }),
            Some(step) => {
                self.halt = step.err();
                let unremarkable =
                    self.structure.is_quiet() && self.structure.implied_elements() == implied;
                (!unremarkable).then_some(Awaited::Position)
            }
        };
        self.awaited.is_some()
    }

    fn read_token(&mut self, token: &Token<'_>) -> Step {
        let span = match token {
            Token::StartTag(tag) => tag.source_location().bytes(),
            Token::EndTag(tag) => tag.source_location().bytes(),
            Token::Comment(comment) => comment.source_location().bytes(),
            Token::Doctype(doctype) => doctype.source_location().bytes(),
            Token::TextChunk(_) => return Ok(()),
        };
        let awaited = self.awaited.take();
        if let Some(Awaited::Position) = awaited {
            self.gap_start = span.end;
            return Ok(());
        }
        self.read_gap(span.clone())?;
        match (token, awaited) {
            (Token::StartTag(tag), Some(Awaited::Tag { name, hash, namespace })) => {
                let name = name.map_or_else(|| self.learn(&tag.name(), hash), Ok)?;
                self.read_start_tag(tag, name, namespace)
            }
            (Token::EndTag(tag), Some(Awaited::Tag { name, hash, .. })) => {
                let name = name.map_or_else(|| self.learn(&tag.name(), hash), Ok)?;
                self.structure.end_tag(name)
            }
            (Token::Comment(_), _) => self.structure.comment(span),
            (Token::Doctype(_), _) => {
                self.structure.doctype(span);
                Ok(())
            }
            _ => B::approximate(ReplayReason::RareSyntax),
        }
    }

    fn read_start_tag(&mut self, tag: &StartTag<'_>, name: Name, namespace: Namespace) -> Step {
        // After `<script async=>` lol_html reads on as if in markup, not in text.
        let source = slice(self.structure.builder.source(), &tag.source_location().bytes());
        if name.kind.holds_only_text()
            && source.trim_end_matches('>').trim_ascii_end().ends_with('=')
        {
            B::approximate(ReplayReason::RareSyntax)?;
        }
        let attributes = if self.structure.reads_attributes_of(name) {
            Attributes::of(tag).map(Some).or_else(|reason| B::approximate(reason).map(|()| None))?
        } else {
            None
        };
        self.structure
            .start_tag(Tag { name, attributes, self_closing: tag.self_closing() }, namespace)
    }

    /// Reads the text before the token at `next`.
    fn read_gap(&mut self, next: Range<usize>) -> Step {
        let gap = std::mem::replace(&mut self.gap_start, next.end)..next.start;
        if gap.is_empty() || self.structure.is_quiet() { Ok(()) } else { self.structure.text(gap) }
    }

    fn learn(&mut self, text: &str, hash: Option<LocalNameHash>) -> Result<Name, Halt> {
        let name = self.structure.builder.names_mut().intern(text)?;
        self.by_hash.extend(hash.map(|hash| (hash, name)));
        Ok(name)
    }
}

impl<B: Builder> TokenSink for Reader<B> {
    fn wants_start_tag(&mut self, name: &LocalName<'_>, namespace: Namespace) -> bool {
        self.glance(name, namespace, |structure, name| {
            let tag = Tag { name, attributes: None, self_closing: false };
            (!structure.reads_attributes_of(name)).then(|| structure.start_tag(tag, namespace))
        })
    }

    fn wants_end_tag(&mut self, name: &LocalName<'_>) -> bool {
        self.glance(name, Namespace::Html, |structure, name| Some(structure.end_tag(name)))
    }

    fn token(&mut self, token: &Token<'_>) {
        self.attempt(|reader| reader.read_token(token));
    }
}
