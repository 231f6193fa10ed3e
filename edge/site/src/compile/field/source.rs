//! Sources: where a field's value comes from.

use serde_json::Value;
use sitely_extract::{JsonLd, Query, Selector, Take};

use super::FieldCompiler;
use super::document::index_in;
use super::notation::notation;
use super::spec::{ELEMENT_KEYS, Spec};
use crate::entry::{Entry, suggest};
use crate::field::{Context, Input, Reading, Source, Transform};

/// What the field wants of its sources.
pub(super) struct Demand {
    pub(super) is_list: bool,
    pub(super) is_object: bool,
    pub(super) is_condition: bool,
    /// The queries on each item, where items are elements.
    pub(super) children: Option<Vec<Query>>,
}

impl<'d> FieldCompiler<'_, 'd> {
    pub(super) fn source(&mut self, spec: &Spec<'d>, demand: &Demand) -> Option<Source> {
        let steps = self.steps(spec);
        let first_step = steps.as_ref().and_then(|steps| steps.first()).map(|step| &step.transform);
        let joins = steps.iter().flatten().any(|step| matches!(step.transform, Transform::Join(_)));
        let wants_all = demand.is_list || joins || spec.flag("all");
        let reads_element = ["attr", "take", "drop"].iter().any(|key| spec.get(key).is_some());

        let input = match (spec.input(), first_step) {
            (Some(("css" | "each", css)), _) => self.css(spec, Some(&css), demand, wants_all),
            (Some((key, entry)), _) => {
                if let Some(stray) = ELEMENT_KEYS.iter().find_map(|key| spec.own.get(key)) {
                    stray.note(format_args!("this is for a `css` source, not for `{key}`"));
                }
                self.input(key, &entry)
            }
            (None, _) if reads_element => self.css(spec, None, demand, false),
            (None, Some(first)) if first.reads_json() && self.scope.has_json => Some((Input::Json, "the JSON".to_owned())),
            (None, Some(Transform::Template(_))) => Some((Input::Const("".into()), "the template".to_owned())),
            (None, None) if demand.is_object && !demand.is_list => Some((Input::Here, "its fields".to_owned())),
            // The step that would have stood for a source has a mistake of its own.
            (None, None) if steps.is_none() => None,
            (None, _) => spec.own.wrong(r#"there is no source; add one such as `css = "h1"`, or `take = "text"` for the item itself"#),
        };
        let notation = notation(spec);
        let keeps_layout = spec.get("take").is_some_and(|take| {
            matches!(take.value.as_str(), Some("lines" | "html" | "outer_html" | "markdown"))
        });
        let verbatim = spec.flag("verbatim") || keeps_layout;
        let ((mut input, label), steps) = (input?, steps?);
        if spec.flag("main") {
            if !matches!(spec.input(), Some(("json_ld" | "microdata", _))) {
                return spec.get("main")?.wrong("`main` is for a `json_ld` or `microdata` source");
            }
            let clues = [
                self.canonical_link(),
                self.document.ask_first("title", Take::Text),
                self.document.ask_first("h1", Take::Text),
            ];
            input =
                Input::Main { nodes: Box::new(input), clues: [clues[0]?, clues[1]?, clues[2]?] };
        }
        Some(Source { label, input, steps, notation, verbatim })
    }

    /// Without a selector, the source is the item itself.
    fn css(
        &mut self,
        spec: &Spec<'d>,
        css: Option<&Entry<'d>>,
        demand: &Demand,
        wants_all: bool,
    ) -> Option<(Input, String)> {
        if self.document.is_json() {
            return spec
                .own
                .wrong(r#"this page has `format = "json"`; read it with `json = "$.…"`"#);
        }
        let selector = match css {
            Some(css) => self.document.selector(css, self.scope.in_item()),
            None if self.scope.in_item() => Selector::parse_relative(":scope").ok(),
            None => spec
                .own
                .wrong("outside a list or an object of elements, this needs a `css` selector"),
        };
        let drop = spec.get("drop").and_then(|drop| self.document.selector(&drop, true));
        let takes = [
            ("text", (Take::Text, Reading::Taken)),
            ("own_text", (Take::OwnText, Reading::Taken)),
            ("lines", (Take::Lines, Reading::Taken)),
            ("html", (Take::Html, Reading::Taken)),
            ("outer_html", (Take::OuterHtml, Reading::Taken)),
            ("markdown", (Take::OuterHtml, Reading::Markdown)),
            ("name", (Take::Name, Reading::Taken)),
            ("rows", (Take::Rows, Reading::Taken)),
            ("pairs", (Take::Pairs, Reading::Taken)),
            ("exists", (Take::Nothing, Reading::Exists)),
            ("count", (Take::Nothing, Reading::Count)),
        ];
        let (take, reading) = match (spec.get("attr"), spec.get("take")) {
            (Some(_), Some(take)) => {
                return take.wrong("`attr` already says what to take; keep one of the two");
            }
            (Some(attr), None) => (Take::Attribute(attr.string()?), Reading::Taken),
            (None, Some(take)) => take.choice(&takes)?,
            (None, None) if (demand.is_object || demand.is_condition) && spec.yields_elements() => {
                (Take::Nothing, Reading::Element)
            }
            (None, None) => (Take::Text, Reading::Taken),
        };
        let selector = selector?;
        if reading == Reading::Markdown {
            self.document.ask_base();
        }
        let label = match &take {
            Take::Attribute(name) => format!("`{name}` of `{selector}`"),
            _ => format!("`{selector}`"),
        };
        let wants_all = reading == Reading::Count || wants_all && reading != Reading::Exists;
        let query =
            if wants_all { Query::all(selector, take) } else { Query::first(selector, take) };
        let children =
            demand.children.clone().filter(|_| reading == Reading::Element).unwrap_or_default();
        Some((
            Input::Item { query: self.ask(query.dropping(drop).with_children(children)), reading },
            label,
        ))
    }

    fn input(&mut self, key: &str, entry: &Entry<'d>) -> Option<(Input, String)> {
        if self.document.is_json() && matches!(key, "json_ld" | "microdata" | "state") {
            return entry.wrong(r#"this page has `format = "json"`; read it with `json = "$.…"`"#);
        }
        let shown = match entry.value {
            Value::String(text) => text.clone(),
            Value::Array(types) if key != "const" && types.len() > 1 => format!(
                "{}` or `{}…",
                types[0].as_str().unwrap_or_default(),
                types[1].as_str().unwrap_or_default()
            ),
            Value::Array(types) if key != "const" => {
                types.first().and_then(Value::as_str).unwrap_or_default().to_owned()
            }
            other => other.to_string(),
        };
        let input = match key {
            "json_ld" => {
                let query = self
                    .document
                    .ask(Query::all(Selector::parse(JsonLd::SELECTOR).ok()?, Take::Text));
                let types = index_in(&mut self.document.questions.json_ld, entry.each(type_name)?);
                Input::JsonLd { query, types }
            }
            "microdata" => {
                let is_typed = |name: &String| {
                    format!(
                        r#"[itemtype$="/{name}" i], [itemtype$="/{name}/" i], [itemtype*="/{name} " i]"#
                    )
                };
                let typed: Vec<_> = entry.each(type_name)?.iter().map(is_typed).collect();
                let selector = Selector::parse(&format!("[itemscope]:is({})", typed.join(", ")));
                Input::Page(self.document.ask(Query::all(
                    selector.map_or_else(|error| entry.wrong(error), Some)?,
                    Take::Microdata,
                )))
            }
            "state" => Input::State(self.document.state(entry)?),
            "header" => Input::Header(entry.parse(str::parse)?),
            "context" => {
                let (url, host, status, locale) =
                    (Context::Url, Context::Host, Context::Status, Context::Locale);
                let choices = [
                    ("url", Some(url)),
                    ("host", Some(host)),
                    ("status", Some(status)),
                    ("locale", Some(locale)),
                    ("canonical", None),
                ];
                match entry.choice(&choices)? {
                    Some(context) => Input::Context(context),
                    None if self.document.is_json() => {
                        return entry.wrong("a JSON page has no canonical link");
                    }
                    None => Input::Page(self.canonical_link()?),
                }
            }
            "function" => return Some((self.function(entry)?, "its function".to_owned())),
            "const" => Input::Const(entry.value.clone()),
            "param" => self.param(entry.str()?, entry)?,
            "field" => self.earlier_field(entry.str()?, entry)?,
            _ => Input::Value(self.named_value(entry.str()?, entry)?),
        };
        Some((input, format!("{key} `{shown}`")))
    }

    fn canonical_link(&mut self) -> Option<usize> {
        self.document.ask_first("link[rel~=canonical][href]", Take::Attribute("href".to_owned()))
    }

    pub(super) fn param(&self, name: &str, reference: &Entry<'d>) -> Option<Input> {
        match &self.params {
            _ if name == "locale" => Some(Input::Context(Context::Locale)),
            Some(params) if !params.iter().any(|param| param == name) => {
                reference.wrong(format_args!(
                    "the page has no param `{name}`; {}",
                    suggest(name, params.iter().map(String::as_str))
                ))
            }
            _ => Some(Input::Param(name.to_owned())),
        }
    }

    fn earlier_field(&self, name: &str, reference: &Entry<'d>) -> Option<Input> {
        let earlier = &self.scope.earlier_fields;
        if !earlier.contains(&name) {
            return reference.wrong(format_args!(
                "no field `{name}` comes before this one; {}",
                suggest(name, earlier.iter().copied())
            ));
        }
        Some(Input::Field(name.to_owned()))
    }
}

fn type_name(entry: &Entry<'_>) -> Option<String> {
    let valid = entry
        .value
        .as_str()
        .filter(|name| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric()));
    valid.map(str::to_owned).or_else(|| entry.expected(r#"a schema.org type such as "Article""#))
}
