//! Tag names, interned per page and sorted into the kinds that HTML's tree construction tells apart.

use foldhash::HashMap;

use super::halt::ReplayReason;
use crate::dom::fingerprint::{Feature, Fingerprint};
use crate::markup::IMPLIED;

const MAX_NAMES: usize = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Name {
    pub(crate) index: u16,
    pub(super) kind: Kind,
}

impl Name {
    pub(super) const HTML: Self = Self { index: 0, kind: Kind::Html };
    pub(super) const HEAD: Self = Self { index: 1, kind: Kind::Head };
    pub(super) const BODY: Self = Self { index: 2, kind: Kind::Body };
    pub(super) const P: Self = Self { index: 3, kind: Kind::P };
    pub(super) const BR: Self = Self { index: 4, kind: Kind::Void };
    pub(super) const IMG: Self = Self { index: 5, kind: Kind::Void };
    pub(super) const COLGROUP: Self = Self { index: 6, kind: Kind::Colgroup };
    pub(super) const TBODY: Self = Self { index: 7, kind: Kind::Section };
    pub(super) const TR: Self = Self { index: 8, kind: Kind::Row };

    pub(crate) fn is_anchor(self) -> bool {
        self.kind == Kind::Anchor
    }
}

pub(crate) struct Names {
    by_text: HashMap<Box<[u8]>, Name>,
    entries: Vec<(Box<str>, Fingerprint)>,
}

impl Default for Names {
    fn default() -> Self {
        let mut names = Self { by_text: HashMap::default(), entries: Vec::new() };
        for text in IMPLIED {
            names.add(text);
        }
        names
    }
}

impl Names {
    pub(super) fn find(&self, lower_case: &[u8]) -> Option<Name> {
        self.by_text.get(lower_case).copied()
    }

    pub(super) fn intern(&mut self, lower_case: &str) -> Result<Name, ReplayReason> {
        match self.find(lower_case.as_bytes()) {
            Some(name) => Ok(name),
            None if self.entries.len() < MAX_NAMES => Ok(self.add(lower_case)),
            None => Err(ReplayReason::RareSyntax),
        }
    }

    /// In the order of their indices.
    pub(crate) fn all(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|(text, _)| &**text)
    }

    pub(crate) fn text(&self, name: Name) -> &str {
        &self.entries[usize::from(name.index)].0
    }

    pub(super) fn fingerprint(&self, name: Name) -> Fingerprint {
        self.entries[usize::from(name.index)].1
    }

    fn add(&mut self, text: &str) -> Name {
        let name = Name { index: self.entries.len() as u16, kind: Kind::of(text) };
        self.entries.push((text.into(), Fingerprint::of(Feature::Name, text)));
        self.by_text.insert(text.as_bytes().into(), name);
        name
    }
}

/// Names of one kind follow the same rules. See [`Kind::of`] for the members.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[rustfmt::skip]
pub(super) enum Kind {
    Html, Head, Body,
    Metadata, Title, Script, Noframes, Noscript, Template,
    Block, Div, Dialog, List, P, Heading, Pre, Form, ListItem, Definition, Button, Object,
    Anchor, Nobr, Formatting,
    Table, Caption, Colgroup, Col, Section, Row, Cell,
    Void, Param, Input, Hr, Image, Frame,
    Textarea, Xmp, Iframe,
    Select, Option, Optgroup,
    Ruby, RubyBase, RubyContainer, RubyText,
    Svg, Math,
    /// Left to the tree.
    Rare,
    Other,
    /// Not a name's kind but an open element's: SVG or MathML that holds HTML.
    IntegrationPoint,
    /// Likewise: an element that ended before its children, and is only still their parent.
    Ended,
}

