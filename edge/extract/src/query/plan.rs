//! What to look for in a page, and what was found.

use foldhash::HashSet;
use serde_json::Value;

use crate::selector::{Needs, Selector};

/// What to read from a matched element.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Take {
    /// Nothing: the match itself is the answer. The value is null.
    Nothing,
    /// One attribute, or null where the element lacks it.
    Attribute(String),
    /// The element's name, in lower case.
    Name,
    /// `textContent`.
    Text,
    /// The text of the element's own text nodes, without its children's.
    OwnText,
    /// The text as a reader sees it: one line per block or `<br>`, white space collapsed outside
    /// `<pre>`, scripts and styles left out.
    Lines,
    /// `innerHTML`, with names in lower case and templates empty.
    Html,
    /// `outerHTML`, likewise.
    OuterHtml,
    /// The element's microdata item, shaped like JSON-LD.
    Microdata,
    /// A table's rows, as a list of objects keyed by its headers.
    Rows,
    /// The values of the label-value tables and description lists within, as one object keyed by their labels.
    Pairs,
}

/// One question to ask of a page, or of each match of another query.
#[derive(Debug, Clone, PartialEq)]
pub struct Query {
    pub(crate) selector: Selector,
    pub(crate) first_only: bool,
    pub(crate) take: Take,
    pub(crate) drop: Option<Selector>,
    pub(crate) children: Vec<Query>,
}

impl Query {
    /// Asks for the first match in document order.
    pub fn first(selector: Selector, take: Take) -> Self {
        Self { first_only: true, ..Self::all(selector, take) }
    }

    /// Asks for every match.
    pub fn all(selector: Selector, take: Take) -> Self {
        Self { selector, first_only: false, take, drop: None, children: Vec::new() }
    }

    /// Leaves out of the text or HTML the descendants that a [relative](Selector::parse_relative)
    /// selector matches.
    #[must_use]
    pub fn dropping(self, drop: Option<Selector>) -> Self {
        Self { drop, ..self }
    }

    /// Asks these queries, with [relative](Selector::parse_relative) selectors, of each match.
    #[must_use]
    pub fn with_children(self, children: Vec<Query>) -> Self {
        Self { children, ..self }
    }

    /// What it looks for.
    pub fn selector(&self) -> &Selector {
        &self.selector
    }

    /// Whether a match can only be read once its element has ended.
    pub(crate) fn reads_content(&self) -> bool {
        !matches!(self.take, Take::Nothing | Take::Attribute(_) | Take::Name)
            || !self.children.is_empty()
    }

    /// Whether this query, or one below it, needs the attributes of elements with this name.
    pub(crate) fn reads_attributes_of(&self, name: &str) -> bool {
        self.selector.needs().subjects_named(name).next().is_some()
            || self.any_selector(|needs| needs.reads_as_context(name))
    }

    /// Adds the attributes that it tests, or takes by name.
    fn list_attributes(&self, names: &mut HashSet<String>) {
        let selectors = self.drop.iter().chain([&self.selector]);
        let tested = selectors.flat_map(|selector| &selector.needs().attributes);
        names.extend(tested.map(|name| name.to_ascii_lowercase()));
        if let Take::Attribute(name) = &self.take {
            names.insert(name.to_ascii_lowercase());
        }
        self.children.iter().for_each(|child| child.list_attributes(names));
    }

    fn any_selector(&self, test: impl Fn(&Needs) -> bool + Copy) -> bool {
        self.drop.iter().chain([&self.selector]).any(|selector| test(selector.needs()))
            || self.children.iter().any(|child| child.any_selector(test))
    }

    fn reads_comments(&self) -> bool {
        matches!(self.take, Take::Html | Take::OuterHtml)
            || self.children.iter().any(Self::reads_comments)
    }
}

/// Everything to ask of a page. Made once, and used for any number of pages.
#[derive(Debug, Clone, Default)]
pub struct Plan {
    pub(crate) queries: Vec<Query>,
    pub(crate) reads_comments: bool,
    pub(crate) reads_siblings: bool,
    /// Those that it tests or takes by name, in lower case.
    attributes: HashSet<String>,
}

impl Plan {
    /// The queries on the whole page.
    pub fn queries(&self) -> &[Query] {
        &self.queries
    }

    /// The answers come in the order of `queries`.
    pub fn new(queries: Vec<Query>) -> Self {
        let mut attributes = HashSet::default();
        queries.iter().for_each(|query| query.list_attributes(&mut attributes));
        Self {
            attributes,
            reads_comments: queries.iter().any(Query::reads_comments),
            reads_siblings: queries
                .iter()
                .any(|query| query.any_selector(|needs| needs.reads_siblings)),
            queries,
        }
    }

    pub(crate) fn names_attribute(&self, name: &str) -> bool {
        self.attributes.contains(&name.to_ascii_lowercase())
    }
}

/// One matched element.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Match {
    /// What the query [took](Take) from it.
    pub value: Value,
    /// The answers to the query's children, in their order.
    pub children: Vec<Matches>,
}

/// The answer to one query.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Matches {
    /// The matches so far, in document order. Later bytes only add to the end.
    pub found: Vec<Match>,
    /// Whether later bytes can add nothing.
    pub settled: bool,
}
