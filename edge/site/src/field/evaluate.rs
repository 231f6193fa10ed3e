//! Turns matches into field values.
//!
//! Evaluation can start while the page is still arriving. It then stops at the first answer that is
//! not settled, and says what it is waiting for.

use std::borrow::Cow;

use serde_json::{Map, Value};
use sitely_extract::{JsonLd, Matches};
use url::Url;

use super::step::flatten;
use super::{
    Context, Field, FieldReport, Fields, Input, Reading, Shape, Source, Step, TemplatePart,
    Transform,
};
use crate::scalar::Scalar;
use crate::{ReadError, ReadOptions, Response, Target, quoted};

/// What is known of the page so far.
#[derive(Clone, Copy)]
pub(crate) struct PageView<'p> {
    pub(crate) target: &'p Target<'p>,
    pub(crate) response: &'p Response,
    pub(crate) options: &'p ReadOptions,
    pub(crate) matches: &'p [Matches],
    /// The body of a JSON page.
    pub(crate) json: Option<&'p Value>,
}

/// The page's JSON-LD, parsed once however often evaluation starts over.
#[derive(Default)]
pub(crate) struct JsonLdSoFar {
    parsed: JsonLd,
    scripts: usize,
    first_error: Option<String>,
}

/// A query on the page that has to move on before evaluation can.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Wait {
    query: usize,
    /// Any match beyond this many would help. `None` if only the query's end will.
    seen: Option<usize>,
}

impl Wait {
    pub(crate) fn is_over(self, matches: &[Matches]) -> bool {
        let matches = &matches[self.query];
        matches.settled || self.seen.is_some_and(|seen| matches.found.len() > seen)
    }
}

pub(crate) enum Interruption {
    Wait(Wait),
    Fail(ReadError),
}

impl From<ReadError> for Interruption {
    fn from(error: ReadError) -> Self {
        Self::Fail(error)
    }
}

/// Why a field has no value.
#[derive(Debug, Clone)]
pub(crate) struct Absence {
    pub(crate) reason: String,
    /// Whether something was there that is not of the field's type.
    pub(crate) malformed: bool,
    /// The required field within, if that is what is missing.
    inner_field: Option<usize>,
}

impl Absence {
    fn new(reason: String) -> Self {
        Self { reason, malformed: false, inner_field: None }
    }
}

type Outcome = Result<Result<Value, Absence>, Interruption>;

/// What a field is read within.
#[derive(Clone, Copy)]
struct Scope<'s> {
    matches: &'s [Matches],
    json: Option<&'s Value>,
    earlier: Option<&'s Earlier<'s>>,
}

/// The fields already read, innermost object first.
struct Earlier<'s> {
    fields: &'s Map<String, Value>,
    outer: Option<&'s Earlier<'s>>,
}

/// A source's values at one step.
struct Values<'s> {
    items: Vec<Item<'s>>,
    /// Set if the page may yet add more.
    wait: Option<Wait>,
}

enum Item<'s> {
    Value(Cow<'s, Value>),
    Element(&'s [Matches]),
    Here,
}

impl Values<'_> {
    fn of(values: impl IntoIterator<Item = Value>) -> Self {
        Self {
            items: values.into_iter().map(|value| Item::Value(Cow::Owned(value))).collect(),
            wait: None,
        }
    }

    fn require_all(&self) -> Result<(), Interruption> {
        self.wait.map_or(Ok(()), |wait| Err(Interruption::Wait(Wait { seen: None, ..wait })))
    }
}

pub(crate) struct Evaluator<'p> {
    page: PageView<'p>,
    fields: &'p Fields,
    json_ld: &'p mut JsonLdSoFar,
    named: Vec<Option<Result<Value, Absence>>>,
    base: Option<Url>,
    /// Bytes that transforms have made. A replacement or a template can multiply its input.
    made_bytes: usize,
    pub(crate) reports: Vec<FieldReport>,
}

impl<'p> Evaluator<'p> {
    pub(crate) fn new(page: PageView<'p>, json_ld: &'p mut JsonLdSoFar) -> Self {
        let fields = &page.target.page.fields;
        let (named, reports) =
            (vec![None; fields.values.len()], vec![FieldReport::default(); fields.paths.len()]);
        Self { page, fields, json_ld, named, base: None, made_bytes: 0, reports }
    }

    /// Reads a field that stands directly on the page.
    pub(crate) fn read(&mut self, field: &Field) -> Outcome {
        self.field(field, Scope { matches: self.page.matches, json: self.page.json, earlier: None })
    }

