//! Template contents. No selector sees them, so all that matters is where they end, and that is
//! certain as long as they are strictly well formed.

use super::{Structure, Tag};
use crate::markup::tokenizer::Namespace;
use crate::stream::builder::Builder;
use crate::stream::halt::{ReplayReason, Step};
use crate::stream::names::{Kind, Name};

impl<B: Builder> Structure<B> {
    pub(super) fn start_tag_in_template(&mut self, tag: Tag) -> Step {
        match tag.name.kind {
            _ if self.current().in_foreign => B::approximate(ReplayReason::Template),
            // After a `col` a browser ignores even `script`. An object can leave a marker behind.
            Kind::Col | Kind::Object => B::approximate(ReplayReason::Template),
            Kind::Svg => self.push_foreign(tag, Namespace::Svg),
            Kind::Math => self.push_foreign(tag, Namespace::MathML),
            kind if kind.is_void() => Ok(()),
            _ => self.push(tag),
        }
    }

    pub(super) fn end_tag_in_template(&mut self, name: Name) -> Step {
        match name.kind {
            kind if kind.is_void() => Ok(()),
            _ if self.current().is(name) => self.pop(),
            _ => {
                B::approximate(ReplayReason::Template)?;
                self.pop_from(self.find(|open| open.is(name), |open| open == Kind::Template))
            }
        }
    }
}
