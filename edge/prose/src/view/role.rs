//! What an element is to a reader.

use sitely_extract::FlatNode;

/// What a node is to a reader.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "most are HTML's elements")]
#[rustfmt::skip]
pub enum Role {
    /// Hidden, or not text at all, as a script or an icon is.
    Unseen,
    Text, Picture, Break,
    /// A formula in any notation.
    Math,
    /// An element that means nothing, within a line.
    Inline,
    Link, Bold, Italic, Struck, Code, Superscript, Subscript,
    /// An element that means nothing, with lines of its own.
    Block,
    Heading, List, Item, Quote, Pre, Rule, Table, Row, Cell,
    /// The title of what follows: `dt` or `summary`.
    Term,
}

/// The attributes that decide whether an element is seen, as they are written.
#[derive(Default)]
pub(super) struct Look<'t> {
    pub(super) class: &'t str,
    pub(super) id: &'t str,
    pub(super) style: &'t str,
    pub(super) hidden: Option<&'t str>,
}

impl Role {
    /// Whether it starts and ends a line.
    #[inline]
    pub fn is_block(self) -> bool {
        self as u8 >= Self::Block as u8
    }

    #[rustfmt::skip]
    pub(super) fn of_name(name: &str) -> Self {
        match name {
            "head" | "title" | "style" | "noscript" | "template" | "svg" | "iframe" | "noembed"
            | "noframes" | "canvas" | "video" | "audio" | "object" | "select" | "datalist"
            | "textarea" | "input" | "meta" | "link" | "map" | "rp" | "rt" => Self::Unseen,
            "img" | "amp-img" => Self::Picture,
            "br" => Self::Break,
            "math" | "mjx-container" | "script" => Self::Math,
            "a" => Self::Link,
            "b" | "strong" => Self::Bold,
            "i" | "em" | "dfn" | "var" => Self::Italic,
            "s" | "del" | "strike" => Self::Struck,
            "code" | "kbd" | "samp" | "tt" => Self::Code,
            "sup" => Self::Superscript,
            "sub" => Self::Subscript,
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Self::Heading,
            "ul" | "ol" | "menu" | "dir" => Self::List,
            "li" => Self::Item,
            "blockquote" => Self::Quote,
            "pre" | "listing" | "xmp" => Self::Pre,
            "hr" => Self::Rule,
            "table" => Self::Table,
            "tr" => Self::Row,
            "td" | "th" => Self::Cell,
            "dt" | "summary" => Self::Term,
            "html" | "body" | "address" | "article" | "aside" | "button" | "caption" | "center"
            | "dd" | "details" | "dialog" | "div" | "dl" | "fieldset" | "figcaption" | "figure"
            | "footer" | "form" | "header" | "hgroup" | "legend" | "main" | "nav" | "p" | "search"
            | "section" | "tbody" | "tfoot" | "thead" => Self::Block,
            _ => Self::Inline,
        }
    }

    /// The role of an element whose name has this one.
    pub(super) fn of_element(
        self,
        element: FlatNode<'_>,
        is_hidden: impl Fn(&Look<'_>) -> bool,
    ) -> Self {
        match self {
            Self::Unseen => return self,
            Self::Math if element.name() == "script" => {
                let is_tex =
                    element.attribute("type").is_some_and(|own| own.starts_with("math/tex"));
                return if is_tex { self } else { Self::Unseen };
            }
            Self::Block if element.name() == "dialog" && element.attribute("open").is_none() => {
                return Self::Unseen;
            }
            _ => {}
        }
        let mut look = Look::default();
        for (name, value) in element.raw_attributes() {
            let is = |own: &str| name.eq_ignore_ascii_case(own);
            match name.len() {
                5 if is("class") => look.class = value,
                5 if is("style") => look.style = value,
                2 if is("id") => look.id = value,
                6 if is("hidden") => look.hidden = Some(value),
                _ => {}
            }
        }
        match self {
            _ if is_hidden(&look) => Self::Unseen,
            Self::Inline | Self::Block | Self::Picture if is_formula(element, look.class) => {
                Self::Math
            }
            Self::Link if element.attribute("href").is_none() => Self::Inline,
            _ => self,
        }
    }
}

/// A typesetter's wrapper holds one formula several times: as TeX, as MathML, and as what it draws.
fn is_formula(element: FlatNode<'_>, class: &str) -> bool {
    let may_be = class.contains("atex") || class.contains("math") || class == "tex";
    let names_it = |word: &str| matches!(word, "katex" | "latex" | "tex" | "math" | "arithmatex");
    if !may_be || !class.split([' ', '-', '_']).any(names_it) {
        return false;
    }
    if element.name() == "img" {
        return element.attribute("alt").is_some_and(|alt| !alt.trim().is_empty());
    }
    let start = element.descendants().take(6);
    let first_text =
        start.clone().map(FlatNode::raw_text).map(str::trim_start).find(|text| !text.is_empty());
    let mut before_text = start.take_while(|node| node.raw_text().trim().is_empty());
    before_text.any(|node| node.name() == "math")
        && !element.descendants().take(2000).any(|node| node.name() == "p")
        || element.inside().len() == 1
            && first_text.is_some_and(|text| {
                [r"\(", r"\[", "$", r"\begin"].iter().any(|open| text.starts_with(open))
            })
}

/// An attribute's first bytes, as they are written. Each of an element's many children may ask for it.
pub(crate) fn start_of<'t>(element: FlatNode<'t>, name: &str) -> &'t str {
    let value = element
        .raw_attributes()
        .find(|(own, _)| own.eq_ignore_ascii_case(name))
        .map_or("", |(_, value)| value);
    &value[..value.floor_char_boundary(512)]
}
