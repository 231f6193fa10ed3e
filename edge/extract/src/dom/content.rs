//! An element's content as text or HTML. Each reader leaves out the elements that `dropped` names.

use crate::dom::node::{Cursor, Edge, Flow, Node, NodeKind};

pub(crate) fn text<'b, N: Node>(
    element: Cursor<'b, N>,
    mut dropped: impl FnMut(Cursor<'b, N>) -> bool,
) -> String {
    let mut out = String::new();
    element.walk(|edge| match edge {
        Edge::Enter(node) if node.is_element() && dropped(node) => Flow::Skip,
        Edge::Enter(node) => {
            node.push_text(&mut out);
            Flow::Descend
        }
        Edge::Leave(_) => Flow::Descend,
    });
    out
}

pub(crate) fn own_text<N: Node>(element: Cursor<'_, N>) -> String {
    text(element, |_| true)
}

pub(crate) fn lines<'b, N: Node>(
    element: Cursor<'b, N>,
    mut dropped: impl FnMut(Cursor<'b, N>) -> bool,
) -> String {
    let mut lines = Lines::default();
    let mut open_pres = usize::from(element.node.name() == "pre");
    element.walk(|edge| {
        match edge {
            Edge::Enter(node) if !node.is_element() => {
                node.push_text(&mut lines.pending);
                return Flow::Descend;
            }
            Edge::Enter(node) if is_unseen(node.node.name()) || dropped(node) => return Flow::Skip,
            Edge::Enter(node) => {
                lines.boundary(node.node.name(), open_pres > 0);
                open_pres += usize::from(node.node.name() == "pre");
            }
            Edge::Leave(node) => {
                lines.boundary(node.node.name(), open_pres > 0);
                open_pres -= usize::from(node.node.name() == "pre");
            }
        }
        Flow::Descend
    });
    lines.end_line(open_pres > 0);
    lines.done
}

#[derive(Default)]
struct Lines {
    done: String,
    pending: String,
}

impl Lines {
    fn boundary(&mut self, name: &str, preformatted: bool) {
        if is_block(name) {
            self.end_line(preformatted);
        } else if matches!(name, "td" | "th") {
            self.pending.push(' ');
        }
    }

    fn end_line(&mut self, preformatted: bool) {
        if !self.pending.trim().is_empty() {
            if !self.done.is_empty() {
                self.done.push('\n');
            }
            if preformatted {
                self.done.push_str(self.pending.trim_end());
            } else {
                self.done
                    .extend(self.pending.split_whitespace().flat_map(|word| [" ", word]).skip(1));
            }
        }
        self.pending.clear();
    }
}

pub(crate) fn inner_html<'b, N: Node>(
    element: Cursor<'b, N>,
    mut dropped: impl FnMut(Cursor<'b, N>) -> bool,
) -> String {
    let mut out = String::new();
    element.walk(|edge| {
        let before = out.len();
        match edge {
            Edge::Leave(Cursor { node, .. }) => push_end_tag(node, &mut out),
            Edge::Enter(cursor @ Cursor { node, .. }) => match node.kind() {
                NodeKind::Element if dropped(cursor) => return Flow::Skip,
                NodeKind::Element => push_start_tag(node, &mut out),
                NodeKind::Comment => out.extend(["<!--", &node.data(), "-->"]),
                NodeKind::Text if node.parent().is_some_and(holds_raw_text) => {
                    out.push_str(&node.data())
                }
                NodeKind::Text => push_escaped(&node.data(), false, &mut out),
            },
        }
        element.budget.step((out.len() - before) / 4);
        Flow::Descend
    });
    out
}

pub(crate) fn outer_html<'b, N: Node>(
    element: Cursor<'b, N>,
    dropped: impl FnMut(Cursor<'b, N>) -> bool,
) -> String {
    let mut out = String::new();
    push_start_tag(element.node, &mut out);
    out.push_str(&inner_html(element, dropped));
    push_end_tag(element.node, &mut out);
    out
}

fn push_start_tag<N: Node>(element: N, out: &mut String) {
    out.extend(["<", &element.name().to_ascii_lowercase()]);
    element.for_each_attribute(|name, value| {
        out.extend([" ", &name.to_ascii_lowercase(), "=\""]);
        push_escaped(value, true, out);
        out.push('"');
    });
    out.push('>');
}

fn push_end_tag<N: Node>(element: N, out: &mut String) {
    if !(element.is_html() && is_void(element.name())) {
        out.extend(["</", &element.name().to_ascii_lowercase(), ">"]);
    }
}

fn push_escaped(text: &str, in_attribute: bool, out: &mut String) {
    let escaped =
        if in_attribute { htmlize::escape_attribute(text) } else { htmlize::escape_text(text) };
    out.extend(escaped.split('\u{a0}').flat_map(|part| ["&nbsp;", part]).skip(1));
}

fn holds_raw_text<N: Node>(element: N) -> bool {
    element.is_html()
        && matches!(
            element.name(),
            "script"
                | "style"
                | "xmp"
                | "iframe"
                | "noembed"
                | "noframes"
                | "noscript"
                | "plaintext"
        )
}

fn is_unseen(name: &str) -> bool {
    matches!(name, "script" | "style" | "noscript" | "iframe" | "noembed" | "noframes")
}

#[rustfmt::skip]
fn is_void(name: &str) -> bool {
    matches!(
        name,
        "area" | "base" | "basefont" | "bgsound" | "br" | "col" | "embed" | "frame" | "hr" | "img"
            | "input" | "keygen" | "link" | "meta" | "param" | "source" | "track" | "wbr"
    )
}

#[rustfmt::skip]
fn is_block(name: &str) -> bool {
    matches!(
        name,
        "address" | "article" | "aside" | "blockquote" | "br" | "caption" | "center" | "dd"
            | "details" | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer"
            | "form" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "header" | "hr" | "legend" | "li"
            | "main" | "nav" | "ol" | "option" | "p" | "pre" | "section" | "summary" | "table"
            | "tr" | "ul"
    )
}
