//! Start tags as they stand in a page's text, which is how most scrapers meet them.

use std::borrow::Cow;
use std::ops::Range;

use crate::FlatNode;
use crate::dom::node::Node;
use crate::markup::text::{decode_text, normalize_newlines, slice};
use crate::markup::tokenizer::{LocalName, LocalNameHash, Namespace, Token, TokenSink};
use crate::stream::Attributes;

/// A start tag.
#[derive(Clone, Copy)]
pub struct SourceTag<'s> {
    listed: &'s Listed,
    source: &'s str,
}

impl<'s> SourceTag<'s> {
    /// In lower case.
    pub fn name(self) -> &'static str {
        self.listed.name
    }

    /// The first attribute with this name, with its entities decoded.
    pub fn attribute(self, name: &str) -> Option<Cow<'s, str>> {
        self.listed.attributes.get(self.source, name)
    }

    /// The text of a `title`, `script` or `noscript`. Any other has none.
    pub fn text(self) -> Cow<'s, str> {
        let raw = slice(self.source, &self.listed.content);
        if self.name() == "title" { decode_text(raw) } else { normalize_newlines(raw) }
    }

    /// The bytes of text before it.
    pub fn offset(self) -> usize {
        self.listed.offset
    }

    /// Whether it comes before any `</head>` or `<body>`.
    pub fn in_head(self) -> bool {
        self.listed.place.in_head
    }

    /// Whether it is within a `<template>`, and so no part of the page that a browser shows.
    pub fn in_template(self) -> bool {
        self.listed.place.templates > 0
    }

    /// Whether it is within SVG or MathML, where its name means something else.
    pub fn in_foreign_content(self) -> bool {
        self.listed.place.foreign_roots > 0
    }
}

pub(super) struct Listed {
    name: &'static str,
    attributes: Attributes,
    offset: usize,
    content: Range<usize>,
    place: Place,
}

impl Listed {
    pub(super) fn of_node(name: &'static str, node: FlatNode<'_>, in_head: bool) -> Self {
        let foreign_roots = usize::from(!node.is_html());
        Self {
            name,
            attributes: node.attributes().cloned().unwrap_or_default(),
            offset: node.index(),
            content: node.first_child().map_or(0..0, FlatNode::range),
            place: Place { in_head, templates: 0, foreign_roots, namespace: Namespace::Html },
        }
    }

    /// Its content, if that is a script's for certain. In SVG it would be markup.
    pub(super) fn script(&self) -> Option<Range<usize>> {
        let Place { templates, foreign_roots, namespace, .. } = self.place;
        let is_certain = templates + foreign_roots == 0 && namespace == Namespace::Html;
        (self.name == "script" && is_certain && !self.content.is_empty())
            .then(|| self.content.clone())
    }

    pub(super) fn within<'s>(&'s self, source: &'s str) -> SourceTag<'s> {
        SourceTag { listed: self, source }
    }
}

/// What is open, as far as counting tags can tell.
#[derive(Clone, Copy)]
struct Place {
    in_head: bool,
    templates: usize,
    foreign_roots: usize,
    /// Where the tokenizer believes it is, which after `<svg/>` is wrong.
    namespace: Namespace,
}

struct Wanted {
    name: &'static str,
    hash: LocalNameHash,
    remaining: usize,
}

/// Why the next tag was asked for.
enum Awaited {
    Listing(&'static str),
    /// To see whether it closes itself.
    ForeignRoot,
}

pub(super) struct Lister {
    wanted: Vec<Wanted>,
    place: Place,
    awaited: Option<Awaited>,
    /// The name of the last tag listed, while its text goes on.
    in_text_of: Option<LocalNameHash>,
    listed: Vec<Listed>,
}

impl Lister {
    pub(super) fn new(names: &[&'static str], limit: usize) -> Self {
        let wanted = names.iter().map(|&name| Wanted { name, hash: name.into(), remaining: limit });
        Self {
            wanted: wanted.collect(),
            place: Place {
                in_head: true,
                templates: 0,
                foreign_roots: 0,
                namespace: Namespace::Html,
            },
            awaited: None,
            in_text_of: None,
            listed: Vec::new(),
        }
    }

    pub(super) fn finish(&mut self, length: usize) -> Vec<Listed> {
        self.end_text(length);
        std::mem::take(&mut self.listed)
    }

    fn end_text(&mut self, end: usize) {
        if let Some((_, last)) = self.in_text_of.take().zip(self.listed.last_mut()) {
            last.content.end = end;
        }
    }
}

impl TokenSink for Lister {
    fn wants_start_tag(&mut self, name: &LocalName<'_>, namespace: Namespace) -> bool {
        let before = std::mem::replace(&mut self.place.namespace, namespace);
        let LocalName::Hash(hash) = *name else { return false };
        let is = |name: &str| hash == LocalNameHash::from(name);
        // A tag such as `<p>` ends an unclosed SVG. These others only hold HTML within it.
        if before != Namespace::Html
            && namespace == Namespace::Html
            && !["desc", "title", "mi", "mn", "mo", "ms", "mtext"].into_iter().any(is)
        {
            self.place.foreign_roots = 0;
        }
        self.place.in_head &= !is("body");
        self.place.templates += usize::from(is("template"));
        let wanted =
            self.wanted.iter_mut().find(|wanted| wanted.hash == hash && wanted.remaining > 0);
        self.awaited = match wanted {
            Some(wanted) => {
                wanted.remaining -= 1;
                Some(Awaited::Listing(wanted.name))
            }
            None => (is("svg") || is("math")).then_some(Awaited::ForeignRoot),
        };
        self.awaited.is_some()
    }

    fn wants_end_tag(&mut self, name: &LocalName<'_>) -> bool {
        let LocalName::Hash(hash) = *name else { return false };
        let is = |name: &str| hash == LocalNameHash::from(name);
        let place = &mut self.place;
        place.in_head &= !is("head");
        place.templates = place.templates.saturating_sub(is("template").into());
        place.foreign_roots = place.foreign_roots.saturating_sub((is("svg") || is("math")).into());
        self.in_text_of == Some(hash)
    }

    fn token(&mut self, token: &Token<'_>) {
        match (token, self.awaited.take()) {
            (Token::StartTag(tag), Some(Awaited::ForeignRoot)) => {
                self.place.foreign_roots += usize::from(!tag.self_closing());
            }
            (Token::StartTag(tag), Some(Awaited::Listing(name))) => {
                let span = tag.source_location().bytes();
                self.end_text(span.start);
                self.in_text_of =
                    matches!(name, "title" | "script" | "noscript").then(|| name.into());
                self.listed.push(Listed {
                    name,
                    attributes: Attributes::of(tag).unwrap_or_default(),
                    offset: span.start,
                    content: span.end..span.end,
                    place: self.place,
                });
            }
            (Token::EndTag(tag), _) => self.end_text(tag.source_location().bytes().start),
            _ => {}
        }
    }
}
