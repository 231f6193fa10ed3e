//! HTML that is safe because it is written anew: nothing of the page's own markup is copied.

use std::fmt::Write;

use htmlize::{escape_attribute, escape_text};

use crate::block::{Block, Piece, Prose, Span};

impl Prose {
    /// As HTML with no scripts, styles or handlers.
    pub fn html(&self) -> String {
        let mut out = String::new();
        self.title_block().iter().chain(&self.blocks).for_each(|own| block(own, &mut out));
        out.truncate(out.trim_end().len());
        out
    }
}

fn element(name: &str, attributes: &str, out: &mut String, content: impl FnOnce(&mut String)) {
    out.extend(["<", name, attributes, ">"]);
    content(out);
    out.extend(["</", name, ">"]);
}

fn blocks(all: &[Block], out: &mut String) {
    all.iter().for_each(|own| block(own, out));
}

fn block(own: &Block, out: &mut String) {
    match own {
        Block::Heading(level, spans) => {
            element(&format!("h{level}"), "", out, |out| line(spans, out))
        }
        Block::Paragraph(spans) => element("p", "", out, |out| line(spans, out)),
        Block::Code { language, text } => element("pre", "", out, |out| {
            let class = if language.is_empty() {
                String::new()
            } else {
                format!(r#" class="language-{}""#, escape_attribute(language))
            };
            element("code", &class, out, |out| out.push_str(&escape_text(text)));
        }),
        Block::Math(tex) => _ = write!(out, r#"<p class="math">\[{}\]</p>"#, escape_text(tex)),
        Block::Quote(inner) => element("blockquote", "", out, |out| blocks(inner, out)),
        Block::List { start, items } => {
            let first =
                start.filter(|start| *start != 1).map(|start| format!(r#" start="{start}""#));
            element(
                if start.is_some() { "ol" } else { "ul" },
                &first.unwrap_or_default(),
                out,
                |out| {
                    for item in items {
                        element("li", "", out, |out| match &item[..] {
                            [Block::Paragraph(spans)] => line(spans, out),
                            _ => blocks(item, out),
                        });
                    }
                },
            );
        }
        Block::Table(rows) => element("table", "", out, |out| {
            for (index, row) in
                rows.iter().enumerate().filter(|(_, row)| row.iter().any(|cell| !cell.is_empty()))
            {
                let name = if index == 0 { "th" } else { "td" };
                element("tr", "", out, |out| {
                    row.iter().for_each(|cell| element(name, "", out, |out| line(cell, out)))
                });
            }
        }),
        Block::Rule => out.push_str("<hr>"),
        Block::Note(number, inner) => {
            element("aside", &format!(r#" id="note-{number}""#), out, |out| blocks(inner, out));
        }
    }
    out.push('\n');
}

fn line(spans: &[Span], out: &mut String) {
    for run in spans.chunk_by(|one, next| one.link == next.link) {
        let content = |out: &mut String| run.iter().for_each(|span| styled(span, out));
        match run.first().and_then(|span| span.link.as_deref()) {
            Some(url) => {
                element("a", &format!(r#" href="{}""#, escape_attribute(url)), out, content)
            }
            None => content(out),
        }
    }
}

fn styled(Span { piece, style, .. }: &Span, out: &mut String) {
    let names = [(style.bold, "strong"), (style.italic, "em"), (style.struck, "del")];
    let names = names.into_iter().filter_map(|(applies, name)| applies.then_some(name));
    names.clone().for_each(|name| out.extend(["<", name, ">"]));
    _ = match piece {
        Piece::Text(text) => write!(out, "{}", escape_text(text)),
        Piece::Code(code) => write!(out, "<code>{}</code>", escape_text(code)),
        Piece::Math(tex) => write!(out, r#"<span class="math">\({}\)</span>"#, escape_text(tex)),
        Piece::Picture { url, alt } => {
            write!(out, r#"<img src="{}" alt="{}">"#, escape_attribute(url), escape_attribute(alt))
        }
        Piece::NoteMark(number) => {
            write!(out, r##"<sup><a href="#note-{number}">{number}</a></sup>"##)
        }
        Piece::Break => write!(out, "<br>"),
    };
    names.rev().for_each(|name| out.extend(["</", name, ">"]));
}
