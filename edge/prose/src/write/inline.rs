//! A line as Markdown. Its text is escaped wherever it could be read as markup, and no further.

use std::fmt::Write;

use crate::block::{Piece, Span, Style};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Paragraph,
    Heading,
    Cell,
}

pub(super) struct Inline<'o> {
    place: Place,
    escapes_dollars: bool,
    out: &'o mut String,
    /// Where in `out` the current line starts.
    line_start: usize,
    /// Where in `out` the last emphasis, formula or footnote's mark ends.
    markup_end: Option<usize>,
    /// Likewise for code.
    code_end: Option<usize>,
}

impl<'o> Inline<'o> {
    pub(super) fn new(place: Place, escapes_dollars: bool, out: &'o mut String) -> Self {
        Self {
            place,
            escapes_dollars,
            line_start: out.len(),
            out,
            markup_end: None,
            code_end: None,
        }
    }

    pub(super) fn write(mut self, line: &[Span]) {
        let mut rest = line;
        for run in line.chunk_by(|one, next| one.link == next.link) {
            rest = &rest[run.len()..];
            let Some(url) = run.first().and_then(|span| span.link.as_deref()) else {
                self.styled(run, rest.first());
                continue;
            };
            self.open_bracket();
            self.styled(run, None);
            self.destination(url);
        }
    }

    /// `after` follows the spans, unless a bracket or the end of the line does.
    fn styled(&mut self, spans: &[Span], after: Option<&Span>) {
        let mut rest = spans;
        for run in spans.chunk_by(|one, next| one.style == next.style) {
            rest = &rest[run.len()..];
            let marks = self.delimiters(run, rest.first().or(after));
            self.out.push_str(marks);
            run.iter().for_each(|span| self.piece(&span.piece));
            if !marks.is_empty() {
                self.out.extend(marks.chars().rev());
                self.markup_end = Some(self.out.len());
            }
        }
    }

