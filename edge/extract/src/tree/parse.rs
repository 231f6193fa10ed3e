//! html5ever, kept within the limits.

use std::cell::Cell;

use ego_tree::NodeId;
use html5ever::buffer_queue::BufferQueue;
use html5ever::interface::{Tracer, TreeSink};
use html5ever::tokenizer::{Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts};
use html5ever::tree_builder::TreeBuilder;
use html5ever::{ParseOpts, Parser, TokenizerResult, local_name};
use scraper::{Html, HtmlTreeSink};

use super::long_tag::LongTag;
use crate::limits::{LimitError, Limits};

/// Limits are checked between slices: html5ever's work per tag grows with the nesting.
const SLICE_BYTES: usize = 4096;
/// Its work grows with the square of an element's attributes.
const MAX_ATTRIBUTES: usize = 1024;

pub(crate) fn parser() -> Parser<HtmlTreeSink> {
    html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), options())
}

fn options() -> ParseOpts {
    // The decoder has already taken the byte order mark; a second one is text.
    let tokenizer = TokenizerOpts { discard_bom: false, ..TokenizerOpts::default() };
    ParseOpts { tokenizer, ..ParseOpts::default() }
}

pub(super) fn parse(source: &str, limits: Limits) -> Result<Html, LimitError> {
    let watched = Watched {
        builder: TreeBuilder::new(HtmlTreeSink::new(Html::new_document()), options().tree_builder),
        has_had_token: Cell::default(),
        most_attributes: Cell::default(),
        merged_attributes: Cell::default(),
    };
    let (tokenizer, input) = (Tokenizer::new(watched, options().tokenizer), BufferQueue::default());
    let (mut end, mut long_tag) = (0, LongTag::after(0));
    while end < source.len() {
        let start = end;
        end = source.ceil_char_boundary(start + SLICE_BYTES);
        input.push_back(source[start..end].into());
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}

        let Watched { builder, has_had_token, most_attributes, merged_attributes } =
            &tokenizer.sink;
        if has_had_token.take() {
            long_tag = LongTag::after(start);
        } else {
            most_attributes.update(|most| most.max(long_tag.attributes_in(&source[..end])));
        }
        if most_attributes.get().max(merged_attributes.get()) > MAX_ATTRIBUTES {
            return Err(LimitError::Attributes(MAX_ATTRIBUTES));
        }
        if builder.sink.0.borrow().tree.values().len() > limits.nodes {
            return Err(LimitError::Nodes(limits.nodes));
        }
        // The builder holds each open element, each active formatting element and a few more.
        let held = HandleCount::default();
        builder.trace_handles(&held);
        if held.0.get() > 4 * limits.depth {
            return Err(LimitError::Depth(limits.depth));
        }
    }
    tokenizer.end();
    let html = tokenizer.sink.builder.sink.finish();
    if depth_of(&html) > limits.depth {
        return Err(LimitError::Depth(limits.depth));
    }
    Ok(html)
}

fn depth_of(html: &Html) -> usize {
    use ego_tree::iter::Edge;
    let depths = html.tree.root().traverse().scan(0, |depth, edge| {
        match edge {
            Edge::Open(node) => *depth += usize::from(node.value().is_element()),
            Edge::Close(node) => *depth -= usize::from(node.value().is_element()),
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

#[derive(Default)]
struct HandleCount(Cell<usize>);

impl Tracer for HandleCount {
    type Handle = NodeId;

    fn trace_handle(&self, _: &NodeId) {
        self.0.set(self.0.get() + 1);
    }
}

/// The tree builder, and what has reached it.
struct Watched {
    builder: TreeBuilder<NodeId, HtmlTreeSink>,
    has_had_token: Cell<bool>,
    most_attributes: Cell<usize>,
    /// Every `<html>` and `<body>` adds its attributes to the first.
    merged_attributes: Cell<usize>,
}

impl TokenSink for Watched {
    type Handle = NodeId;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<NodeId> {
        if let Token::TagToken(tag) = &token {
            self.most_attributes.update(|most| most.max(tag.attrs.len()));
            if matches!(tag.name, local_name!("html") | local_name!("body")) {
                self.merged_attributes.update(|sum| sum + tag.attrs.len());
            }
        }
        self.has_had_token.update(|had| had || !matches!(token, Token::ParseError(_)));
        self.builder.process_token(token, line)
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}
