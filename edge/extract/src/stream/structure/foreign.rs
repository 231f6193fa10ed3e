//! SVG and MathML. Only the ways in and out on which lol_html and a browser agree are followed.

use super::stack::Context;
use super::{Structure, Tag};
use crate::markup::tokenizer::Namespace;
use crate::stream::builder::Builder;
use crate::stream::halt::{Halt, ReplayReason, Step};
use crate::stream::names::{Kind, Name};

const UNUSUAL: ReplayReason = ReplayReason::ForeignContent;

impl<B: Builder> Structure<B> {
    /// The namespace whose rules apply to the next start tag or text.
    pub(super) fn content_namespace(&self) -> Namespace {
        let current = self.current();
        if current.kind == Kind::IntegrationPoint { Namespace::Html } else { current.namespace }
    }

    pub(super) fn break_out_of_foreign_content(&mut self, start_tag: Name) -> Step {
        while self.content_namespace() != Namespace::Html && may_break_out(self.text_of(start_tag))
        {
            B::approximate(UNUSUAL)?;
            self.pop_any()?;
        }
        Ok(())
    }

    pub(super) fn push_foreign(&mut self, tag: Tag, namespace: Namespace) -> Step {
        let self_closing = tag.self_closing;
        // lol_html enters the namespace even so, and never leaves.
        if self_closing && is_root(tag.name) {
            B::approximate(UNUSUAL)?;
        }
        let holds_html = integration_point_in(self.text_of(tag.name)) == Some(namespace);
        self.push_as(
            tag,
            if holds_html { Kind::IntegrationPoint } else { Kind::Other },
            namespace,
        )?;
        if self_closing { self.pop_any() } else { Ok(()) }
    }

    /// Returns whether the tag is dealt with. If not, HTML's rules apply to it.
    pub(super) fn end_tag_in_foreign_content(&mut self, name: Name) -> Result<bool, Halt> {
        let current = self.current();
        let foreign = self.stack.iter().rev().take_while(|open| open.namespace != Namespace::Html);
        if let Some(inner) = foreign.clone().position(|open| open.name == name) {
            // lol_html leaves one namespace per end tag, and only for the tag that entered it.
            if foreign
                .take(inner)
                .any(|open| open.kind == Kind::IntegrationPoint || is_root(open.name))
            {
                B::approximate(UNUSUAL)?;
            }
            (0..=inner).try_for_each(|_| self.pop_any())?;
            return Ok(true);
        }
        let moves_tokenizer = integration_point_in(self.text_of(name)).is_some()
            || name.kind == Kind::Rare
            || current.namespace != Namespace::Html && matches!(name, Name::P | Name::BR);
        if moves_tokenizer || current.context == Context::Template {
            B::approximate(UNUSUAL)?;
        }
        Ok(false)
    }

    fn text_of(&self, name: Name) -> &str {
        self.builder.names().text(name)
    }
}

fn is_root(name: Name) -> bool {
    matches!(name.kind, Kind::Svg | Kind::Math)
}

/// The namespace in which an element of this name holds HTML.
fn integration_point_in(name: &str) -> Option<Namespace> {
    match name {
        "desc" | "foreignobject" | "title" => Some(Namespace::Svg),
        "mi" | "mn" | "mo" | "ms" | "mtext" => Some(Namespace::MathML),
        _ => None,
    }
}

/// The HTML start tags that end foreign content. For `font` it depends on the attributes.
#[rustfmt::skip]
fn may_break_out(name: &str) -> bool {
    matches!(
        name,
        "b" | "big" | "blockquote" | "body" | "br" | "center" | "code" | "dd" | "div" | "dl" | "dt"
            | "em" | "embed" | "font" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "head" | "hr" | "i"
            | "img" | "li" | "listing" | "menu" | "meta" | "nobr" | "ol" | "p" | "pre" | "ruby" | "s"
            | "small" | "span" | "strike" | "strong" | "sub" | "sup" | "table" | "tt" | "u" | "ul"
            | "var"
    )
}
