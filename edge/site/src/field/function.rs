//! Fields written in Rust, and the read-only context that they are given.

use std::cell::RefCell;
use std::collections::HashMap;

use serde_json::Value;
use sitely_extract::{Element, JsonLd, Selector, Take, Tree};

use super::view::{PageView, Scope};
use crate::document::Format;
use crate::{Document, Request, Response, quoted};

/// Why a function has no value for its field. Any error converts to one with `?`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldError {
    /// The page does not have it.
    Missing(String),
    /// The page has something that cannot be read.
    Malformed(String),
}

impl<E: std::error::Error> From<E> for FieldError {
    fn from(error: E) -> Self {
        Self::Malformed(error.to_string())
    }
}

/// What a function can ask of its page.
pub struct Context<'c> {
    pub(super) page: PageView<'c>,
    pub(super) scope: Scope<'c>,
    pub(super) tree: Option<&'c Tree>,
    pub(super) follow_ups: usize,
    pub(super) lazy: RefCell<&'c mut HashMap<String, Result<Value, FieldError>>>,
    /// A request that has to be made before the function can finish.
    pub(super) wanted: RefCell<Option<Box<(usize, Request)>>>,
}

/// The response to a [`Context::fetch`].
pub struct Html(Tree);

/// An element. Texts have their white space collapsed.
#[derive(Clone, Copy)]
pub struct Node<'n>(Element<'n>);

impl<'c> Context<'c> {
    /// The elements that match. It fails on a bad selector, a JSON page, or past a limit.
    pub fn select(&self, css: &str) -> Result<Vec<Node<'c>>, FieldError> {
        let tree = self.tree.ok_or(FieldError::Malformed("the page is not HTML".to_owned()))?;
        Node(tree.root()).matching(&Selector::parse(css)?)
    }

    /// The first element that matches. It fails too if there is none.
    pub fn first(&self, css: &str) -> Result<Node<'c>, FieldError> {
        first_of(self.select(css)?, css)
    }

    /// The page's JSON-LD nodes of a schema.org type, with their references followed.
    pub fn json_ld(&self, type_name: &str) -> Result<Vec<Value>, FieldError> {
        let mut blocks = JsonLd::default();
        for script in self.select(JsonLd::SELECTOR)? {
            // One bad block spares the others.
            _ = blocks.push(script.0.take(Take::Text)?.as_str().unwrap_or_default());
        }
        Ok(blocks.nodes_of(&[type_name.to_owned()]).map(|node| node.value).collect())
    }

    /// The body of a JSON page, or the JSON item that the field is in.
    pub fn json(&self) -> Option<&'c Value> {
        self.scope.json
    }

    /// A param of the page's URL pattern.
    pub fn param(&self, name: &str) -> Option<&'c str> {
        self.page.params.get(name).map(String::as_str)
    }

    /// The page's locale, for a site that has them.
    pub fn locale(&self) -> Option<&'c str> {
        self.page.locale
    }

    /// The URL after redirects, the status and the headers.
    pub fn response(&self) -> &'c Response {
        self.page.response
    }

    /// An earlier field of this object, or of one around it.
    pub fn field(&self, name: &str) -> Option<&'c Value> {
        self.scope.earlier_field(name)
    }

    /// What `produce` gives, or its error. Of all the page's fields, only the first to ask under `name` runs it.
    pub fn lazy(
        &self,
        name: &str,
        produce: impl FnOnce() -> Result<Value, FieldError>,
    ) -> Result<Value, FieldError> {
        if let Some(known) = self.lazy.borrow().get(name) {
            return known.clone();
        }
        let produced = produce();
        if self.wanted.borrow().is_none() {
            self.lazy.borrow_mut().insert(name.to_owned(), produced.clone());
        }
        produced
    }

    /// Another page within the site's origins. The first time, this fails so that the request can be
    /// made, and the function then runs again.
    pub fn fetch(&self, url: &str) -> Result<Html, FieldError> {
        let source = self.followed(Format::Html, url)?.whole().source;
        Ok(Html(Tree::parse(source.unwrap_or_default(), self.page.options.limits)?))
    }

    /// The same, for JSON.
    pub fn fetch_json(&self, url: &str) -> Result<&'c Value, FieldError> {
        Ok(self.followed(Format::Json, url)?.whole().json.unwrap_or(&Value::Null))
    }

    fn followed(&self, format: Format, url: &str) -> Result<&'c Document, FieldError> {
        let index = self.follow_ups + usize::from(format == Format::Json);
        let followed = self
            .page
            .followed(index, url, |url| Request::get(url, format.accept()))
            .unwrap_or_else(|request| {
                self.wanted.borrow_mut().get_or_insert(request);
                Err("it has not been made yet")
            });
        followed.map_err(|cause| {
            FieldError::Malformed(format!(
                "the follow-up request for {} failed: {cause}",
                quoted(url)
            ))
        })
    }
}

impl Html {
    /// Its `html` element.
    pub fn root(&self) -> Node<'_> {
        Node(self.0.root())
    }
}

/// Each fails on a bad selector, or past a limit.
impl Node<'_> {
    /// The elements that match from here. The selector may start with `>`, `+` or `~`.
    pub fn select(self, css: &str) -> Result<Vec<Self>, FieldError> {
        self.matching(&Selector::parse_relative(css)?)
    }

    /// The first of them. It fails too if there is none.
    pub fn first(self, css: &str) -> Result<Self, FieldError> {
        first_of(self.select(css)?, css)
    }

    /// Its text.
    pub fn text(self) -> Result<String, FieldError> {
        Ok(self.0.text()?)
    }

    /// An attribute. It fails too if the element lacks it.
    pub fn attr(self, name: &str) -> Result<String, FieldError> {
        let value = self.0.take(Take::Attribute(name.to_owned()))?;
        value
            .as_str()
            .map(str::to_owned)
            .ok_or_else(|| FieldError::Missing(format!("the element has no `{name}`")))
    }

    /// Its inner HTML.
    pub fn html(self) -> Result<String, FieldError> {
        Ok(self.0.take(Take::Html)?.as_str().unwrap_or_default().to_owned())
    }

    fn matching(self, selector: &Selector) -> Result<Vec<Self>, FieldError> {
        Ok(self.0.select(selector)?.into_iter().map(Node).collect())
    }
}

fn first_of<'n>(nodes: Vec<Node<'n>>, css: &str) -> Result<Node<'n>, FieldError> {
    nodes.into_iter().next().ok_or_else(|| FieldError::Missing(format!("`{css}` matched nothing")))
}

// The bounds keep a site as shareable as one without functions.
type FieldFunction =
    dyn Fn(&Context<'_>) -> Result<Value, FieldError> + Send + Sync + std::panic::RefUnwindSafe;

/// A field written in Rust.
#[derive(Clone)]
pub(crate) struct Function(pub(crate) std::sync::Arc<FieldFunction>);

impl std::fmt::Debug for Function {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Function")
    }
}