    /// The error for a required field that has no value.
    pub(crate) fn failure(&self, field: &Field, absence: Absence) -> ReadError {
        let field = self.fields.paths[absence.inner_field.unwrap_or(field.id)].clone();
        match absence {
            Absence { malformed: true, reason, .. } => ReadError::MalformedData { field, reason },
            Absence { reason, .. } => ReadError::MissingData { field, reason },
        }
    }

    fn field(&mut self, field: &Field, scope: Scope<'_>) -> Outcome {
        let mut absence = Absence::new(String::new());
        for source in &field.sources {
            match self.source(field, source, scope)? {
                Ok(value) => {
                    self.reports[field.id].supplied_by(&source.label);
                    return Ok(Ok(value));
                }
                Err(lost) if absence.reason.is_empty() => absence = lost,
                Err(lost) => {
                    absence.reason.extend(["; ", &lost.reason]);
                    absence.malformed |= lost.malformed;
                }
            }
        }
        // A default stands in for nothing, never for something that could not be read.
        if let Some(default) = field.default.as_ref().filter(|_| !absence.malformed) {
            self.reports[field.id].supplied_by("default");
            return Ok(Ok(default.clone()));
        }
        self.reports[field.id].lost(&absence);
        Ok(Err(absence))
    }

    fn source(&mut self, field: &Field, source: &Source, scope: Scope<'_>) -> Outcome {
        let mut values = match self.input(&source.input, scope)? {
            Ok(values) => values,
            Err(cause) => return Ok(Err(cause)),
        };
        if field.is_list
            || source.steps.iter().any(|step| matches!(step.transform, Transform::Join(_)))
        {
            values.require_all()?;
        }
        let mut lost =
            values.items.is_empty().then(|| Absence::new(self.nothing_in(source, scope)));
        for step in &source.steps {
            if lost.is_none() {
                lost = self.step(source, step, &mut values, scope)?;
            }
        }

        let mut list = Vec::new();
        for (index, item) in values.items.iter().enumerate() {
            match self.item(field, source, item, scope)? {
                Ok(value) if !field.is_list => return Ok(Ok(value)),
                Ok(_) if list.len() == self.page.options.max_list_items => {
                    let field = self.fields.paths[field.id].clone();
                    return Err(ReadError::TooManyItems { field, limit: list.len() }.into());
                }
                Ok(value) => list.push(value),
                Err(mut absence)
                    if field.is_list
                        && !field.skip_incomplete
                        && (absence.malformed || absence.inner_field.is_some()) =>
                {
                    absence.reason = format!("in item {}, {}", index + 1, absence.reason);
                    return Err(self.failure(field, absence).into());
                }
                Err(absence) => drop(lost.get_or_insert(absence)),
            }
        }
        match (values.wait, lost) {
            (Some(wait), _) => Err(Interruption::Wait(wait)),
            (None, Some(lost)) if list.is_empty() => Ok(Err(lost)),
            (None, _) => Ok(Ok(list.into())),
        }
    }

