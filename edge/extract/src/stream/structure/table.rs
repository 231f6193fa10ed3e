//! Tables, where sections and rows are made up and cells close one another.

use super::stack::Context;
use super::{Structure, Tag};
use crate::stream::builder::Builder;
use crate::stream::halt::{ReplayReason, Step};
use crate::stream::names::{Kind, Name};

impl<B: Builder> Structure<B> {
    pub(super) fn start_tag_by_context(&mut self, tag: Tag) -> Step {
        let kind = tag.name.kind;
        loop {
            match (self.current().context, kind) {
                (Context::Cell, _) if kind.is_table_part() => self.close_cell()?,
                (Context::Body | Context::Cell | Context::Template, _)
                | (_, Kind::Html | Kind::Template) => {
                    return self.start_tag_in_body(tag);
                }

                (Context::Colgroup, Kind::Col) => return self.push_void(tag),
                (Context::Colgroup, _) => self.pop()?,

                (Context::Table, Kind::Caption) | (Context::Row, Kind::Cell) => {
                    self.formatting.push_marker();
                    return self.push(tag);
                }
                (Context::Table, Kind::Colgroup | Kind::Section)
                | (Context::Section, Kind::Row) => {
                    return self.push(tag);
                }
                (Context::Table, Kind::Col) => self.push_implied(Tag::bare(Name::COLGROUP))?,
                (Context::Table, Kind::Row | Kind::Cell) => {
                    self.push_implied(Tag::bare(Name::TBODY))?
                }
                (Context::Section, Kind::Cell) => self.push_implied(Tag::bare(Name::TR))?,
                _ if kind.is_table_part() || kind == Kind::Table => self.pop()?,

                (_, Kind::Script | Kind::Head | Kind::Body | Kind::Frame) => {
                    return self.start_tag_in_body(tag);
                }
                (_, Kind::Input) if self.is_hidden(&tag) => return self.push_void(tag),
                (_, Kind::Form) => {
                    if self.form.is_none() {
                        self.push_void(tag)?;
                        self.form = Some(self.serial);
                    }
                    return Ok(());
                }
                _ => {
                    B::approximate(ReplayReason::ContentOutsideCells)?;
                    return self.start_tag_in_body(tag);
                }
            }
        }
    }

    pub(super) fn end_tag_by_context(&mut self, name: Name) -> Step {
        match (self.current().context, name.kind) {
            (Context::Body, _) => self.end_tag_in_body(name),
            (_, Kind::Col | Kind::Template) => Ok(()),
            (context, kind) if kind.is_table_part() || kind == Kind::Table => {
                let found = self.find(|open| open.is(name), |open| open == Kind::Table);
                match context {
                    Context::Cell if found.is_some() => self.close_cell()?,
                    Context::Colgroup => self.pop()?,
                    _ => {}
                }
                self.pop_from(found)
            }
            (Context::Colgroup, _) => {
                self.pop()?;
                self.end_tag_by_context(name)
            }
            (_, Kind::Html | Kind::Body) => Ok(()),
            (context, _)
                if context.holds_only_table_parts() && matches!(name, Name::P | Name::BR) =>
            {
                B::approximate(ReplayReason::ContentOutsideCells)
            }
            _ => self.end_tag_in_body(name),
        }
    }

    fn close_cell(&mut self) -> Step {
        self.pop_from(
            self.find(|open| matches!(open.kind, Kind::Cell | Kind::Caption), |_| false),
        )?;
        self.formatting.clear_to_marker();
        Ok(())
    }

    fn is_hidden(&self, input: &Tag) -> bool {
        let input_type =
            input.attributes.as_ref().and_then(|all| all.get(self.builder.source(), "type"));
        input_type.is_some_and(|value| value.eq_ignore_ascii_case("hidden"))
    }
}
