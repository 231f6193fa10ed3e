//! HTML's tree construction, for as long as it only ever appends.
//!
//! Implied, omitted and stray tags are all handled here, so the builder sees elements open and close
//! exactly as in a browser. Markup that makes a browser move what it has already built halts the
//! stream, unless its builder can do with an approximation. The rules mirror html5ever's, and the
//! agreement tests hold them to it.

mod body;
mod foreign;
mod formatting;
mod head;
mod stack;
mod table;
mod template;

use std::ops::Range;

use self::formatting::ActiveFormatting;
use self::head::Phase;
use self::stack::{Context, OpenElement};
use super::attributes::Attributes;
use super::builder::{Builder, Leaf};
use super::halt::{ReplayReason, Step};
use super::names::{Kind, Name};
use crate::markup::text::slice;
use crate::markup::tokenizer::Namespace;
use crate::tree;

#[derive(Clone)]
pub(super) struct Tag {
    pub(super) name: Name,
    /// `None` where they were not read.
    pub(super) attributes: Option<Attributes>,
    pub(super) self_closing: bool,
}

impl Tag {
    fn bare(name: Name) -> Self {
        Self { name, attributes: Some(Attributes::default()), self_closing: false }
    }
}

pub(super) struct Structure<B> {
    pub(super) builder: B,
    max_depth: usize,
    phase: Phase,
    stack: Vec<OpenElement>,
    formatting: ActiveFormatting,
    /// The serial of the form that a `</form>` would end.
    form: Option<u32>,
    serial: u32,
    implied_elements: u32,
    /// What stands between `</head>` and the body. It waits, because the head may yet reopen.
    after_head: Vec<Leaf>,
    body_ended: bool,
    /// The newline right after `<pre>` or `<textarea>` is not content.
    skip_newline: bool,
}

impl<B: Builder> Structure<B> {
    pub(super) fn new(builder: B, max_depth: usize) -> Self {
        Self {
            builder,
            max_depth,
            phase: Phase::Initial,
            stack: Vec::new(),
            formatting: ActiveFormatting::default(),
            form: None,
            serial: 0,
            implied_elements: 0,
            after_head: Vec::new(),
            body_ended: false,
            skip_newline: false,
        }
    }

    /// Whether text and comments can change nothing here, so that only tag names matter.
    pub(super) fn is_quiet(&self) -> bool {
        let current = self.current();
        self.phase == Phase::InBody
            && !current.context.holds_only_table_parts()
            && !current.in_foreign
            && !self.builder.is_recording()
            && !self.formatting.awaits_reopening()
    }

    /// Whether all matches so far are confirmed, and no earlier tag can make another element.
    pub(super) fn is_at_rest(&self) -> bool {
        !self.builder.is_recording()
            && !self.current().may_be_rearranged
            && self.formatting.is_empty()
    }

    /// A count of the elements made without a start tag of their own.
    pub(super) fn implied_elements(&self) -> u32 {
        self.implied_elements
    }

    pub(super) fn reads_attributes_of(&mut self, name: Name) -> bool {
        match name.kind {
            Kind::Html | Kind::Body | Kind::Svg | Kind::Math | Kind::Image => true,
            kind if kind.holds_only_text() => true,
            Kind::Input if self.current().context.holds_only_table_parts() => true,
            _ => self.builder.reads_attributes_of(name),
        }
    }

    /// `tokenizer_namespace` is where lol_html believes it is after this tag.
    pub(super) fn start_tag(&mut self, tag: Tag, tokenizer_namespace: Namespace) -> Step {
        self.skip_newline = false;
        if tag.name.kind == Kind::Rare {
            B::approximate(ReplayReason::RareSyntax)?;
        }
        self.break_out_of_foreign_content(tag.name)?;
        if self.content_namespace() != Namespace::Html {
            self.push_foreign(tag, self.current().namespace)?;
        } else if self.current().context == Context::Template {
            self.start_tag_in_template(tag)?;
        } else if self.phase < Phase::InBody {
            self.start_tag_before_body(tag)?;
        } else {
            self.start_tag_by_context(tag)?;
        }
        // In the wrong namespace lol_html would take markup for text, or text for markup.
        if self.content_namespace() != tokenizer_namespace {
            B::approximate(ReplayReason::ForeignContent)?;
        }
        self.confirm_matches();
        Ok(())
    }

