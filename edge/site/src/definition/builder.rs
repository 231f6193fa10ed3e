//! The same definition as `site.toml` makes, written in Rust. Each method is the key of its name. Here a
//! field may also be a [function](Field::function).
//!
//! ```
//! use sitely_site::builder::{Field, Page, Type};
//! use sitely_site::{ReadOptions, Response, define_site, parse_url};
//!
//! let words = Field::function(Type::Integer, |page| Ok(page.first("article")?.text()?.split(' ').count()));
//! let site = define_site("blog", "Blog", "1.0.0")
//!     .origin("blog.example")
//!     .page("post", Page::new("/posts/:slug").validate("article"))
//!     .resource("post", Field::object().page("post").ttl("daily").field("title", "h1").field("words", words))
//!     .build()?;
//!
//! let target = site.target(parse_url("blog.example/posts/hello")?, None)?;
//! let reading = target.read(&Response::ok(target.url.clone()), ReadOptions::default());
//! let data = reading.run(b"<h1>Hello</h1><article>one two three</article>")?.data;
//! assert_eq!(data["post"], serde_json::json!({"title": "Hello", "words": 3}));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::collections::HashMap;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Definition, Mistakes};
use crate::Site;
use crate::field::Function;
pub use crate::field::{FieldContext as Context, FieldError, Html, Node};

/// A definition in the making: JSON, with functions among its leaves.
#[derive(Clone)]
enum Draft {
    Value(Value),
    Function(Function),
    List(Vec<Draft>),
    Table(Table),
}

/// It keeps a key that is given twice, which is a mistake.
#[derive(Clone, Default)]
struct Table(Vec<(String, Draft)>);

impl Table {
    fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.push((key.to_owned(), Draft::Value(value.into())));
        self
    }

    /// Adds to the list or the table under `key`.
    fn add(mut self, key: &str, more: Draft) -> Self {
        match (self.0.iter_mut().find(|(own, _)| own == key), more) {
            (Some((_, Draft::List(items))), Draft::List(more)) => items.extend(more),
            (Some((_, Draft::Table(table))), Draft::Table(more)) => table.0.extend(more.0),
            (_, more) => self.0.push((key.to_owned(), more)),
        }
        self
    }

    fn push(self, key: &str, item: Draft) -> Self {
        self.add(key, Draft::List(vec![item]))
    }

    fn insert(self, key: &str, name: &str, entry: Draft) -> Self {
        self.add(key, Draft::Table(Self(vec![(name.to_owned(), entry)])))
    }
}

impl Draft {
    fn into_json(
        self,
        path: &str,
        functions: &mut Vec<Function>,
        mistakes: &mut Vec<(String, String)>,
    ) -> Value {
        match self {
            Self::Value(value) => value,
            Self::Function(function) => {
                functions.push(function);
                (functions.len() - 1).into()
            }
            Self::List(items) => {
                items.into_iter().map(|item| item.into_json(path, functions, mistakes)).collect()
            }
            Self::Table(table) => {
                let mut map = Map::new();
                for (key, entry) in table.0 {
                    let path = crate::entry::key_path(path, &key);
                    if map.insert(key, entry.into_json(&path, functions, mistakes)).is_some() {
                        mistakes.push((path, "this is declared twice".to_owned()));
                    }
                }
                map.into()
            }
        }
    }
}

/// Methods that each set the key of their name.
macro_rules! keys {
    ($($key:ident: $kind:ty),* $(,)?) => {$(
        #[doc = concat!("Sets `", stringify!($key), "`.")]
        #[must_use]
        pub fn $key(self, $key: $kind) -> Self {
            Self(self.0.set(stringify!($key), $key))
        }
    )*

        /// Sets any other key.
        #[must_use]
        pub fn with(self, key: &str, value: impl Into<Value>) -> Self {
            Self(self.0.set(key, value))
        }
    };
}

