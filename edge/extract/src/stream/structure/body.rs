//! The standard's "in body" rules.

use selectors::context::QuirksMode;

use super::{Structure, Tag};
use crate::markup::tokenizer::Namespace;
use crate::stream::builder::Builder;
use crate::stream::halt::Step;
use crate::stream::names::{Kind, Name};

impl<B: Builder> Structure<B> {
    pub(super) fn start_tag_in_body(&mut self, mut tag: Tag) -> Step {
        let kind = tag.name.kind;
        match kind {
            Kind::Html | Kind::Body => {
                return self.builder.merge_into_first(tag.name, tag.attributes.as_ref());
            }
            Kind::Head | Kind::Frame => return Ok(()),
            _ if kind.is_table_part() => return Ok(()),
            Kind::Form if self.form.is_some() => return Ok(()),
            Kind::Select if let found @ Some(_) = self.find_in_scope(Kind::Select) => {
                return self.pop_from(found);
            }
            Kind::Image => tag.name = Name::IMG,
            _ => {}
        }
        self.close_before(kind)?;
        if reopens_formatting(kind) {
            self.reopen_formatting()?;
        }
        match kind {
            Kind::Svg => self.push_foreign(tag, Namespace::Svg),
            Kind::Math => self.push_foreign(tag, Namespace::MathML),
            _ if kind.is_formatting() => self.push_formatting(tag),
            _ if kind.is_void() => self.push_void(tag),
            _ => {
                self.push(tag)?;
                match kind {
                    Kind::Form => self.form = Some(self.serial),
                    Kind::Object => self.formatting.push_marker(),
                    Kind::Pre | Kind::Textarea => self.skip_newline = true,
                    _ => {}
                }
                Ok(())
            }
        }
    }

    /// Closes what a start tag of this kind cannot be inside.
    fn close_before(&mut self, kind: Kind) -> Step {
        match kind {
            Kind::Block
            | Kind::Div
            | Kind::Dialog
            | Kind::List
            | Kind::P
            | Kind::Pre
            | Kind::Form
            | Kind::Xmp => self.close_paragraph(),
            Kind::Table if self.builder.quirks() != QuirksMode::Quirks => self.close_paragraph(),
            Kind::Heading => {
                self.close_paragraph()?;
                self.pop_if(Kind::Heading)
            }
            Kind::ListItem | Kind::Definition => {
                let boundary =
                    |open: Kind| open.is_special() && !matches!(open, Kind::Div | Kind::P);
                self.pop_from(self.find(|open| open.kind == kind, boundary))?;
                self.close_paragraph()
            }
            Kind::Hr => {
                self.close_paragraph()?;
                self.pop_implicit_ends_within(Kind::Select, None)
            }
            Kind::Button => self.pop_from(self.find_in_scope(Kind::Button)),
            Kind::Input => self.pop_from(self.find_in_scope(Kind::Select)),
            Kind::Option | Kind::Optgroup if self.find_in_scope(Kind::Select).is_none() => {
                self.pop_if(Kind::Option)
            }
            Kind::Option => self.pop_implicit_ends(Some(Kind::Optgroup)),
            Kind::Optgroup => self.pop_implicit_ends(None),
            Kind::RubyBase | Kind::RubyContainer => self.pop_implicit_ends_within(Kind::Ruby, None),
            Kind::RubyText => self.pop_implicit_ends_within(Kind::Ruby, Some(Kind::RubyContainer)),
            Kind::Anchor => self.close_anchor(),
            Kind::Nobr => self.close_nobr(),
            _ => Ok(()),
        }
    }

    pub(super) fn end_tag_in_body(&mut self, name: Name) -> Step {
        let in_scope = |boundary: fn(Kind) -> bool| self.find(|open| open.is(name), boundary);
        match name.kind {
            Kind::Html | Kind::Body => {
                self.body_ended = true;
                Ok(())
            }
            Kind::Block
            | Kind::Div
            | Kind::Dialog
            | Kind::List
            | Kind::Pre
            | Kind::Button
            | Kind::Select
            | Kind::Definition => self.pop_from(in_scope(Kind::bounds_scope)),
            Kind::ListItem => {
                self.pop_from(in_scope(|open| open.bounds_scope() || open == Kind::List))
            }
            Kind::Heading => self.pop_from(self.find_in_scope(Kind::Heading)),
            Kind::P => {
                if !self.current().in_paragraph {
                    self.push_implied(Tag::bare(Name::P))?;
                }
                self.close_paragraph()
            }
            Kind::Object => {
                let found = in_scope(Kind::bounds_scope);
                self.pop_from(found)?;
                if found.is_some() {
                    self.formatting.clear_to_marker();
                }
                Ok(())
            }
            Kind::Form => self.close_form(),
            Kind::Void if name == Name::BR => {
                self.reopen_formatting()?;
                self.push_implied(Tag::bare(name))?;
                self.pop()
            }
            kind if kind.is_formatting() => self.close_formatting(name),
            _ => self.close_inline(name),
        }
    }

    /// The standard's "any other end tag".
    pub(super) fn close_inline(&mut self, name: Name) -> Step {
        self.pop_from(self.find(|open| open.is(name), Kind::is_special))
    }

    fn close_paragraph(&mut self) -> Step {
        if self.current().in_paragraph {
            self.pop_from(self.find_in_scope(Kind::P))
        } else {
            Ok(())
        }
    }

    fn close_form(&mut self) -> Step {
        let form = self.form.take();
        let Some(index) = self.find(|open| Some(open.serial) == form, Kind::bounds_scope) else {
            return Ok(());
        };
        self.pop_implicit_ends(None)?;
        self.stack[index].kind = Kind::Ended;
        self.pop_if(Kind::Ended)
    }

    fn pop_if(&mut self, kind: Kind) -> Step {
        if self.current().kind == kind { self.pop() } else { Ok(()) }
    }

    fn pop_implicit_ends_within(&mut self, container: Kind, except: Option<Kind>) -> Step {
        if self.find_in_scope(container).is_some() {
            self.pop_implicit_ends(except)
        } else {
            Ok(())
        }
    }
}

/// Whether unclosed formatting elements are reopened around an element of this kind.
#[rustfmt::skip]
fn reopens_formatting(kind: Kind) -> bool {
    use Kind::*;
    matches!(
        kind,
        Anchor | Nobr | Formatting | Button | Object | Void | Input | Image | Xmp | Select | Option
            | Optgroup | Ruby | Svg | Math | Other
    )
}
