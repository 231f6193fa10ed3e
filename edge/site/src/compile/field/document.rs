//! What is asked of one response, as its fields are compiled.

use sitely_extract::{Plan, Query, Selector, Take};

use crate::document::{Format, Questions};
use crate::entry::Entry;

const MAX_NAMESPACES: usize = 50;
/// Each is held whole while the page is read.
const MAX_STATES: usize = 4;

/// The [`Questions`] so far for the page, or for the follow-up that the compiler is in.
#[derive(Default)]
pub(in crate::compile) struct DocumentDraft {
    pub(super) questions: Questions,
    pub(super) is_follow_up: bool,
    pub(super) queries: Vec<Query>,
}

impl From<DocumentDraft> for Questions {
    fn from(draft: DocumentDraft) -> Self {
        Self { plan: Plan::new(draft.queries), ..draft.questions }
    }
}

impl DocumentDraft {
    /// From the `format` and `namespaces` of a page or a `fetch`.
    pub(in crate::compile) fn of(entry: &Entry<'_>) -> Self {
        let formats = [
            ("html", Format::Html),
            ("json", Format::Json),
            ("xml", Format::Xml),
            ("xml_or_json", Format::XmlOrJson),
        ];
        let format =
            entry.get("format").and_then(|format| format.choice(&formats)).unwrap_or_default();
        let namespaces = entry.get("namespaces").and_then(|table| match table.entries()? {
            _ if !format.may_be_xml() => table.wrong(r#"`namespaces` needs `format = "xml"`"#),
            all if all.len() > MAX_NAMESPACES => {
                table.wrong(format_args!("there can be {MAX_NAMESPACES} at most"))
            }
            all => all
                .iter()
                .map(|(prefix, uri)| Some(((*prefix).to_owned(), uri.string()?)))
                .collect(),
        });
        let questions = Questions {
            format,
            namespaces: namespaces.unwrap_or_default(),
            ..Questions::default()
        };
        Self { questions, ..Self::default() }
    }

    pub(super) fn is_json(&self) -> bool {
        self.questions.format == Format::Json
    }

    /// Adds a query, and returns its index.
    pub(super) fn ask(&mut self, query: Query) -> usize {
        index_in(&mut self.queries, query)
    }

    pub(super) fn ask_base(&mut self) {
        if self.questions.format == Format::Html {
            // With `body` as an alternative, the answer is settled as soon as the head is over.
            self.questions.base_query =
                self.ask_first("base[href], body", Take::Attribute("href".to_owned()));
        }
    }

    pub(super) fn ask_first(&mut self, css: &str, take: Take) -> Option<usize> {
        Some(self.ask(Query::first(Selector::parse(css).ok()?, take)))
    }

    /// The index of the state that `entry` names.
    pub(super) fn state(&mut self, entry: &Entry<'_>) -> Option<usize> {
        let name = entry
            .string()
            .filter(|name| !name.is_empty())
            .or_else(|| entry.expected("a variable or a script's id"))?;
        let id = Query::first(
            Selector::parse_relative(":scope").ok()?,
            Take::Attribute("id".to_owned()),
        );
        let scripts = self.ask(
            Query::all(Selector::parse("script:not([src])").ok()?, Take::Text)
                .with_children(vec![id]),
        );
        let index = index_in(&mut self.questions.states, (name, scripts));
        (index < MAX_STATES)
            .then_some(index)
            .or_else(|| entry.wrong(format_args!("a page reads at most {MAX_STATES} states")))
    }

    /// In XML, `dc|creator` is the element `dc:creator`.
    pub(super) fn selector(&self, entry: &Entry<'_>, is_relative: bool) -> Option<Selector> {
        let parse = if is_relative { Selector::parse_relative } else { Selector::parse };
        entry.parse(|css| {
            let (mut plain, mut quote) = (String::new(), None);
            for (at, c) in css.char_indices() {
                quote = if quote == Some(c) {
                    None
                } else {
                    quote.or(matches!(c, '"' | '\'').then_some(c))
                };
                let is_prefix = c == '|'
                    && quote.is_none()
                    && self.questions.format.may_be_xml()
                    && !css[at..].starts_with("|=");
                if is_prefix { plain.push_str(r"\:") } else { plain.push(c) }
            }
            parse(&plain)
        })
    }
}

/// Fields that ask the same thing share one question.
pub(super) fn index_in<T: PartialEq>(asked: &mut Vec<T>, question: T) -> usize {
    asked.iter().position(|own| *own == question).unwrap_or_else(|| {
        asked.push(question);
        asked.len() - 1
    })
}