/// Starts a site.
pub fn define_site(id: &str, name: &str, version: &str) -> SiteBuilder {
    SiteBuilder {
        header: Table::default().set("id", id).set("name", name).set("version", version),
        body: define_segment(),
    }
}

/// Starts a part of a site, to be [used](SiteBuilder::use_segment) in one.
pub fn define_segment() -> Segment {
    Segment(Table::default())
}

/// A site in the making.
#[derive(Clone)]
#[must_use]
pub struct SiteBuilder {
    header: Table,
    body: Segment,
}

/// Pages, resources, values and checks.
#[derive(Clone)]
#[must_use]
pub struct Segment(Table);

impl Segment {
    /// Adds `[pages.<key>]`.
    pub fn page(self, key: &str, page: Page) -> Self {
        Self(self.0.insert("pages", key, Draft::Table(page.0)))
    }

    /// Adds `[resources.<name>]`: a field with a `ttl`, and a `page` or `derived_from`.
    pub fn resource(self, name: &str, resource: Field) -> Self {
        Self(self.0.insert("resources", name, resource.into_draft()))
    }

    /// Adds a named value.
    pub fn value(self, name: &str, value: impl Into<Field>) -> Self {
        Self(self.0.insert("values", name, value.into().into_draft()))
    }

    /// Adds a `[[check_response]]`.
    pub fn check_response(self, check: Check) -> Self {
        Self(self.0.push("check_response", Draft::Table(check.0)))
    }
}

impl SiteBuilder {
    /// Adds an origin.
    pub fn origin(self, origin: &str) -> Self {
        Self { header: self.header.push("origins", Draft::Value(origin.into())), ..self }
    }

    /// Sets `rate_limit`.
    pub fn rate_limit(self, max_concurrent: u32, requests_per_second: f64) -> Self {
        self.with(
            "rate_limit",
            json!({"max_concurrent": max_concurrent, "requests_per_second": requests_per_second}),
        )
    }

    /// Sets any other key of `[site]`.
    pub fn with(self, key: &str, value: impl Into<Value>) -> Self {
        Self { header: self.header.set(key, value), ..self }
    }

    /// As [`Segment::page`].
    pub fn page(self, key: &str, page: Page) -> Self {
        Self { body: self.body.page(key, page), ..self }
    }

    /// As [`Segment::resource`].
    pub fn resource(self, name: &str, resource: Field) -> Self {
        Self { body: self.body.resource(name, resource), ..self }
    }

    /// As [`Segment::value`].
    pub fn value(self, name: &str, value: impl Into<Field>) -> Self {
        Self { body: self.body.value(name, value), ..self }
    }

    /// As [`Segment::check_response`].
    pub fn check_response(self, check: Check) -> Self {
        Self { body: self.body.check_response(check), ..self }
    }

    /// Adds all of a segment.
    pub fn use_segment(self, Segment(more): Segment) -> Self {
        Self {
            body: Segment(
                more.0.into_iter().fold(self.body.0, |body, (key, more)| body.add(&key, more)),
            ),
            ..self
        }
    }

    /// The definition, not yet checked.
    pub fn definition(self) -> Definition {
        let root =
            [("site".to_owned(), Draft::Table(self.header))].into_iter().chain(self.body.0.0);
        let (mut functions, mut mistakes) = Default::default();
        let value =
            Draft::Table(Table(root.collect())).into_json("", &mut functions, &mut mistakes);
        let mut definition = Definition { functions, ..Definition::written(value, HashMap::new()) };
        definition.mistakes.append(&mut mistakes);
        definition
    }

    /// Checks and compiles the definition.
    ///
    /// # Errors
    /// Every mistake in it.
    pub fn build(self) -> Result<Site, Mistakes> {
        self.definition().compile()
    }
}

/// `[pages.<key>]`.
#[derive(Clone)]
pub struct Page(Table);

impl Page {
    /// A page at this URL pattern.
    pub fn new(url: &str) -> Self {
        Self(Table::default()).url(url)
    }

    /// Adds another pattern.
    #[must_use]
    pub fn url(self, url: &str) -> Self {
        Self(self.0.push("url", Draft::Value(url.into())))
    }

