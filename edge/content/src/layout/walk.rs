//! One pass over a page's nodes, which cuts its text into segments.

use sitely_extract::FlatNode;
use sitely_prose::{Role, View};

use super::parts::{Container, Layout, Ornament, Part, Segment, Within};
use super::words::{Hasher, Kind, Word, words_in};

/// Utility classes go on for hundreds of bytes, and say nothing of an element's purpose.
const MAX_CLASS_WORDS: usize = 12;

pub(super) fn segments_of(view: &View<'_>) -> Layout {
    let names =
        view.tree.names().map(|name| (Within::default().with(parts_named(name)), name_word(name)));
    let mut walk = Walk { view, names: names.collect(), ..Walk::new(view) };
    // Nearly each takes an element and a text. Growing would leave holes, which wasm's memory never gives back.
    let expected = view.tree.indices().len() / 2;
    walk.layout.segments.reserve_exact(expected);
    walk.layout.containers.reserve_exact(expected);
    let mut index = 0;
    while index < view.tree.indices().end {
        while let Some(ended) = walk.open.pop_if(|open| open.end <= index) {
            walk.close(&ended);
        }
        index = walk.visit(view.tree.node(index));
    }
    while let Some(ended) = walk.open.pop() {
        walk.close(&ended);
    }
    walk.layout
}

struct Walk<'w> {
    view: &'w View<'w>,
    /// By the index of an element's name, what that makes it.
    names: Vec<(Within, Word)>,
    layout: Layout,
    open: Vec<Open>,
    /// The segment that is being read, and its known words.
    segment: Option<Segment>,
    segment_words: Vec<Word>,
    /// The fewest elements that have been open since it began.
    lowest: usize,
    /// The first node since the last edge.
    run_start: Option<usize>,
    follows_break: bool,
    /// Running totals.
    texts: usize,
    pictures: u32,
    inputs: u32,
}

struct Open {
    container: usize,
    block: usize,
    end: usize,
    is_edge: bool,
    texts_before: usize,
}

impl<'w> Walk<'w> {
    fn new(view: &'w View<'w>) -> Self {
        let (names, layout, open, segment, segment_words, run_start) = Default::default();
        Self {
            view,
            names,
            layout,
            open,
            segment,
            segment_words,
            run_start,
            lowest: 0,
            follows_break: false,
            texts: 0,
            pictures: 0,
            inputs: 0,
        }
    }

    /// Returns the index of the next node to visit.
    fn visit(&mut self, node: FlatNode<'_>) -> usize {
        let role = self.view.role(node);
        let in_pre = self.within().has(Part::Pre);
        let is_edge = role.is_block() && role != Role::Cell && !in_pre;
        if is_edge || role == Role::Break && self.follows_break && !in_pre {
            self.end_segment();
        }
        if !is_edge {
            self.run_start.get_or_insert(node.index());
        }
        match role {
            Role::Unseen => {
                self.inputs += u32::from(matches!(node.name(), "input" | "select" | "textarea"))
            }
            Role::Text => self.read(node, node.raw_text()),
            Role::Math => self.read(node, "a formula in TeX"),
            Role::Break => self.follows_break = true,
            Role::Picture | Role::Rule => {
                self.pictures += u32::from(role == Role::Picture);
                let next_segment = self.layout.segments.len();
                self.layout.ornaments.push(Ornament { node: node.index(), next_segment });
            }
            _ => {
                self.open(node, role, is_edge);
                return node.index() + 1;
            }
        }
        node.end()
    }

    fn within(&self) -> Within {
        self.open
            .last()
            .map_or(Within::default(), |open| self.layout.containers[open.container].within)
    }

    fn read(&mut self, node: FlatNode<'_>, raw: &str) {
        if raw.bytes().all(|byte| byte.is_ascii_whitespace()) {
            return;
        }
        let (Some(innermost), within) = (self.open.last(), self.within()) else { return };
        let segment = self.segment.get_or_insert_with(|| {
            self.lowest = self.open.len();
            Segment { block: innermost.block, ..Segment::default() }
        });
        segment.owner = self.open[self.lowest.max(1) - 1].container;
        let before = segment.text.words;
        segment.text.read(raw, &mut self.segment_words);
        let words = segment.text.words - before;
        segment.link_words += words * u32::from(within.has(Part::Link));
        segment.bold_words += words * u32::from(within.has(Part::Bold));
        segment.italic_words += words * u32::from(within.has(Part::Italic));
        segment.links += u32::from(within.has(Part::Link));
        segment.nodes.end = node.end();
        (self.texts, self.follows_break) = (self.texts + 1, false);
    }

