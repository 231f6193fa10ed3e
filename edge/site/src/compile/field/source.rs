//! Sources: where a field's value comes from.

use jiff::tz::TimeZone;
use serde_json::Value;
use sitely_extract::{JsonLd, Query, Selector, Take};

use super::FieldCompiler;
use super::step::STEP_KEYS;
use crate::entry::{Entry, suggest};
use crate::field::{Context, Input, Reading, Source, Transform};
use crate::scalar::{DateNotation, Notation};

/// A source has at most one of these.
const INPUT_KEYS: [&str; 11] = [
    "css",
    "each",
    "json_ld",
    "microdata",
    "param",
    "header",
    "context",
    "const",
    "field",
    "value",
    "function",
];
const ELEMENT_KEYS: [&str; 4] = ["attr", "take", "drop", "all"];

#[rustfmt::skip]
pub(super) const SOURCE_KEYS: [&str; 21] = [
    "css", "each", "json_ld", "microdata", "param", "header", "context", "const", "field", "value", "function",
    "attr", "take", "drop", "all", "steps", "verbatim", "decimal", "format", "zone", "months",
];

/// What the field wants of its sources.
pub(super) struct Demand {
    pub(super) is_list: bool,
    pub(super) is_object: bool,
    pub(super) is_condition: bool,
    /// The queries on each item, where items are elements.
    pub(super) children: Option<Vec<Query>>,
}

/// One source as written: a selector or a table. A ranked source inherits the keys that it does not
/// set from its field.
pub(super) struct Spec<'d> {
    own: Entry<'d>,
    field: Option<Entry<'d>>,
}

