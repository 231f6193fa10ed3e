//! Fields: their types and presence, and the plan of queries that they add up to.

mod document;
mod notation;
mod request;
mod source;
mod spec;
mod step;

use sitely_extract::Query;

pub(super) use self::document::DocumentDraft;
use self::document::index_in;
use self::request::REQUEST_KEYS;
use self::source::Demand;
use self::spec::{SOURCE_KEYS, STEP_KEYS, Spec};
use super::syntax::check_name;
use crate::document::{Format, Questions};
use crate::entry::{Entry, suggest};
use crate::field::{Fetch, Field, Fields, Input, RequestTemplate, Shape};
use crate::scalar::Scalar;

const RESOURCE_KEYS: [&str; 7] =
    ["page", "derived_from", "ttl", "schema", "extends", "include", "omit"];
const FIELD_KEYS: [&str; 13] = [
    "from",
    "recurse",
    "fetch",
    "type",
    "asset",
    "values",
    "fields",
    "list",
    "skip_incomplete",
    "skip_empty",
    "presence",
    "default",
    "description",
];

/// Objects within objects, and named values that use named values.
const MAX_NESTING: usize = 32;
const MAX_RECURSION: u64 = 20;
/// A page's fields, with each recursion written out.
const MAX_RECURSIVE_FIELDS: usize = 2000;

/// What a field that stands directly on a page is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Resource,
    /// One of `validate`'s.
    Condition,
    /// `next`.
    Link,
    /// `total_pages` or `total_items`.
    Total,
    /// A named value, or a field of an object.
    Plain,
}

/// Compiles the fields of one page.
pub(super) struct FieldCompiler<'c, 'd> {
    declared_values: &'c [(&'d str, Entry<'d>)],
    /// `None` where they cannot be known.
    pub(super) params: Option<Vec<String>>,
    fields: Fields,
    document: DocumentDraft,
    /// The named values being compiled, to find cycles.
    resolving: Vec<&'d str>,
    pub(super) scope: Scope<'d>,
}

/// Where in a resource the compiler is.
#[derive(Default)]
pub(super) struct Scope<'d> {
    /// The queries on each enclosing item, innermost last.
    item_queries: Vec<Vec<Query>>,
    pub(super) earlier_fields: Vec<&'d str>,
    /// Whether there is a JSON item for a bare path to start from.
    pub(super) has_json: bool,
    nesting: usize,
    /// The `fields` of each enclosing object, innermost last.
    objects: Vec<Entry<'d>>,
}

impl Scope<'_> {
    pub(super) fn in_item(&self) -> bool {
        !self.item_queries.is_empty()
    }
}

impl<'c, 'd> FieldCompiler<'c, 'd> {
    pub(super) fn new(
        declared_values: &'c [(&'d str, Entry<'d>)],
        params: Option<Vec<String>>,
        document: DocumentDraft,
    ) -> Self {
        let (fields, resolving, scope) = Default::default();
        Self { declared_values, params, fields, document, resolving, scope }
    }

    pub(super) fn finish(self) -> (Fields, Questions) {
        (self.fields, self.document.into())
    }

    pub(super) fn top_level(&mut self, path: &str, entry: &Entry<'d>, role: Role) -> Option<Field> {
        let own = Scope {
            has_json: self.document.questions.format.may_be_json() || self.params.is_none(),
            nesting: self.scope.nesting,
            ..Scope::default()
        };
        let outer = std::mem::replace(&mut self.scope, own);
        let field = self.field(path.rsplit('.').next().unwrap_or(path), path, entry, role);
        self.scope = outer;
        field
    }

    pub(super) fn has_value(&self, name: &str) -> bool {
        self.value_names().any(|own| own == name)
    }

