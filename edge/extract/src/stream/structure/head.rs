//! Everything before the body, where `html`, `head` and `body` are made up if they are missing.

use std::ops::Range;

use super::{Structure, Tag};
use crate::stream::builder::{Builder, Leaf};
use crate::stream::halt::{ReplayReason, Step};
use crate::stream::names::{Kind, Name};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Initial,
    BeforeHtml,
    BeforeHead,
    InHead,
    /// The head stays on the stack, because metadata met here still goes into it.
    AfterHead,
    InBody,
}

impl<B: Builder> Structure<B> {
    pub(super) fn start_tag_before_body(&mut self, tag: Tag) -> Step {
        match tag.name.kind {
            Kind::Html if self.phase < Phase::BeforeHead => self.enter(Phase::BeforeHead, tag),
            Kind::Head if self.phase < Phase::InHead => self.enter(Phase::InHead, tag),
            Kind::Body => self.enter(Phase::InBody, tag),
            kind => {
                let phase = match kind {
                    Kind::Html | Kind::Head => self.phase,
                    Kind::Metadata
                    | Kind::Title
                    | Kind::Script
                    | Kind::Noframes
                    | Kind::Template => Phase::InHead,
                    Kind::Noscript if self.phase <= Phase::InHead => Phase::InHead,
                    _ => Phase::InBody,
                };
                self.advance_to(phase)?;
                self.start_tag_in_body(tag)
            }
        }
    }

    pub(super) fn end_tag_before_body(&mut self, name: Name) -> Step {
        match name {
            Name::HEAD => self.advance_to(Phase::AfterHead),
            Name::HTML | Name::BODY | Name::BR => {
                self.advance_to(Phase::InBody)?;
                self.end_tag_in_body(name)
            }
            _ => self.advance_to(Phase::BeforeHtml),
        }
    }

    pub(super) fn text_before_body(&mut self, range: Range<usize>) -> Step {
        let rest = self.source(&range).trim_ascii_start();
        // An entity may stand for white space, which would not start the body.
        if rest.starts_with('&') {
            B::approximate(ReplayReason::RareSyntax)?;
        }
        let split = range.end - rest.len();
        if range.start < split && self.phase >= Phase::InHead {
            self.add_leaf(Leaf::Text(range.start..split))?;
        }
        if split < range.end {
            self.advance_to(Phase::InBody)?;
            self.builder.add(Leaf::Text(split..range.end))?;
        }
        Ok(())
    }

    pub(super) fn add_leaf(&mut self, leaf: Leaf) -> Step {
        if self.phase != Phase::AfterHead {
            return self.builder.add(leaf);
        }
        if self.builder.is_recording() {
            self.after_head.push(leaf);
        }
        Ok(())
    }

    /// Makes up the elements that are missing before `phase`.
    pub(super) fn advance_to(&mut self, phase: Phase) -> Step {
        for (next, name) in [
            (Phase::BeforeHead, Name::HTML),
            (Phase::InHead, Name::HEAD),
            (Phase::InBody, Name::BODY),
        ] {
            if self.phase < next && next <= phase {
                self.enter(next, Tag::bare(name))?;
            }
        }
        self.phase = self.phase.max(phase);
        Ok(())
    }

    /// Starts `phase` with its element: `html`, `head` or `body`.
    fn enter(&mut self, phase: Phase, tag: Tag) -> Step {
        match phase {
            Phase::InHead => self.advance_to(Phase::BeforeHead)?,
            Phase::InBody => {
                self.advance_to(Phase::InHead)?;
                self.pop()?;
                std::mem::take(&mut self.after_head)
                    .into_iter()
                    .try_for_each(|leaf| self.builder.add(leaf))?;
            }
            _ => {}
        }
        self.phase = phase;
        self.push(tag)
    }
}
