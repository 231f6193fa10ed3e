//! The stack of open elements.

use super::{Structure, Tag};
use crate::LimitError;
use crate::markup::tokenizer::Namespace;
use crate::stream::builder::{Builder, Element};
use crate::stream::halt::{ReplayReason, Step};
use crate::stream::names::{Kind, Name};

/// The standard's insertion mode, which here follows from the open elements alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Body,
    Table,
    Colgroup,
    Section,
    Row,
    /// A cell or a caption.
    Cell,
    Template,
}

impl Context {
    pub(super) fn holds_only_table_parts(self) -> bool {
        matches!(self, Self::Table | Self::Colgroup | Self::Section | Self::Row)
    }
}

/// An open element, with what it inherits, so that the common questions need no search.
#[derive(Clone, Copy)]
pub(super) struct OpenElement {
    pub(super) name: Name,
    /// The name's kind for an HTML element. `Other` or `IntegrationPoint` for a foreign one.
    pub(super) kind: Kind,
    pub(super) namespace: Namespace,
    pub(super) serial: u32,
    pub(super) context: Context,
    pub(super) in_foreign: bool,
    pub(super) in_paragraph: bool,
    /// Within a table or a formatting element, later markup can still move things about.
    pub(super) may_be_rearranged: bool,
}

impl OpenElement {
    const DOCUMENT: Self = Self {
        name: Name::HTML,
        kind: Kind::Html,
        namespace: Namespace::Html,
        serial: 0,
        context: Context::Body,
        in_foreign: false,
        in_paragraph: false,
        may_be_rearranged: false,
    };

    /// Whether this is an HTML element with that name.
    pub(super) fn is(&self, name: Name) -> bool {
        self.name == name && self.namespace == Namespace::Html && self.kind != Kind::Ended
    }
}

impl<B: Builder> Structure<B> {
    pub(super) fn current(&self) -> OpenElement {
        self.stack.last().copied().unwrap_or(OpenElement::DOCUMENT)
    }

    pub(super) fn push(&mut self, tag: Tag) -> Step {
        let kind = tag.name.kind;
        self.push_as(tag, kind, Namespace::Html)
    }

    pub(super) fn push_void(&mut self, tag: Tag) -> Step {
        self.push(tag)?;
        self.pop()
    }

    pub(super) fn push_implied(&mut self, tag: Tag) -> Step {
        self.implied_elements = self.implied_elements.wrapping_add(1);
        self.push(tag)
    }

    pub(super) fn push_as(&mut self, tag: Tag, kind: Kind, namespace: Namespace) -> Step {
        if self.stack.len() >= self.max_depth {
            return Err(LimitError::Depth(self.max_depth).into());
        }
        let parent = self.current();
        let context = match kind {
            _ if parent.context == Context::Template => Context::Template,
            Kind::Template => Context::Template,
            Kind::Table => Context::Table,
            Kind::Colgroup => Context::Colgroup,
            Kind::Section => Context::Section,
            Kind::Row => Context::Row,
            Kind::Cell | Kind::Caption => Context::Cell,
            _ => parent.context,
        };
        self.serial = self.serial.wrapping_add(1);
        self.stack.push(OpenElement {
            name: tag.name,
            kind,
            namespace,
            serial: self.serial,
            context,
            in_foreign: parent.in_foreign || namespace != Namespace::Html,
            in_paragraph: kind == Kind::P
                || parent.in_paragraph && !kind.bounds_scope() && kind != Kind::Button,
            may_be_rearranged: parent.may_be_rearranged
                || kind == Kind::Table
                || kind.is_formatting(),
        });
        if parent.context == Context::Template {
            return Ok(());
        }
        self.builder.open(Element {
            name: tag.name,
            is_html: namespace == Namespace::Html,
            attributes: tag.attributes,
        })
    }

    /// Pops by HTML's rules. lol_html does not notice when those close an SVG or MathML element.
    pub(super) fn pop(&mut self) -> Step {
        if self.current().namespace != Namespace::Html {
            B::approximate(ReplayReason::ForeignContent)?;
        }
        self.pop_any()
    }

    pub(super) fn pop_any(&mut self) -> Step {
        while let Some(element) = self.stack.pop() {
            let parent = self.current();
            if parent.context != Context::Template {
                if element.kind.is_formatting() {
                    self.formatting.note_closed(element.serial);
                }
                self.builder.close()?;
            }
            if parent.kind != Kind::Ended {
                break;
            }
        }
        Ok(())
    }

    /// Pops the element at `index` and everything inside it, if there is one.
    pub(super) fn pop_from(&mut self, index: Option<usize>) -> Step {
        while index.is_some_and(|index| self.stack.len() > index) {
            self.pop()?;
        }
        Ok(())
    }

    /// The innermost `wanted` element, unless a `boundary` comes first.
    pub(super) fn find(
        &self,
        wanted: impl Fn(&OpenElement) -> bool,
        boundary: impl Fn(Kind) -> bool,
    ) -> Option<usize> {
        let index =
            self.stack.iter().rposition(|element| wanted(element) || boundary(element.kind))?;
        wanted(&self.stack[index]).then_some(index)
    }

    pub(super) fn find_in_scope(&self, kind: Kind) -> Option<usize> {
        self.find(|element| element.kind == kind, Kind::bounds_scope)
    }

    /// The standard's "generate implied end tags".
    pub(super) fn pop_implicit_ends(&mut self, except: Option<Kind>) -> Step {
        while self.current().kind.ends_implicitly() && Some(self.current().kind) != except {
            self.pop()?;
        }
        Ok(())
    }
}