    /// Adds a regex that a param must match.
    #[must_use]
    pub fn param(self, name: &str, regex: &str) -> Self {
        Self(self.0.insert("params", name, Draft::Value(regex.into())))
    }

    /// Adds a condition.
    #[must_use]
    pub fn validate(self, condition: impl Into<Field>) -> Self {
        Self(self.0.push("validate", condition.into().into_draft()))
    }

    /// Sets `next`.
    #[must_use]
    pub fn next(self, link: Field) -> Self {
        Self(self.0.add("next", link.into_draft()))
    }

    keys!(origin: &str, format: &str, ends_with: &str);
}

/// `[[check_response]]`.
#[derive(Clone)]
pub struct Check(Table);

impl Check {
    /// A check that ends in this error, such as `rate_limited`, when its conditions hold.
    pub fn error(error: &str) -> Self {
        Self(Table::default().set("error", error))
    }

    keys!(status: u16, header: &str, includes: &str, has: &str, reason: &str, retry_after: &str);
}

/// The `type` of a field. [`Field::asset`] and [`Field::values`] imply the other two.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are the format's")]
pub enum Type {
    String,
    Integer,
    Number,
    Boolean,
    Date,
    Duration,
    Url,
    Json,
    Money,
}

/// A field, a source or a resource. A `&str` is a selector.
#[derive(Clone)]
pub struct Field(Table);

impl From<&str> for Field {
    fn from(css: &str) -> Self {
        Self::css(css)
    }
}

impl Field {
    /// One with no source of its own, to which [`field`](Self::field) adds.
    pub fn object() -> Self {
        Self(Table::default())
    }

    /// The first match of a selector.
    pub fn css(selector: &str) -> Self {
        Self::object().with("css", selector)
    }

    /// A list, of every match.
    pub fn each(selector: &str) -> Self {
        Self::object().with("each", selector)
    }

    /// The page's JSON-LD of a schema.org type.
    pub fn json_ld(type_name: &str) -> Self {
        Self::object().with("json_ld", type_name)
    }

    /// A param of the URL pattern.
    pub fn param(name: &str) -> Self {
        Self::object().with("param", name)
    }

    /// Ranked sources.
    pub fn first_of(sources: impl IntoIterator<Item = Self>) -> Self {
        Self(
            Table::default()
                .add("from", Draft::List(sources.into_iter().map(Self::into_draft).collect())),
        )
    }

    /// What `function` returns, read as `kind`. A `None` is no value. Its page is read whole, and held as a tree.
    /// It may run more than once, and must not panic.
    pub fn function<T: Serialize>(
        kind: Type,
        function: impl Fn(&Context<'_>) -> Result<T, FieldError> + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        let function =
            Function(Arc::new(move |context| Ok(serde_json::to_value(function(context)?)?)));
        Self(Table::default().add("function", Draft::Function(function))).of_type(kind)
    }

    /// Adds to `fields`.
    #[must_use]
    pub fn field(self, name: &str, field: impl Into<Self>) -> Self {
        Self(self.0.insert("fields", name, field.into().into_draft()))
    }

    /// Sets `type`.
    #[must_use]
    pub fn of_type(self, kind: Type) -> Self {
        self.with("type", json!(kind))
    }

    keys! {
        page: &str, derived_from: &str, ttl: impl Into<Value>, schema: &str, extends: &str,
        attr: &str, take: &str, drop: &str, fetch: impl Into<Value>,
        json: &str, property: &str, query_param: &str, regex: &str, split: &str, template: &str, join: &str,
        asset: &str, values: &[&str], list: bool, presence: f64, default: impl Into<Value>, description: &str,
    }

    /// A selector alone is written as TOML would write it.
    fn into_draft(mut self) -> Draft {
        if matches!(&self.0.0[..], [(key, _)] if key == "css") {
            self.0.0.remove(0).1
        } else {
            Draft::Table(self.0)
        }
    }
}
