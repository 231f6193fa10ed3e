//! The dialect of CSS that selectors are written in.

use std::fmt;

use cssparser::{CowRcStr, ParseError, ParseErrorKind, ToCss};
use precomputed_hash::PrecomputedHash;
use selectors::parser::{NonTSPseudoClass, ParseRelative, SelectorParseErrorKind};
use selectors::{SelectorImpl, SelectorList};

const MAX_BYTES: usize = 2048;

pub(super) fn parse(
    source: &str,
    relative: ParseRelative,
) -> Result<SelectorList<Dialect>, String> {
    if source.len() > MAX_BYTES {
        return Err(format!("it is longer than the limit of {MAX_BYTES} bytes"));
    }
    let mut parser = cssparser::Parser::new(source);
    SelectorList::parse(&Dialect, &mut parser, relative).map_err(|error| match error.kind {
        ParseErrorKind::Custom(Fault(reason)) => reason,
        ParseErrorKind::Basic(_) => "it has a stray or missing character".to_owned(),
    })
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Dialect;

impl SelectorImpl for Dialect {
    type ExtraMatchingData<'a> = ();
    type AttrValue = Text;
    type Identifier = Text;
    type LocalName = Text;
    type NamespaceUrl = Text;
    type NamespacePrefix = Text;
    type BorrowedNamespaceUrl = Text;
    type BorrowedLocalName = Text;
    type NonTSPseudoClass = PseudoClass;
    type PseudoElement = NoPseudoElement;
}

impl<'i> selectors::Parser<'i> for Dialect {
    type Impl = Self;
    type Error = Fault;

    fn parse_nth_child_of(&self) -> bool {
        true
    }

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    /// A browser ignores a mistake inside `:is()`. An author wants to hear of it.
    fn allow_forgiving_selectors(&self) -> bool {
        false
    }

    fn parse_non_ts_pseudo_class(
        &self,
        name: CowRcStr<'i>,
    ) -> Result<PseudoClass, ParseError<Fault>> {
        match name.to_ascii_lowercase().as_str() {
            "link" | "any-link" => Ok(PseudoClass::Link),
            _ => Err(unsupported(&format!(":{name}"))),
        }
    }

    fn parse_non_ts_functional_pseudo_class(
        &self,
        name: CowRcStr<'i>,
        arguments: &mut cssparser::Parser<'i>,
        _after_part: bool,
    ) -> Result<PseudoClass, ParseError<Fault>> {
        let pseudo_class = match name.to_ascii_lowercase().as_str() {
            "contains" => PseudoClass::Contains,
            "lang" => PseudoClass::Lang,
            _ => return Err(unsupported(&format!(":{name}()"))),
        };
        let argument = arguments.expect_ident_or_string().ok().map(ToString::to_string);
        let fault = || {
            ParseError::custom(Fault(format!("`:{name}()` takes one word or one quoted string")))
        };
        argument.filter(|_| arguments.is_exhausted()).map(pseudo_class).ok_or_else(fault)
    }

    fn parse_pseudo_element(
        &self,
        name: CowRcStr<'i>,
    ) -> Result<NoPseudoElement, ParseError<Fault>> {
        Err(unsupported(&format!("::{name}")))
    }
}

fn unsupported(pseudo: &str) -> ParseError<Fault> {
    ParseError::custom(Fault(format!("`{pseudo}` is not supported")))
}

/// The end of the sentence "it is not a valid selector: …".
pub(crate) struct Fault(String);

impl From<SelectorParseErrorKind> for Fault {
    fn from(kind: SelectorParseErrorKind) -> Self {
        use SelectorParseErrorKind as Kind;
        let reason = match kind {
            Kind::EmptySelector => "a name, `.class`, `#id` or `[attribute]` is missing",
            Kind::DanglingCombinator => "a combinator has nothing after it",
            Kind::ClassNeedsIdent => "`.` needs a class name, with a leading digit escaped",
            Kind::BadValueInAttr => "an attribute value needs quotes",
            Kind::ExpectedNamespace => "namespaces are not supported",
            Kind::InvalidState => {
                "it nests something that cannot be nested, such as `:has()` in `:has()`"
            }
            Kind::UnsupportedPseudoClassOrElement => {
                "it has a pseudo-element, which is not supported"
            }
            Kind::NoQualifiedNameInAttributeSelector
            | Kind::UnexpectedTokenInAttributeSelector
            | Kind::ExpectedBarInAttr
            | Kind::InvalidQualNameInAttr => "an `[attribute]` test is malformed",
            _ => "it has a stray or missing character",
        };
        Self(reason.to_owned())
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum PseudoClass {
    Contains(String),
    Lang(String),
    Link,
}

impl NonTSPseudoClass for PseudoClass {
    fn is_active_or_hover(&self) -> bool {
        false
    }

    fn is_user_action_state(&self) -> bool {
        false
    }
}

impl ToCss for PseudoClass {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        match self {
            Self::Contains(text) => write!(out, ":contains({text:?})"),
            Self::Lang(tag) => write!(out, ":lang({tag:?})"),
            Self::Link => out.write_str(":any-link"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum NoPseudoElement {}

impl selectors::parser::PseudoElement for NoPseudoElement {}

impl ToCss for NoPseudoElement {
    fn to_css<W: fmt::Write>(&self, _: &mut W) -> fmt::Result {
        match *self {}
    }
}

/// Every name and value in a selector.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Text(pub(super) String);

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl ToCss for Text {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        cssparser::serialize_identifier(&self.0, out)
    }
}

/// The engine's own Bloom filters go unused: no element adds its hashes to one.
impl PrecomputedHash for Text {
    fn precomputed_hash(&self) -> u32 {
        0
    }
}