    fn end_segment(&mut self) {
        let start = self.run_start.take().unwrap_or_default();
        self.follows_break = false;
        let Some(mut segment) = self.segment.take() else { return };
        let Layout { words, containers, segments, .. } = &mut self.layout;
        segment.nodes.start = start;
        segment.words = words.len()..words.len() + self.segment_words.len();
        segment.within = containers[segment.owner].within;
        words.append(&mut self.segment_words);
        segments.push(segment);
    }

    fn open(&mut self, node: FlatNode<'_>, role: Role, is_edge: bool) {
        let (index, outer) = (self.layout.containers.len(), self.open.last());
        // A heading that links to itself is no link to a reader.
        let is_link = role == Role::Link
            && !(self.within().has(Part::Heading)
                && node.attribute("href").is_some_and(|href| href.starts_with('#')));
        let own = node.name_index().map_or(Within::default(), |name| self.names[name].0);
        let mut within =
            Within(self.within().0 | own.0).with(if is_link { &[Part::Link] } else { &[] });
        let mut path =
            Hasher(outer.map_or(0, |outer| self.layout.containers[outer.container].path));
        path = path.with(node.name_index().unwrap_or_default() as u8);
        for (name, value) in node.raw_attributes() {
            match name {
                "role" => within = within.with(parts_of_role(value)),
                "aria-hidden" if value == "true" => within = within.with(&[Part::AriaHidden]),
                "class" => {
                    path = value
                        .bytes()
                        .take_while(|byte| *byte != b' ')
                        .take(24)
                        .filter(u8::is_ascii_alphabetic)
                        .fold(path, Hasher::with)
                }
                _ => {}
            }
        }
        let first = self.layout.segments.len();
        self.layout.containers.push(Container {
            segments: first..first,
            words: 0..0,
            node: node.index(),
            parent: outer.map_or(0, |outer| outer.container),
            depth: self.open.len() as u32,
            within,
            path: path.0,
            pictures: self.pictures,
            inputs: self.inputs,
        });
        let block = outer.filter(|_| !is_edge).map_or(index, |outer| outer.block);
        self.open.push(Open {
            container: index,
            block,
            end: node.end(),
            is_edge,
            texts_before: self.texts,
        });
    }

    fn close(&mut self, ended: &Open) {
        self.lowest = self.lowest.min(self.open.len());
        if ended.is_edge {
            self.end_segment();
        }
        let Layout { containers, words, segments, .. } = &mut self.layout;
        if self.texts == ended.texts_before && ended.container > 0 {
            return containers.truncate(ended.container);
        }
        let container = &mut containers[ended.container];
        container.segments.end = segments.len() + usize::from(self.segment.is_some());
        container.pictures = self.pictures - container.pictures;
        container.inputs = self.inputs - container.inputs;
        let (node, start) = (self.view.tree.node(container.node), words.len());
        words.extend(node.name_index().map(|name| self.names[name].1));
        for (name, value) in node.raw_attributes() {
            if matches!(name, "class" | "id" | "role" | "itemprop" | "data-testid") {
                words.extend(words_in(Kind::Attribute, value).take(MAX_CLASS_WORDS));
            }
        }
        container.words = start..words.len();
    }
}

fn name_word(name: &str) -> Word {
    name.bytes().fold(Hasher::new(Kind::Element), Hasher::with).finish()
}

fn parts_named(name: &str) -> &'static [Part] {
    match name {
        "b" | "strong" => &[Part::Bold],
        "i" | "em" => &[Part::Italic],
        "s" | "del" | "strike" => &[Part::Struck],
        "article" => &[Part::Article],
        "main" => &[Part::Main],
        "nav" | "menu" => &[Part::Nav],
        "aside" => &[Part::Aside],
        "header" => &[Part::Header],
        "footer" => &[Part::Footer],
        "form" | "fieldset" => &[Part::Form],
        "figure" => &[Part::Figure],
        "figcaption" => &[Part::Caption],
        "button" | "label" => &[Part::Button],
        "dialog" => &[Part::Dialog],
        "p" => &[Part::Paragraph],
        "li" => &[Part::Item],
        "table" => &[Part::Table],
        "blockquote" => &[Part::Quote],
        "pre" => &[Part::Pre],
        "h1" => &[Part::Heading, Part::H1],
        "h2" => &[Part::Heading, Part::H2],
        "h3" | "h4" | "h5" | "h6" => &[Part::Heading],
        "dl" | "details" => &[Part::Term],
        "time" => &[Part::Time],
        "small" => &[Part::Small],
        _ => &[],
    }
}

fn parts_of_role(role: &str) -> &'static [Part] {
    match role {
        "article" => &[Part::Article],
        "main" => &[Part::Main],
        "navigation" | "menu" | "menubar" => &[Part::Nav],
        "complementary" => &[Part::Aside],
        "banner" => &[Part::Header],
        "contentinfo" => &[Part::Footer],
        "button" | "tab" => &[Part::Button],
        "dialog" | "alertdialog" => &[Part::Dialog],
        _ => &[],
    }
}
