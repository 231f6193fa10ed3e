//! Markup that a template has left in a description.

use crate::text::tidy;

const INLINE: [&str; 15] = [
    "a", "b", "i", "u", "s", "em", "strong", "span", "font", "small", "sub", "sup", "code", "mark",
    "abbr",
];
#[rustfmt::skip]
const BLOCKS: [&str; 42] = [
    "p", "br", "div", "img", "hr", "ul", "ol", "li", "dl", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre",
    "figure", "figcaption", "table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td", "section", "article", "header",
    "footer", "center", "html", "head", "body", "meta", "link", "iframe", "style", "script",
];

/// A text about `<div>` or `Vec<T>` keeps them. It is markup if it closes a tag, gives one an attribute,
/// starts with a paragraph, or breaks a line.
pub(super) fn description(text: &str) -> Option<String> {
    let pieces: Vec<_> =
        text.split('<').skip(1).map(|piece| (piece, Tag::starting(piece))).collect();
    let is_markup = text.trim_start().starts_with("<p>")
        || pieces.iter().any(|(_, tag)| tag.as_ref().is_some_and(|tag| tag.is_telling));
    if !is_markup {
        return tidy(&without_second_escape(text));
    }
    let mut plain = text.split('<').next().unwrap_or_default().to_owned();
    for (piece, tag) in pieces {
        plain.extend(tag.map_or(["<", piece], |tag| [tag.gap, tag.rest]));
    }
    tidy(&htmlize::unescape(plain))
}

/// These stand in no prose, unless it is about them, and then it has others too.
fn without_second_escape(text: &str) -> std::borrow::Cow<'_, str> {
    let is_escaped = ["&nbsp;", "&#", "&hellip;", "&rsquo;", "&quot;", " &amp; "]
        .iter()
        .any(|entity| text.contains(entity));
    if is_escaped && !text.contains("&lt;") {
        htmlize::unescape_attribute(text)
    } else {
        text.into()
    }
}

struct Tag<'t> {
    gap: &'static str,
    is_telling: bool,
    /// The text after it.
    rest: &'t str,
}

impl<'t> Tag<'t> {
    /// `piece` follows a `<`. A description is often cut within its last tag.
    fn starting(piece: &'t str) -> Option<Self> {
        if let Some((_, rest)) = piece.strip_prefix("!--").and_then(|own| own.split_once("-->")) {
            return Some(Self { gap: " ", is_telling: piece.starts_with("!-- wp:"), rest });
        }
        let (tag, rest) = piece.split_once('>').or(piece.contains("=\"").then_some((piece, "")))?;
        let name = tag.trim_start_matches('/').split([' ', '/', '\n']).next()?.to_ascii_lowercase();
        let gap = [(&INLINE[..], ""), (&BLOCKS[..], " ")]
            .into_iter()
            .find(|(names, _)| names.contains(&name.as_str()))?
            .1;
        // A text about these gives them attributes too.
        let is_often_quoted = matches!(&*name, "html" | "meta" | "link" | "script" | "iframe");
        let breaks_line = name == "br" && (tag.ends_with('/') || !rest.starts_with(' '));
        let holds_code = matches!(&*name, "style" | "script") && !tag.starts_with('/');
        Some(Self {
            gap,
            is_telling: tag.starts_with('/')
                || tag.contains('=') && !is_often_quoted
                || breaks_line,
            rest: if holds_code { "" } else { rest },
        })
    }
}
