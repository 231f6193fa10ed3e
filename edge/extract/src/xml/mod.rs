//! XML documents, queried with the same selectors as a page. Both drivers read one the same way: whole.

mod node;
mod parse;

use selectors::context::{QuirksMode, SelectorCaches};

pub use self::parse::XmlError;
use crate::limits::Budget;
use crate::query::evaluate::Evaluator;
use crate::{Limits, Matches, Plan, charset};

/// Answers a plan from an XML document.
///
/// `namespaces` are prefixes and their URIs. A name in one of those namespaces has that prefix here, whatever
/// the document calls it. Any other name is as the document writes it.
#[doc(hidden)]
pub fn extract_xml(
    plan: &Plan,
    document: &[u8],
    content_type: Option<&str>,
    namespaces: &[(String, String)],
    limits: Limits,
) -> Result<Vec<Matches>, XmlError> {
    let tree = parse::parse(&charset::decode_xml(document, content_type), namespaces, limits)?;
    let mut evaluator = Evaluator {
        budget: &Budget::new(limits),
        caches: &mut SelectorCaches::default(),
        quirks: QuirksMode::NoQuirks,
    };
    let answers = plan.queries.iter().map(|query| evaluator.select(query, tree.root()));
    Ok(answers.collect::<Result<_, _>>()?)
}