impl<'d> Spec<'d> {
    pub(super) fn all_of(field: &Entry<'d>) -> Vec<Self> {
        let Some(ranked) =
            field.get("from").or_else(|| field.value.is_array().then(|| field.clone()))
        else {
            return vec![Self { own: field.clone(), field: None }];
        };
        if let Some(stray) = INPUT_KEYS.iter().find_map(|key| field.get(key)) {
            stray.note(
                "beside `from`, this belongs in one of its sources; use `list = true` for a list",
            );
        }
        let spec = |own: &Entry<'d>| {
            if own.value.is_object() {
                own.table(&[&SOURCE_KEYS, &STEP_KEYS]);
            }
            if let Some(each) = own.get("each") {
                each.note("in a ranked source write `css`, and give the field `list = true`");
            }
            Some(Self { own: own.clone(), field: Some(field.clone()) })
        };
        ranked.each(spec).unwrap_or_default()
    }

    pub(super) fn get(&self, key: &str) -> Option<Entry<'d>> {
        self.own.get(key).or_else(|| self.field.as_ref()?.get(key))
    }

    fn flag(&self, key: &str) -> bool {
        self.own.flag(key)
            || self.field.as_ref().is_some_and(|field| !self.own.has(key) && field.flag(key))
    }

    /// The key that names the input, and its value.
    fn input(&self) -> Option<(&'static str, Entry<'d>)> {
        if !self.own.value.is_object() {
            return Some(("css", self.own.clone()));
        }
        let mut given = INPUT_KEYS.iter().filter_map(|&key| Some((key, self.own.get(key)?)));
        let first = given.next()?;
        if let Some((key, second)) = given.next() {
            second.note(format_args!(
                "`{}` and `{key}` are two sources; rank them with `from = [{{…}}, {{…}}]`",
                first.0
            ));
        }
        Some(first)
    }

    fn reads_element(&self) -> bool {
        ["attr", "take", "steps"].iter().chain(&STEP_KEYS).any(|key| self.get(key).is_some())
    }

    pub(super) fn yields_elements(&self) -> bool {
        matches!(self.input(), Some(("css" | "each", _))) && !self.reads_element()
    }

    pub(super) fn yields_json(&self) -> bool {
        !self.yields_elements() && (self.input().is_some() || self.reads_element())
    }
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
            (None, Some(Transform::Json(_) | Transform::Property(_))) if self.scope.has_json => Some((Input::Json, "the JSON".to_owned())),
            (None, Some(Transform::Template(_))) => Some((Input::Const("".into()), "the template".to_owned())),
            (None, None) if demand.is_object && !demand.is_list => Some((Input::Here, "its fields".to_owned())),
            // The step that would have stood for a source has a mistake of its own.
            (None, None) if steps.is_none() => None,
            (None, _) => spec.own.wrong(r#"there is no source; add one such as `css = "h1"`, or `take = "text"` for the item itself"#),
        };
        let notation = notation(spec);
        let keeps_layout = spec.get("take").is_some_and(|take| {
            matches!(take.value.as_str(), Some("lines" | "html" | "outer_html"))
        });
        let verbatim = spec.flag("verbatim") || keeps_layout;
        let ((input, label), steps) = (input?, steps?);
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
        if self.document.is_json {
            return spec
                .own
                .wrong(r#"this page has `format = "json"`; read it with `json = "$.…"`"#);
        }
        let selector = match css {
            Some(css) => css.parse(if self.scope.in_item() {
                Selector::parse_relative
            } else {
                Selector::parse
            }),
            None if self.scope.in_item() => Selector::parse_relative(":scope").ok(),
            None => spec
                .own
                .wrong("outside a list or an object of elements, this needs a `css` selector"),
        };
        let drop = spec.get("drop").and_then(|drop| drop.parse(Selector::parse_relative));
        let takes = [
            ("text", (Take::Text, Reading::Taken)),
            ("own_text", (Take::OwnText, Reading::Taken)),
            ("lines", (Take::Lines, Reading::Taken)),
            ("html", (Take::Html, Reading::Taken)),
            ("outer_html", (Take::OuterHtml, Reading::Taken)),
            ("name", (Take::Name, Reading::Taken)),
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
        if self.document.is_json && matches!(key, "json_ld" | "microdata") {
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
                let query =
                    self.ask_page(Query::all(Selector::parse(JsonLd::SELECTOR).ok()?, Take::Text));
                Input::JsonLd { query, types: entry.each(type_name)? }
            }
            "microdata" => {
                let is_typed = |name: &String| {
                    format!(
                        r#"[itemtype$="/{name}" i], [itemtype$="/{name}/" i], [itemtype*="/{name} " i]"#
                    )
                };
                let typed: Vec<_> = entry.each(type_name)?.iter().map(is_typed).collect();
                let selector = Selector::parse(&format!("[itemscope]:is({})", typed.join(", ")));
                Input::Page(self.ask_page(Query::all(
                    selector.map_or_else(|error| entry.wrong(error), Some)?,
                    Take::Microdata,
                )))
            }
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
                    None if self.document.is_json => {
                        return entry.wrong("a JSON page has no canonical link");
                    }
                    None => {
                        let link = Selector::parse("link[rel~=canonical][href]").ok()?;
                        Input::Page(
                            self.ask_page(Query::first(link, Take::Attribute("href".to_owned()))),
                        )
                    }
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

fn notation(spec: &Spec<'_>) -> Notation {
    let type_name = spec.get("type").map(|name| name.value);
    let for_types = |key: &str, types: &[&str]| {
        let entry = spec.get(key)?;
        let fits = type_name.and_then(Value::as_str).is_some_and(|name| types.contains(&name));
        if fits {
            Some(entry)
        } else {
            entry.wrong(format_args!(r#"`{key}` needs `type = "{}"`"#, types[0]))
        }
    };
    let months = for_types("months", &["date"]).and_then(|months| {
        let names = months.each(Entry::string)?;
        (names.len() == 12 && !names.contains(&String::new()))
            .then_some(names)
            .or_else(|| months.wrong("expected twelve names"))
    });
    let zone = for_types("zone", &["date"]).and_then(|zone| {
        zone.parse(|name| {
            let parser = jiff::fmt::temporal::DateTimeParser::new();
            let parsed: Result<TimeZone, _> = parser.parse_time_zone(name);
            parsed.map_err(|_| {
                format!("unknown zone `{name}`; expected one such as UTC, +02:00 or Europe/Berlin")
            })
        })
    });
    let format = |entry: &Entry<'_>| {
        entry.parse(|format| {
            let sample = jiff::Timestamp::UNIX_EPOCH.to_zoned_datetime(TimeZone::UTC);
            let written = jiff::fmt::strtime::format(format, &sample)
                .ok()
                .filter(|written| written != format);
            written
                .map(|_| format.to_owned())
                .ok_or(format!("`{format}` is not a strptime format such as %d %B %Y"))
        })
    };
    Notation {
        decimal: for_types("decimal", &["number", "integer"])
            .and_then(|mark| mark.choice(&[(".", '.'), (",", ',')])),
        date: DateNotation {
            formats: for_types("format", &["date"])
                .and_then(|formats| formats.each(format))
                .unwrap_or_default(),
            zone,
            months: months.unwrap_or_default(),
        },
    }
}