impl Kind {
    #[rustfmt::skip]
    fn of(name: &str) -> Self {
        match name {
            "html" => Self::Html,
            "head" => Self::Head,
            "body" => Self::Body,
            "base" | "basefont" | "bgsound" | "link" | "meta" => Self::Metadata,
            "title" => Self::Title,
            "script" | "style" => Self::Script,
            "noframes" => Self::Noframes,
            "noscript" => Self::Noscript,
            "template" => Self::Template,
            "article" | "aside" | "blockquote" | "center" | "details" | "dir" | "dl" | "fieldset"
            | "figcaption" | "figure" | "footer" | "header" | "hgroup" | "main" | "menu" | "nav"
            | "section" | "summary" => Self::Block,
            "address" | "div" => Self::Div,
            "dialog" | "search" => Self::Dialog,
            "ol" | "ul" => Self::List,
            "p" => Self::P,
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Self::Heading,
            "listing" | "pre" => Self::Pre,
            "form" => Self::Form,
            "li" => Self::ListItem,
            "dd" | "dt" => Self::Definition,
            "button" => Self::Button,
            "applet" | "marquee" | "object" => Self::Object,
            "a" => Self::Anchor,
            "nobr" => Self::Nobr,
            "b" | "big" | "code" | "em" | "font" | "i" | "s" | "small" | "strike" | "strong" | "tt"
            | "u" => Self::Formatting,
            "table" => Self::Table,
            "caption" => Self::Caption,
            "colgroup" => Self::Colgroup,
            "col" => Self::Col,
            "tbody" | "tfoot" | "thead" => Self::Section,
            "tr" => Self::Row,
            "td" | "th" => Self::Cell,
            "area" | "br" | "embed" | "img" | "keygen" | "wbr" => Self::Void,
            "param" | "source" | "track" => Self::Param,
            "input" => Self::Input,
            "hr" => Self::Hr,
            "image" => Self::Image,
            "frame" => Self::Frame,
            "textarea" => Self::Textarea,
            "xmp" => Self::Xmp,
            "iframe" | "noembed" => Self::Iframe,
            "select" => Self::Select,
            "option" => Self::Option,
            "optgroup" => Self::Optgroup,
            "ruby" => Self::Ruby,
            "rb" => Self::RubyBase,
            "rtc" => Self::RubyContainer,
            "rp" | "rt" => Self::RubyText,
            "svg" => Self::Svg,
            "math" => Self::Math,
            "annotation-xml" | "frameset" | "isindex" | "malignmark" | "mglyph" | "plaintext" => Self::Rare,
            _ => Self::Other,
        }
    }

    pub(super) fn is_formatting(self) -> bool {
        matches!(self, Self::Anchor | Self::Nobr | Self::Formatting)
    }

    pub(super) fn is_table_part(self) -> bool {
        matches!(
            self,
            Self::Caption | Self::Colgroup | Self::Col | Self::Section | Self::Row | Self::Cell
        )
    }

    pub(super) fn is_void(self) -> bool {
        matches!(
            self,
            Self::Metadata
                | Self::Void
                | Self::Param
                | Self::Input
                | Self::Hr
                | Self::Image
                | Self::Col
        )
    }

    /// Whether the element holds only text, up to its own end tag.
    pub(super) fn holds_only_text(self) -> bool {
        self.holds_raw_text() || matches!(self, Self::Title | Self::Textarea)
    }

    /// Whether, on top of that, entities in it stay as they are.
    pub(super) fn holds_raw_text(self) -> bool {
        matches!(self, Self::Script | Self::Noframes | Self::Noscript | Self::Xmp | Self::Iframe)
    }

    /// Whether an end tag closes the element without being written.
    pub(super) fn ends_implicitly(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Definition | ListItem | Option | Optgroup | P | RubyBase | RubyContainer | RubyText
        )
    }

    /// The standard's "special" category, as html5ever has it, for elements that can be open.
    #[rustfmt::skip]
    pub(super) fn is_special(self) -> bool {
        use Kind::*;
        !matches!(
            self,
            Dialog | Anchor | Nobr | Formatting | Option | Optgroup | Ruby | RubyBase | RubyContainer
                | RubyText | Other | IntegrationPoint | Ended
        )
    }

    /// Whether a search for an element "in scope" stops here.
    pub(super) fn bounds_scope(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Html | Template | Object | Table | Caption | Cell | Select | IntegrationPoint
        )
    }
}