    /// Fails with the reason of a named value that has none.
    fn input<'s>(
        &mut self,
        input: &'s Input,
        scope: Scope<'s>,
    ) -> Result<Result<Values<'s>, Absence>, Interruption>
    where
        'p: 's,
    {
        let PageView { target, response, .. } = self.page;
        let flat = |value: Option<&Value>| {
            let mut values = Vec::new();
            value.into_iter().for_each(|value| flatten(value, &[], &mut values));
            Values::of(values)
        };
        Ok(Ok(match input {
            Input::Item { query, reading } => read_matches(scope.matches, *query, *reading)?,
            Input::Page(query) => read_matches(self.page.matches, *query, Reading::Taken)?,
            Input::JsonLd { query, types } => self.json_ld(*query, types),
            Input::Json => Values {
                items: scope
                    .json
                    .map(|json| Item::Value(Cow::Borrowed(json)))
                    .into_iter()
                    .collect(),
                wait: None,
            },
            Input::Here => Values { items: vec![Item::Here], wait: None },
            Input::Param(name) => {
                Values::of(target.params.get(name).map(|value| value.as_str().into()))
            }
            Input::Header(name) => Values::of(
                response
                    .headers
                    .get_all(name)
                    .iter()
                    .map(|value| String::from_utf8_lossy(value.as_bytes()).into()),
            ),
            Input::Context(Context::Url) => Values::of([response.url.as_str().into()]),
            Input::Context(Context::Host) => Values::of(response.url.host_str().map(Value::from)),
            Input::Context(Context::Status) => Values::of([response.status.as_u16().into()]),
            Input::Context(Context::Locale) => Values::of(target.locale.map(Value::from)),
            Input::Const(value) => flat(Some(value)),
            Input::Field(name) => flat(
                std::iter::successors(scope.earlier, |earlier| earlier.outer)
                    .find_map(|earlier| earlier.fields.get(name)),
            ),
            Input::Value(index) => {
                let value = &self.fields.values[*index];
                if self.named[*index].is_none() {
                    self.named[*index] = Some(self.read(value)?);
                }
                match &self.named[*index] {
                    Some(Err(cause)) => {
                        let reason =
                            format!("the value `{}` is absent: {}", value.name, cause.reason);
                        return Ok(Err(Absence {
                            malformed: cause.malformed,
                            ..Absence::new(reason)
                        }));
                    }
                    known => flat(known.as_ref().and_then(|known| known.as_ref().ok())),
                }
            }
        }))
    }

    fn json_ld(&mut self, query: usize, types: &[String]) -> Values<'static> {
        let Matches { found, settled, .. } = &self.page.matches[query];
        for script in found.iter().skip(self.json_ld.scripts) {
            if let Err(error) = self.json_ld.parsed.push(script.value.as_str().unwrap_or_default())
            {
                self.json_ld.first_error.get_or_insert(error.to_string());
            }
        }
        self.json_ld.scripts = found.len();
        let complete =
            self.json_ld.parsed.nodes_of(types).take_while(|node| *settled || !node.dangling);
        let nodes =
            Values::of(complete.take(self.page.options.max_list_items + 1).map(|node| node.value));
        Values { wait: (!settled).then_some(Wait { query, seen: Some(found.len()) }), ..nodes }
    }

    fn nothing_in(&self, source: &Source, scope: Scope<'_>) -> String {
        let label = &source.label;
        match (&source.input, &self.json_ld.first_error) {
            (Input::Item { query, .. }, _)
                if scope.matches.get(*query).is_some_and(|matches| !matches.found.is_empty()) =>
            {
                format!("{label} matched, but has no such attribute")
            }
            (Input::Item { .. } | Input::Page(_), _) => format!("{label} matched nothing"),
            (Input::JsonLd { .. }, Some(error)) => {
                format!("there is no {label}, and one block is not JSON: {error}")
            }
            _ => format!("there is no {label}"),
        }
    }

    /// Applies a step, and says why if nothing is left.
    fn step(
        &mut self,
        source: &Source,
        step: &Step,
        values: &mut Values<'_>,
        scope: Scope<'_>,
    ) -> Result<Option<Absence>, Interruption> {
        let given = std::mem::take(&mut values.items);
        let lose = |what: &str| {
            Ok(Some(Absence::new(format!("{}, then {}: {what}", source.label, step.label))))
        };
        let Some(filled) = self.placeholders(&step.transform, scope)? else {
            return lose("a placeholder has no value");
        };
        let mut made = Vec::new();
        let mut first = None;
        for item in &given {
            let Item::Value(value) = item else { continue };
            let before = made.len().saturating_sub(1);
            let tidied = value
                .as_str()
                .filter(|_| step.transform.reads_text())
                .map(|text| Value::from(tidy(text, source)));
            step.transform.apply(tidied.as_ref().unwrap_or(value), &filled, &mut made);
            if !matches!(step.transform, Transform::Join(_)) {
                self.charge(&made[before..])?;
            }
            first.get_or_insert(value);
        }
        if made.is_empty() {
            let text = first.map(|value| {
                value.as_str().map_or_else(|| value.to_string(), |text| tidy(text, source).into())
            });
            return lose(&format!("nothing found in {}", quoted(&text.unwrap_or_default())));
        }
        values.items = Values::of(made).items;
        Ok(None)
    }

    fn charge(&mut self, made: &[Value]) -> Result<(), ReadError> {
        self.made_bytes += made
            .iter()
            .map(|value| size_of::<Value>() + value.as_str().map_or(0, str::len))
            .sum::<usize>();
        let limit = self.page.options.limits.captured_bytes;
        if self.made_bytes > limit {
            Err(sitely_extract::LimitError::CapturedBytes(limit).into())
        } else {
            Ok(())
        }
    }

    /// The texts of a template's named placeholders, unless one has none.
    fn placeholders(
        &mut self,
        transform: &Transform,
        scope: Scope<'_>,
    ) -> Result<Option<Vec<String>>, Interruption> {
        let Transform::Template(parts) = transform else { return Ok(Some(Vec::new())) };
        let mut texts = Vec::new();
        for part in parts {
            if let TemplatePart::Placeholder { input: Some(input), .. } = part {
                let values = self.input(input, scope)?.ok();
                let Some(Item::Value(value)) =
                    values.as_ref().and_then(|values| values.items.first())
                else {
                    return Ok(None);
                };
                texts.push(Scalar::String.text_of(value).unwrap_or_default().into_owned());
            }
        }
        Ok(Some(texts))
    }

    fn item(
        &mut self,
        field: &Field,
        source: &Source,
        item: &Item<'_>,
        scope: Scope<'_>,
    ) -> Outcome {
        match (&field.shape, item) {
            (Shape::Object(fields), Item::Here) => self.object(fields, scope),
            (Shape::Object(fields), Item::Element(matches)) => {
                self.object(fields, Scope { matches, ..scope })
            }
            (Shape::Object(fields), Item::Value(json)) => {
                // Beside a source of elements, the fields' selectors are relative, and have no element here.
                let of_elements = |source: &Source| {
                    matches!(source.input, Input::Item { reading: Reading::Element, .. })
                };
                let matches =
                    if field.sources.iter().any(of_elements) { &[] } else { scope.matches };
                self.object(fields, Scope { matches, json: Some(json), ..scope })
            }
            (Shape::Scalar(scalar), Item::Value(value)) => self.scalar(scalar, source, value),
            // A bare selector in `validate`: that it matched is its value.
            (Shape::Scalar(_), _) => Ok(Ok(true.into())),
        }
    }

    fn object(&mut self, fields: &[Field], scope: Scope<'_>) -> Outcome {
        let mut object = Map::new();
        for field in fields {
            let earlier = Earlier { fields: &object, outer: scope.earlier };
            match self.field(field, Scope { earlier: Some(&earlier), ..scope })? {
                Ok(value) => drop(object.insert(field.name.clone(), value)),
                Err(absence) if field.is_required() => {
                    return Ok(Err(Absence {
                        inner_field: absence.inner_field.or(Some(field.id)),
                        ..absence
                    }));
                }
                Err(_) => {}
            }
        }
        Ok(Ok(object.into()))
    }

    fn scalar(&mut self, scalar: &Scalar, source: &Source, value: &Value) -> Outcome {
        // A JSON number needs no notation, and must not be read by one.
        if matches!(scalar, Scalar::Json) && !value.is_string()
            || value.is_number() && scalar.accepts(value)
        {
            return Ok(Ok(value.clone()));
        }
        let malformed = |shown: &str, why: &str| {
            Ok(Err(Absence {
                malformed: true,
                ..Absence::new(format!("{}: {} {why}", source.label, quoted(shown)))
            }))
        };
        let Some(text) = scalar.text_of(value) else {
            return malformed(&value.to_string(), "is not a single value");
        };
        let text = tidy(&text, source);
        if text.trim().is_empty() {
            return Ok(Err(Absence::new(format!("{} is blank", source.label))));
        }
        if scalar.is_url() && !text.starts_with("https://") && !text.starts_with("http://") {
            self.find_base()?;
        }
        let base = self.base.as_ref().unwrap_or(&self.page.response.url);
        let text = if *scalar == Scalar::String { &text } else { text.trim() };
        scalar
            .read(text, &source.notation, base)
            .map_or_else(|why| malformed(text, &why), |value| Ok(Ok(value)))
    }

    fn find_base(&mut self) -> Result<(), Interruption> {
        if let Some(query) = self.fields.base_query.filter(|_| self.base.is_none()) {
            let found = read_matches(self.page.matches, query, Reading::Taken)?;
            found.require_all()?;
            let url = &self.page.response.url;
            let declared = self.page.matches[query]
                .found
                .first()
                .and_then(|base| url.join(base.value.as_str()?).ok());
            self.base = Some(declared.unwrap_or_else(|| url.clone()));
        }
        Ok(())
    }
}

fn read_matches(
    matches: &[Matches],
    query: usize,
    reading: Reading,
) -> Result<Values<'_>, Interruption> {
    let Some(Matches { found, settled, .. }) = matches.get(query) else {
        return Ok(Values::of([]));
    };
    let wait = (!settled).then_some(Wait { query, seen: Some(found.len()) });
    let whole = |value: Value| {
        Values { wait, ..Values::of([]) }.require_all().map(|()| Values::of([value]))
    };
    let items = match reading {
        Reading::Exists => return whole((!found.is_empty()).into()),
        Reading::Count => return whole(found.len().into()),
        Reading::Element => found.iter().map(|found| Item::Element(&found.children)).collect(),
        Reading::Taken => found
            .iter()
            .filter(|found| !found.value.is_null())
            .map(|found| Item::Value(Cow::Borrowed(&found.value)))
            .collect(),
    };
    Ok(Values { items, wait })
}

fn tidy<'t>(text: &'t str, source: &Source) -> Cow<'t, str> {
    if source.verbatim || !text.contains(char::is_whitespace) {
        return text.into();
    }
    let mut tidied = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        tidied.extend([if tidied.is_empty() { "" } else { " " }, word]);
    }
    tidied.into()
}