    /// CommonMark reads a delimiter by its neighbours. Where they would not do, the text goes without emphasis.
    fn delimiters(&self, run: &[Span], after: Option<&Span>) -> &'static str {
        let (Some(first), Some(last)) = (run.first(), run.last()) else { return "" };
        let marks = match first.style {
            Style { struck: true, .. } => "~~",
            Style { bold: true, italic: true, .. } => "***",
            Style { bold: true, .. } => "**",
            Style { italic: true, .. } => "*",
            Style { .. } => return "",
        };
        let is_edge =
            |c: Option<char>| c.is_none_or(|c| c == ' ' || c == '\n' || c.is_ascii_punctuation());
        let flanks = |inner: Option<char>, outer: Option<char>| {
            inner.is_some_and(|c| {
                c.is_alphanumeric() && marks != "~~" || !c.is_whitespace() && is_edge(outer)
            })
        };
        let before = self.out[self.line_start..].chars().next_back();
        let next = after
            .filter(|span| span.link.is_none() || span.link == first.link)
            .and_then(|span| edges(&span.piece).0);
        let is_free = self.markup_end != Some(self.out.len())
            && !matches!(before, Some('*' | '~'))
            && !matches!(next, Some('*' | '~'));
        if is_free && flanks(edges(&first.piece).0, before) && flanks(edges(&last.piece).1, next) {
            marks
        } else {
            ""
        }
    }

    fn piece(&mut self, piece: &Piece) {
        match piece {
            Piece::Text(text) => self.text(text),
            // Two fences in a row would be one, and no escape works for a backslash before a cell's end.
            Piece::Code(code)
                if self.code_end == Some(self.out.len())
                    || self.place == Place::Cell && code.contains('\\') && code.contains('|') =>
            {
                self.text(code)
            }
            Piece::Code(code) => {
                let (fence, pad) = (
                    fence(code, 1),
                    if code.starts_with('`') || code.ends_with('`') { " " } else { "" },
                );
                let code = if self.place == Place::Cell { &code.replace('|', r"\|") } else { code };
                self.out.extend([&fence, pad, code, pad, &fence]);
                self.code_end = Some(self.out.len());
            }
            Piece::Math(tex) => {
                let gap = if self.out.ends_with('$') { " " } else { "" };
                let tex =
                    if self.place == Place::Cell { &tex.replace('|', r"\vert{}") } else { tex };
                self.out.extend([gap, "$", tex, "$"]);
                self.markup_end = Some(self.out.len());
            }
            Piece::Picture { url, alt } => {
                self.out.push_str("![");
                self.text(alt);
                self.destination(url);
            }
            Piece::NoteMark(number) => {
                self.open_bracket();
                _ = write!(self.out, "^{number}]");
                self.markup_end = Some(self.out.len());
            }
            Piece::Break => {
                self.out.push_str("  \n");
                self.line_start = self.out.len();
            }
        }
    }

    fn open_bracket(&mut self) {
        if self.out.len() > self.line_start && self.out.ends_with('!') {
            self.out.insert(self.out.len() - 1, '\\');
        }
        self.out.push('[');
    }

    fn destination(&mut self, url: &str) {
        self.out.push_str("](");
        for (at, c) in url.char_indices() {
            match c {
                '(' | ')' | '\\' => self.out.extend(['\\', c]),
                ' ' | '<' | '>' | '`' | '|' | '$' => _ = write!(self.out, "%{:X}", u32::from(c)),
                '&' if is_entity(&url[at..]) => self.out.push_str(r"\&"),
                _ => self.out.push(c),
            }
        }
        self.out.push(')');
    }

    fn text(&mut self, text: &str) {
        let mut written = 0;
        for (at, byte) in text.bytes().enumerate().filter(|(_, byte)| byte.is_ascii_punctuation()) {
            self.out.push_str(&text[written..at]);
            written = at;
            if self.is_markup(byte, &text[at + 1..]) {
                self.out.push('\\');
            }
        }
        self.out.push_str(&text[written..]);
    }

    /// Whether this punctuation would mean something, after what is written and before `after`.
    fn is_markup(&self, byte: u8, after: &str) -> bool {
        let line = &self.out[self.line_start..];
        let starts_line = self.place == Place::Paragraph && line.is_empty();
        let follows_markup = self.markup_end == Some(self.out.len()) && line.ends_with(']');
        match byte {
            b'\\' | b'`' | b'*' | b'[' | b']' | b'<' | b'~' => true,
            b'_' => {
                !(line.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric))
            }
            // The rest of an entity may be in the next piece.
            b'&' => after
                .bytes()
                .take(40)
                .find(|byte| !is_in_entity(*byte))
                .is_none_or(|end| end == b';'),
            b'$' => self.escapes_dollars,
            b'|' => starts_line || self.place == Place::Cell,
            b'#' => {
                starts_line
                    || self.place == Place::Heading && line.ends_with(' ')
                    || self.place == Place::Heading && line.is_empty()
            }
            b'>' | b'-' | b'+' | b'=' => starts_line,
            b':' => starts_line || follows_markup,
            b'(' => follows_markup,
            b'.' | b')' => {
                self.place == Place::Paragraph
                    && (1..=9).contains(&line.len())
                    && line.bytes().all(|own| own.is_ascii_digit())
                    && (after.is_empty() || after.starts_with(' '))
            }
            _ => false,
        }
    }
}

/// The first and the last character that a piece is written with.
fn edges(piece: &Piece) -> (Option<char>, Option<char>) {
    match piece {
        Piece::Text(text) => (text.chars().next(), text.chars().next_back()),
        Piece::Break => (Some(' '), Some(' ')),
        // Code may be written as text, so it counts as neither a letter nor an edge.
        Piece::Code(_) => (Some('¤'), Some('¤')),
        _ => (Some('!'), Some('!')),
    }
}

fn is_in_entity(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'#'
}

fn is_entity(from_ampersand: &str) -> bool {
    from_ampersand.bytes().skip(1).take(40).find(|byte| !is_in_entity(*byte)) == Some(b';')
}

/// More backticks than `code` has in a row, and at least `least`.
pub(super) fn fence(code: &str, least: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