    pub(super) fn end_tag(&mut self, name: Name) -> Step {
        self.skip_newline = false;
        let current = self.current();
        if current.kind.holds_only_text() {
            self.pop()?;
        } else if current.in_foreign && self.end_tag_in_foreign_content(name)? {
            // Closed by the rules of SVG and MathML.
        } else if current.context == Context::Template {
            self.end_tag_in_template(name)?;
        } else if self.phase < Phase::InBody {
            self.end_tag_before_body(name)?;
        } else {
            self.end_tag_by_context(name)?;
        }
        self.confirm_matches();
        Ok(())
    }

    pub(super) fn text(&mut self, mut range: Range<usize>) -> Step {
        let current = self.current();
        if current.context == Context::Template {
            return Ok(());
        }
        if std::mem::take(&mut self.skip_newline) {
            let text = self.source(&range);
            if text.starts_with("&#") || text.starts_with("&NewLine") {
                B::approximate(ReplayReason::RareSyntax)?;
            }
            range.start += ["\r\n", "\r", "\n"]
                .iter()
                .find(|newline| text.starts_with(*newline))
                .map_or(0, |n| n.len());
            if range.is_empty() {
                return Ok(());
            }
        }
        if current.kind.holds_only_text() {
            return self.builder.add(if current.kind.holds_raw_text() {
                Leaf::RawText(range)
            } else {
                Leaf::Text(range)
            });
        }
        if current.in_foreign
            && !self.builder.is_recording()
            && self.content_namespace() != Namespace::Html
        {
            return Ok(());
        }
        // These lie between tokens too, but are not text.
        let text = self.source(&range);
        if B::IS_EXACT && text.contains('<') && (text.contains("</>") || text.contains("<![CDATA["))
        {
            return Err(ReplayReason::RareSyntax.into());
        }
        if self.phase < Phase::InBody {
            return self.text_before_body(range);
        }
        if current.context.holds_only_table_parts() {
            if !text.trim_ascii().is_empty() {
                B::approximate(ReplayReason::ContentOutsideCells)?;
            }
        } else if self.content_namespace() == Namespace::Html {
            self.reopen_formatting()?;
        }
        self.builder.add(Leaf::Text(range))
    }

    pub(super) fn comment(&mut self, range: Range<usize>) -> Step {
        self.skip_newline = false;
        let current = self.current();
        let source = self.source(&range);
        // Directly in an integration point this is text to a browser, and a comment to lol_html.
        if current.namespace != Namespace::Html && source.starts_with("<![CDATA[") {
            B::approximate(ReplayReason::ForeignContent)?;
        }
        if !self.builder.reads_comments()
            || !self.builder.is_recording()
            || current.context == Context::Template
        {
            return Ok(());
        }
        // Where a comment after `</body>` goes depends on the text around it.
        if self.body_ended
            || source.len() < "<!---->".len()
            || !source.starts_with("<!--")
            || !source.ends_with("-->")
        {
            return B::approximate(ReplayReason::RareSyntax);
        }
        self.add_leaf(Leaf::Comment(range.start + "<!--".len()..range.end - "-->".len()))
    }

    pub(super) fn doctype(&mut self, range: Range<usize>) {
        self.skip_newline = false;
        if self.phase == Phase::Initial {
            self.builder.set_quirks(tree::quirks_after(self.source(&range)));
            self.phase = Phase::BeforeHtml;
        }
    }

    pub(super) fn finish(&mut self) -> Step {
        while self.current().context == Context::Template || self.current().kind.holds_only_text() {
            self.pop_any()?;
        }
        self.advance_to(Phase::InBody)?;
        while !self.stack.is_empty() {
            self.pop_any()?;
        }
        self.builder.confirm();
        Ok(())
    }

    fn confirm_matches(&mut self) {
        if !self.current().may_be_rearranged {
            self.builder.confirm();
        }
    }

    fn source(&self, range: &Range<usize>) -> &str {
        slice(self.builder.source(), range)
    }
}