    pub(super) fn value_names(&self) -> impl Iterator<Item = &'d str> + use<'c, 'd> {
        self.declared_values.iter().map(|(name, _)| *name)
    }

    /// The index of a named value, which is compiled on first use.
    pub(super) fn named_value(&mut self, name: &str, reference: &Entry<'d>) -> Option<usize> {
        if self.document.is_follow_up {
            return reference.wrong("a named value belongs to the page; within `fetch`, reach it through an earlier field");
        }
        if let Some(index) = self.fields.values.iter().position(|value| value.name == name) {
            return Some(index);
        }
        let Some((name, entry)) = self.declared_values.iter().find(|(own, _)| *own == name) else {
            return reference.wrong(format_args!(
                "unknown value `{name}`; {}",
                suggest(name, self.value_names())
            ));
        };
        if self.resolving.contains(name) {
            return reference.wrong(format_args!("the value `{name}` depends on itself"));
        }
        self.resolving.push(name);
        let value = self.top_level(&format!("values.{name}"), entry, Role::Plain);
        self.resolving.pop();
        self.fields.values.push(value?);
        Some(self.fields.values.len() - 1)
    }

    pub(super) fn function(&mut self, entry: &Entry<'d>) -> Option<Input> {
        let function = entry
            .function()
            .or_else(|| entry.wrong("only a package written in Rust can have a function"))?;
        self.document.questions.keeps_source = true;
        let follow_ups = self.fields.follow_ups.len();
        self.fields.follow_ups.extend([Format::Html, Format::Json].map(|format| Questions {
            format,
            keeps_source: true,
            ..Questions::default()
        }));
        Some(Input::Function { function, follow_ups })
    }

    /// Adds a query on the current item, or on the page outside any, and returns its index.
    pub(super) fn ask(&mut self, query: Query) -> usize {
        index_in(self.scope.item_queries.last_mut().unwrap_or(&mut self.document.queries), query)
    }

    /// It is made before there is a page, so its templates have only params, and the `counted` one.
    pub(super) fn page_request(
        &mut self,
        entry: &Entry<'d>,
        counted: Option<String>,
    ) -> Option<RequestTemplate> {
        entry.table(&[&REQUEST_KEYS])?;
        let params = self.params.clone().map(|params| params.into_iter().chain(counted).collect());
        let mut alone = Self::new(&[], params, DocumentDraft::default());
        let request = alone.request(entry);
        self.fields.needs = alone.fields.needs;
        request
    }

    fn field(&mut self, name: &str, path: &str, entry: &Entry<'d>, role: Role) -> Option<Field> {
        let Some(fetch) = entry.get("fetch") else {
            return self.field_here(name, path, entry, role);
        };
        if self.document.is_follow_up || role == Role::Condition {
            return fetch.wrong("there is no `fetch` within another, nor in `validate`");
        }
        let request = match fetch.value.is_object() {
            true => {
                fetch
                    .table(&[&REQUEST_KEYS, &["format", "namespaces"]])?
                    .require("url", r#""/api/{id}""#);
                self.request(&fetch)
            }
            false => self
                .template(&fetch)
                .map(|url| RequestTemplate { url: Some(url), ..RequestTemplate::default() }),
        };
        let own = DocumentDraft { is_follow_up: true, ..DocumentDraft::of(&fetch) };
        let scope = Scope {
            item_queries: Vec::new(),
            earlier_fields: self.scope.earlier_fields.clone(),
            has_json: own.questions.format.may_be_json(),
            objects: self.scope.objects.clone(),
            ..self.scope
        };
        let (page, outer) =
            (std::mem::replace(&mut self.document, own), std::mem::replace(&mut self.scope, scope));
        let field = self.field_here(name, path, entry, role);
        self.scope = outer;
        self.fields.follow_ups.push(std::mem::replace(&mut self.document, page).into());
        Some(Field {
            fetch: Some(Fetch { request: request?, index: self.fields.follow_ups.len() - 1 }),
            ..field?
        })
    }

    /// Compiles a field against the current document.
    fn field_here(
        &mut self,
        name: &str,
        path: &str,
        entry: &Entry<'d>,
        role: Role,
    ) -> Option<Field> {
        if self.scope.nesting == MAX_NESTING {
            return entry.wrong(format_args!(
                "fields and values nest deeper than the limit of {MAX_NESTING}"
            ));
        }
        if entry.value.is_object() {
            let own: &[&str] = if role == Role::Resource { &RESOURCE_KEYS } else { &[] };
            entry.table(&[&FIELD_KEYS, &SOURCE_KEYS, &STEP_KEYS, own]);
        }
        let id = self.fields.paths.len();
        self.fields.paths.push(path.to_owned());
        let is_list = entry.has("each") || entry.flag("list");
        let specs = Spec::all_of(entry);

        self.scope.nesting += 1;
        let fields = entry
            .get("fields")
            .or_else(|| self.scope.objects.last().filter(|_| entry.has("recurse")).cloned());
        if entry.has("recurse") && (entry.has("fields") || fields.is_none()) {
            entry.note("`recurse` gives a field the `fields` of the object that it is in, and it has none of its own");
        }
        let is_object = fields.is_some();
        let (shape, children) = match fields {
            Some(fields) => self.object(
                &format!("{path}{}", if is_list { "[]" } else { "" }),
                entry,
                &fields,
                &specs,
            ),
            None => (self.scalar(entry, role).map(Shape::Scalar), None),
        };
        let demand = Demand { is_list, is_object, is_condition: role == Role::Condition, children };
        let sources: Vec<_> = specs.iter().map(|spec| self.source(spec, &demand)).collect();
        self.scope.nesting -= 1;

        let field = Field {
            id,
            name: name.to_owned(),
            description: entry.get("description").and_then(|text| text.string()),
            presence: entry.get("presence").and_then(|rate| presence(&rate, entry, role)),
            default: entry.get("default").map(|default| default.value.clone()),
            skip_incomplete: entry.flag("skip_incomplete"),
            skip_empty: entry.flag("skip_empty"),
            sources: sources.into_iter().collect::<Option<_>>()?,
            fetch: None,
            shape: shape?,
            is_list,
        };
        if let Some(default) =
            entry.get("default").filter(|default| field.validate(default.value).is_err())
        {
            default.note("the default is not of the field's type");
        }
        Some(field)
    }

    /// Also returns the queries on each item, if the items are elements.
    fn object(
        &mut self,
        path: &str,
        entry: &Entry<'d>,
        fields: &Entry<'d>,
        specs: &[Spec<'d>],
    ) -> (Option<Shape>, Option<Vec<Query>>) {
        if let Some(stray) = ["type", "asset", "values"].iter().find_map(|key| entry.get(key)) {
            stray.note("a field with `fields` is an object, and has no other type");
        }
        let of_elements = specs.iter().any(Spec::yields_elements);
        let (outer_fields, outer_json) = (self.scope.earlier_fields.len(), self.scope.has_json);
        self.scope.item_queries.extend(of_elements.then(Vec::new));
        self.scope.has_json |= specs.iter().any(Spec::yields_json);

        let depth =
            self.scope.objects.iter().filter(|own| std::ptr::eq(own.value, fields.value)).count();
        self.scope.objects.push(fields.clone());

        let mut compiled = Vec::new();
        for (name, field) in fields.entries().unwrap_or_default() {
            check_name(name, &field);
            if field.get("recurse").is_some_and(|limit| self.ends_recursion(&limit, depth)) {
                continue;
            }
            compiled.push(self.field(name, &format!("{path}.{name}"), &field, Role::Plain));
            self.scope.earlier_fields.push(name);
        }
        if compiled.is_empty() {
            fields.note(r#"expected at least one field, such as `title = "h1"`"#);
        }
        self.scope.earlier_fields.truncate(outer_fields);
        self.scope.has_json = outer_json;
        self.scope.objects.pop();
        let children = if of_elements { self.scope.item_queries.pop() } else { None };
        (compiled.into_iter().collect::<Option<_>>().map(Shape::Object), children)
    }

    /// Whether an object that is `depth` levels within its like goes without its recursive field.
    fn ends_recursion(&self, limit: &Entry<'d>, depth: usize) -> bool {
        let is_too_large = self.fields.paths.len() > MAX_RECURSIVE_FIELDS;
        if is_too_large {
            limit.note(format_args!("written out to this depth, the page has more than the limit of {MAX_RECURSIVE_FIELDS} fields"));
        }
        is_too_large
            || limit.whole_number(1..=MAX_RECURSION).is_none_or(|limit| depth as u64 >= limit)
    }

    fn scalar(&mut self, entry: &Entry<'d>, role: Role) -> Option<Scalar> {
        let types = [
            ("string", Scalar::String),
            ("integer", Scalar::Integer),
            ("number", Scalar::Number),
            ("money", Scalar::Money),
            ("boolean", Scalar::Boolean),
            ("date", Scalar::Date),
            ("duration", Scalar::Duration),
            ("url", Scalar::Url),
            ("asset", Scalar::Asset("")),
            ("enum", Scalar::Enum(Vec::new())),
            ("json", Scalar::Json),
        ];
        let implied = match (role, entry.value["take"].as_str()) {
            _ if entry.has("asset") => Scalar::Asset(""),
            _ if entry.has("values") => Scalar::Enum(Vec::new()),
            (Role::Link, _) => Scalar::Url,
            (Role::Total, _) => Scalar::Integer,
            (Role::Condition, _) => Scalar::Json,
            (_, Some("exists")) => Scalar::Boolean,
            (_, Some("count")) => Scalar::Integer,
            (_, Some("rows" | "pairs"))
                if !STEP_KEYS.iter().chain(&["steps"]).any(|key| entry.has(key)) =>
            {
                Scalar::Json
            }
            _ => Scalar::String,
        };
        let scalar = match entry.get("type").map_or(Some(implied), |name| name.choice(&types))? {
            Scalar::Asset(_) => {
                let kinds = ["image", "video", "audio", "document"].map(|kind| (kind, kind));
                Scalar::Asset(entry.require("asset", r#""image""#)?.choice(&kinds)?)
            }
            Scalar::Enum(_) => {
                Scalar::Enum(entry.require("values", r#"["a", "b"]"#)?.each(Entry::string)?)
            }
            _ if entry.has("asset") || entry.has("values") => {
                return entry
                    .get("type")?
                    .wrong("`asset` and `values` each name the type themselves");
            }
            scalar => scalar,
        };
        if scalar.is_url() {
            self.document.ask_base();
        }
        Some(scalar)
    }
}

fn presence(rate: &Entry<'_>, field: &Entry<'_>, role: Role) -> Option<f64> {
    if role == Role::Resource {
        return rate
            .wrong("a resource is never optional; give a list that can be empty `default = []`");
    }
    if field.has("default") {
        return rate.wrong("a field with a `default` is always present; keep one of the two");
    }
    rate.value
        .as_f64()
        .filter(|rate| 0.0 < *rate && *rate <= 1.0)
        .or_else(|| rate.expected("a rate above 0, up to 1"))
}
