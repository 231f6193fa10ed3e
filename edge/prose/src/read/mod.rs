//! From a page's elements to blocks.

mod address;
mod bare_tex;
mod code;
mod flow;
mod marks;
mod math;
mod notes;
mod table;

use std::ops::Range;

use sitely_extract::FlatNode;
use url::Url;

pub use self::address::link_target;
use self::bare_tex::BareTex;
use self::flow::{Flow, flattened};
use self::marks::Marks;
use self::notes::Notes;
use crate::block::{Block, Piece, Prose, Span};
use crate::view::{Role, View};

/// Lists, quotes and tables that are nested deeper than this give only their paragraphs.
const MAX_NESTING: usize = 12;
/// A list's numbers are part of its indent.
const MAX_LIST_START: usize = 9999;
/// What a formula in a text counts towards the limit below, since the limit on nodes does not count it.
const FORMULA_BYTES: usize = 128;
/// Markdown repeats an address for each block in a link, and an indent for each line in a list. So that a small page
/// cannot make a vast one, reading ends when those come to this much.
pub const MAX_REPEATED_BYTES: usize = 8 << 20;

/// Reads the nodes that `kept` marks by their index, or else all that are seen. It has to mark their ancestors too.
pub fn read(view: &View<'_>, base: &Url, kept: Option<&[bool]>) -> Prose {
    let notes = Notes::find(view, kept);
    let mut reader =
        Reader { view, base, kept, notes, bare_tex: BareTex::default(), repeated_bytes: 0 };
    let mut blocks = reader.blocks(view.tree.indices(), &Marks::default());
    // A footnote belongs to its mark, wherever it stands.
    reader.kept = None;
    for (number, note) in (1..).zip(reader.notes.elements()) {
        let marks = Marks { nesting: 1, in_note: true, ..Marks::default() };
        let own = reader.blocks(view.tree.node(note).inside(), &marks);
        let or_dash = || vec![Block::Paragraph(vec![Piece::Text("—".to_owned()).into()])];
        blocks.push(Block::Note(number, if own.is_empty() { or_dash() } else { own }));
    }
    Prose { title: None, blocks, is_cut_short: reader.repeated_bytes > MAX_REPEATED_BYTES }
}

struct Reader<'r> {
    view: &'r View<'r>,
    base: &'r Url,
    kept: Option<&'r [bool]>,
    notes: Notes,
    bare_tex: BareTex,
    repeated_bytes: usize,
}

/// What becomes of an element's descendants.
#[derive(PartialEq)]
enum Descendants {
    Next,
    Done,
}

