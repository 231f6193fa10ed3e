//! Start tags as they stand in a page's text, which is how most scrapers meet them.

use crate::stream::decode_attribute;
use crate::tokenizer::{LocalName, LocalNameHash, Namespace, Token, TokenSink, Tokenizer};

/// An HTML start tag.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceTag {
    /// In lower case.
    pub name: String,
    /// Names in lower case, and values with their entities decoded.
    pub attributes: Vec<(String, String)>,
    /// The bytes of text before it.
    pub offset: usize,
    /// Whether it comes before any `</head>` or `<body>`.
    pub in_head: bool,
}

impl SourceTag {
    /// The first attribute with this lower-case name.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }
}

/// The first `limit` tags that have one of the standard element `names`, in the order of the text.
/// Those in comments, scripts and SVG are no tags of the page.
pub fn source_tags(text: &str, names: &[&str], limit: usize) -> Vec<SourceTag> {
    let names = names.iter().map(|&name| name.into()).collect();
    let mut tokenizer = Tokenizer::new(Lister { names, limit, in_head: true, tags: Vec::new() });
    // The tags before a failure stand.
    let _ = tokenizer.write(text.as_bytes());
    std::mem::take(&mut tokenizer.sink().tags)
}

struct Lister {
    names: Vec<LocalNameHash>,
    limit: usize,
    in_head: bool,
    tags: Vec<SourceTag>,
}

impl TokenSink for Lister {
    fn wants_start_tag(&mut self, name: &LocalName<'_>, namespace: Namespace) -> bool {
        let LocalName::Hash(name) = name else { return false };
        self.in_head = self.in_head && *name != LocalNameHash::from("body");
        namespace == Namespace::Html && self.tags.len() < self.limit && self.names.contains(name)
    }

    fn wants_end_tag(&mut self, name: &LocalName<'_>) -> bool {
        self.in_head = self.in_head
            && !matches!(name, LocalName::Hash(name) if *name == LocalNameHash::from("head"));
        false
    }

    fn token(&mut self, token: &Token<'_>) {
        if let Token::StartTag(tag) = token {
            let attributes = tag.attributes().iter().map(|attribute| {
                (attribute.name(), decode_attribute(&attribute.value()).into_owned())
            });
            self.tags.push(SourceTag {
                name: tag.name(),
                attributes: attributes.collect(),
                offset: tag.source_location().bytes().start,
                in_head: self.in_head,
            });
        }
    }
}
