//! From XML's text to its tree. A document type is passed over, so no entity that it declares is fetched or expanded.

use std::borrow::Cow;

use ego_tree::{NodeId, Tree};
use foldhash::HashMap;
use quick_xml::events::{BytesStart, Event};

use super::node::XmlNode;
use crate::{LimitError, Limits};

const MAX_ATTRIBUTES: usize = 256;

/// Why an XML document gives no matches.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[doc(hidden)]
pub enum XmlError {
    #[error("{0}")]
    Syntax(String),
    #[error(transparent)]
    Limit(#[from] LimitError),
}

struct Builder<'b> {
    tree: Option<Tree<XmlNode>>,
    /// The open elements, each with the prefixes that it binds.
    open: Vec<(NodeId, Vec<String>)>,
    /// For each of the document's prefixes, what it stands for here, innermost last.
    bindings: HashMap<String, Vec<Option<&'b str>>>,
    namespaces: &'b [(String, String)],
    nodes: usize,
    limits: Limits,
}

fn broken(why: impl ToString) -> XmlError {
    XmlError::Syntax(format!("{:.200}", why.to_string()))
}

pub(super) fn parse(
    text: &str,
    namespaces: &[(String, String)],
    limits: Limits,
) -> Result<Tree<XmlNode>, XmlError> {
    let mut reader = quick_xml::Reader::from_str(text);
    (reader.config_mut().expand_empty_elements, reader.config_mut().allow_dangling_amp) =
        (true, true);
    let mut builder = Builder {
        tree: None,
        open: Vec::new(),
        bindings: HashMap::default(),
        namespaces,
        nodes: 0,
        limits,
    };
    loop {
        match reader.read_event().map_err(broken)? {
            Event::Start(element) => builder.open(&element)?,
            // Whatever a proxy has put after the root is not the document's.
            Event::End(_) if builder.open.len() == 1 => {
                return builder.tree.ok_or_else(|| broken("it has no root"));
            }
            Event::End(_) => builder.close(),
            Event::Text(text) => builder.text(&text.xml10_content())?,
            Event::CData(text) => builder.text(&text.xml10_content())?,
            Event::GeneralRef(name) => builder.text(&entity(&name)?)?,
            Event::Eof if builder.tree.is_none() => return Err(broken("it has no element")),
            Event::Eof => return Err(broken("it ends before its root element does")),
            _ => {}
        }
    }
}

/// Feeds use HTML's names too.
fn entity(name: &str) -> Result<String, XmlError> {
    let written = format!("&{name};");
    match htmlize::unescape_attribute(&written) {
        Cow::Owned(text) if text != written => Ok(text),
        _ if name.contains(|c: char| c.is_whitespace() || c == '=') => Ok(written.clone()),
        _ => Err(broken(format_args!(
            "{written} is not a standard entity, and no other is expanded"
        ))),
    }
}

impl Builder<'_> {
    fn count(&mut self, more: usize) -> Result<(), LimitError> {
        self.nodes += more;
        if self.nodes > self.limits.nodes {
            Err(LimitError::Nodes(self.limits.nodes))
        } else {
            Ok(())
        }
    }

    fn open(&mut self, element: &BytesStart<'_>) -> Result<(), XmlError> {
        let written = element
            .attributes()
            .take(MAX_ATTRIBUTES + 1)
            .collect::<Result<Vec<_>, _>>()
            .map_err(broken)?;
        if written.len() > MAX_ATTRIBUTES {
            return Err(LimitError::Attributes(MAX_ATTRIBUTES).into());
        } else if self.open.len() >= self.limits.depth {
            return Err(LimitError::Depth(self.limits.depth).into());
        }
        self.count(1 + written.len())?;
        let mut bound = Vec::new();
        for attribute in &written {
            if let ("xmlns", prefix) =
                attribute.key.0.split_once(':').unwrap_or((attribute.key.0, ""))
            {
                let own = self.namespaces.iter().find(|(_, uri)| *uri == attribute.value);
                self.bindings
                    .entry(prefix.to_owned())
                    .or_default()
                    .push(own.map(|(own, _)| own.as_str()));
                bound.push(prefix.to_owned());
            }
        }
        let attributes = written.iter().map(|attribute| {
            let name = attribute.key.0;
            // The default namespace is for elements alone.
            let name = if name.contains(':') { self.qualified(name) } else { name.to_owned() };
            (name, htmlize::unescape_attribute(&*attribute.value).into_owned())
        });
        let node = XmlNode::Element {
            attributes: attributes.collect(),
            name: self.qualified(element.name().0),
        };
        let id = match self.open.last().and_then(|(parent, _)| self.tree.as_mut()?.get_mut(*parent))
        {
            Some(mut parent) => parent.append(node).id(),
            None => self.tree.insert(Tree::new(node)).root().id(),
        };
        self.open.push((id, bound));
        Ok(())
    }

    fn close(&mut self) {
        for prefix in self.open.pop().into_iter().flat_map(|(_, bound)| bound) {
            self.bindings.get_mut(&prefix).map(Vec::pop);
        }
    }

    fn text(&mut self, text: &str) -> Result<(), LimitError> {
        let Some(mut parent) =
            self.open.last().and_then(|(parent, _)| self.tree.as_mut()?.get_mut(*parent))
        else {
            return Ok(());
        };
        if let Some(mut last) = parent.last_child()
            && let XmlNode::Text(earlier) = last.value()
        {
            earlier.push_str(text);
            return Ok(());
        }
        parent.append(XmlNode::Text(text.to_owned()));
        self.count(1)
    }

    fn qualified(&self, written: &str) -> String {
        let (prefix, local) = written.split_once(':').unwrap_or(("", written));
        match self.bindings.get(prefix).and_then(|bindings| bindings.last()) {
            Some(Some(own)) => format!("{own}:{local}"),
            // The document uses one of the caller's prefixes for another namespace.
            Some(None)
                if self.namespaces.iter().any(|(own, _)| own.eq_ignore_ascii_case(prefix)) =>
            {
                format!("_{written}")
            }
            _ => written.to_owned(),
        }
    }
}