impl Reader<'_> {
    fn is_kept(&self, node: FlatNode<'_>) -> bool {
        self.view.role(node) != Role::Unseen && self.kept.is_none_or(|kept| kept[node.index()])
    }

    /// It calls itself only for what nests in Markdown too, so a deep page cannot overflow the stack.
    fn blocks(&mut self, nodes: Range<usize>, outer: &Marks) -> Vec<Block> {
        let (mut flow, mut marks, mut index) = (Flow::default(), outer.clone(), nodes.start);
        let mut open: Vec<(usize, Role, Marks)> = Vec::new();
        while index < nodes.end && self.repeated_bytes <= MAX_REPEATED_BYTES {
            while let Some((_, role, before)) = open.pop_if(|(end, ..)| *end <= index) {
                marks = before;
                flow.pass(role);
            }
            let node = self.view.tree.node(index);
            let role = self.view.role(node);
            flow.pass(role);
            let before = marks.clone();
            if !self.is_kept(node)
                || self.notes.is_note(node)
                || self.enter(node, role, &mut marks, &mut flow) == Descendants::Done
            {
                index = node.end();
            } else {
                open.push((node.end(), role, before));
                index += 1;
            }
        }
        flow.finish()
    }

    fn enter(
        &mut self,
        node: FlatNode<'_>,
        role: Role,
        marks: &mut Marks,
        flow: &mut Flow,
    ) -> Descendants {
        let may_nest = marks.nesting < MAX_NESTING;
        match role {
            Role::Text => {
                self.repeated_bytes += usize::from(!node.raw_text().trim_ascii_start().is_empty())
                    * marks.repeated_bytes();
                self.write(&node.text(), marks, flow);
            }
            Role::Break => flow.break_line(),
            Role::Rule => flow.push(Block::Rule),
            Role::Picture => {
                if let Some((url, alt)) = address::picture(node, self.base) {
                    self.repeated_bytes += url.len() + marks.repeated_bytes();
                    flow.add(marks.on(Piece::Picture { url, alt }));
                }
            }
            Role::Math => {
                if let Some((tex, is_displayed)) = math::formula(node) {
                    flow.add_formula(tex, is_displayed);
                }
            }
            Role::Link if let Some(number) = self.notes.marked_by(node) => {
                flow.add(Piece::NoteMark(number).into());
            }
            Role::Link if notes::is_anchor_sign(self.view, node, marks.in_note) => {}
            Role::Superscript | Role::Subscript
                if let Some(text) = math::raised(self.view, node) =>
            {
                flow.write(&text, marks);
            }
            Role::Cell if code::is_gutter(node) => {}
            Role::Pre => {
                let (language, text) = (code::language(node), code::text(self.view, node));
                self.repeated_bytes += text.lines().count() * marks.indent_bytes();
                if !text.is_empty() && self.repeated_bytes <= MAX_REPEATED_BYTES {
                    flow.push(Block::Code { language, text });
                }
            }
            Role::Heading if may_nest => {
                let level = node.name().bytes().last().map_or(1, |digit| usize::from(digit - b'0'));
                let inner = Marks { in_heading: true, ..marks.deeper() };
                flow.push_heading(level, self.blocks(node.inside(), &inner));
            }
            Role::Quote if may_nest => {
                flow.push(Block::Quote(self.blocks(node.inside(), &marks.deeper())));
            }
            Role::Item if may_nest => {
                flow.push_item(
                    marks.list,
                    number(node, "value"),
                    self.blocks(node.inside(), &marks.deeper()),
                );
            }
            // Editors put a list straight into a list, where they mean the item before it.
            Role::List if may_nest && marks.list.is_some() => {
                flow.extend_item(self.blocks(node.index()..node.end(), &marks.deeper()));
            }
            Role::Table if may_nest && let Some(blocks) = self.table(node, marks) => {
                blocks.into_iter().for_each(|block| flow.push(block));
            }
            _ => {
                self.mark(node, role, marks);
                return Descendants::Next;
            }
        }
        Descendants::Done
    }

    fn write(&mut self, mut text: &str, marks: &Marks, flow: &mut Flow) {
        while !marks.is_code
            && self.repeated_bytes <= MAX_REPEATED_BYTES
            && let Some(found) = self.bare_tex.find(text, self.view.tree)
        {
            self.repeated_bytes += marks.repeated_bytes() + FORMULA_BYTES;
            flow.write(found.before, marks);
            flow.add_formula(found.tex, found.is_displayed);
            text = found.after;
        }
        flow.write(text, marks);
    }

    fn mark(&mut self, node: FlatNode<'_>, role: Role, marks: &mut Marks) {
        match role {
            Role::Bold | Role::Term => marks.style.bold = true,
            Role::Italic => marks.style.italic = true,
            Role::Struck => marks.style.struck = true,
            Role::Code => marks.is_code = true,
            Role::Link
                if marks.in_heading
                    && node.attribute("href").is_some_and(|href| href.starts_with('#')) => {}
            Role::Link => marks.link = link_target(node, self.base).map(|url| url.as_str().into()),
            Role::List => {
                let start = number(node, "start").unwrap_or(1);
                marks.list = Some((node.index(), (node.name() == "ol").then_some(start)));
            }
            _ => {}
        }
    }

    /// An element's content as one line.
    fn line(&mut self, element: FlatNode<'_>, marks: &Marks) -> Vec<Span> {
        flattened(self.blocks(element.inside(), &marks.deeper()))
    }
}

/// The number that a list or an item states.
fn number(element: FlatNode<'_>, attribute: &str) -> Option<usize> {
    Some(element.attribute(attribute)?.trim().parse::<usize>().ok()?.min(MAX_LIST_START))
}
