//! Turns matches into field values.
//!
//! Evaluation can start while the page is still arriving. It then stops at the first answer that is
//! not settled, and says what it is waiting for.

mod call;
mod conversion;
mod inputs;
mod main_node;
mod memo;
mod meter;

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde_json::{Map, Value};
use sitely_extract::{Matches, Tree};
use url::Url;

pub(crate) use self::memo::{Known, Memo};
use super::view::{Earlier, PageView, Scope};
use super::{Fetch, Field, FieldReport, Fields, Input, Reading, Shape, Source, Transform};
use crate::follow_up::PAST_THE_LIMIT;
use crate::{Document, ReadError, Request, quoted};

/// How many of a step's values a trace keeps.
const TRACED_VALUES: usize = 3;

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
    /// A follow-up's index and request.
    Fetch(Box<(usize, Request)>),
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

    fn malformed(reason: String) -> Self {
        Self { malformed: true, ..Self::new(reason) }
    }
}

type Outcome = Result<Result<Value, Absence>, Interruption>;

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

impl<'s> Values<'s> {
    fn borrowing(values: impl IntoIterator<Item = &'s Value>) -> Self {
        Self {
            items: values.into_iter().map(|value| Item::Value(Cow::Borrowed(value))).collect(),
            wait: None,
        }
    }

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
    memo: &'p mut Memo,
    /// Built when a function first runs.
    tree: Option<Tree>,
    known: &'p Known,
    base: Option<Url>,
    /// Bytes that transforms have made. A replacement or a template can multiply its input.
    made_bytes: usize,
    pub(crate) reports: Vec<FieldReport>,
    /// The fields whose follow-ups were past the limit, by id.
    pub(crate) left_out: BTreeSet<usize>,
}

impl<'p> Evaluator<'p> {
    pub(crate) fn new(
        page: PageView<'p>,
        fields: &'p Fields,
        memo: &'p mut Memo,
        known: &'p Known,
    ) -> Self {
        let reports = vec![FieldReport::default(); fields.paths.len()];
        Self {
            page,
            fields,
            memo,
            tree: None,
            known,
            base: None,
            made_bytes: 0,
            reports,
            left_out: BTreeSet::new(),
        }
    }

    /// Reads a field that stands directly on the page.
    pub(crate) fn read(&mut self, field: &Field) -> Outcome {
        self.field(
            field,
            Scope { matches: self.page.matches, json: self.page.whole.json, earlier: None },
        )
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
        let outcome = match &field.fetch {
            Some(fetch) => self.follow_up(field, fetch, scope),
            None => self.first_usable(field, scope),
        }?;
        self.meter_bytes(|| size_of::<Value>() + field.name.len())?;
        field.default.as_ref().map_or(Ok(()), |default| self.meter_result(default))?;
        Ok(outcome)
    }

    /// Reads a field from the response to its own request.
    fn follow_up(&mut self, field: &Field, fetch: &Fetch, scope: Scope<'_>) -> Outcome {
        let filled = fetch.request.fill(&mut |template| {
            let texts = self.placeholders(template, scope).map_err(Some)?.ok_or(None)?;
            self.meter_bytes(|| meter::template_weight(template, 0, &texts))
                .map_err(|error| Some(error.into()))?;
            Ok(texts)
        });
        let (text, contents) = match filled {
            Ok((url, contents)) => (url.unwrap_or_default(), contents),
            Err(Some(interruption)) => return Err(interruption),
            Err(None) => {
                let absence = Absence::new("a placeholder in `fetch` has no value".to_owned());
                return Ok(self.without_value(field, absence));
            }
        };
        let accept = self.fields.follow_ups[fetch.index].accept();
        let followed =
            self.page.followed(fetch.index, &text, |url| Request::new(url, accept, contents));
        let followed = followed.map_err(Interruption::Fetch)?;
        let document @ Document { response, matches, .. } = match followed {
            Ok(document) => document,
            Err(cause) => {
                self.left_out.extend((cause == PAST_THE_LIMIT).then_some(field.id));
                let reason = format!("the follow-up request for {} failed: {cause}", quoted(&text));
                return Ok(self.without_value(field, Absence::malformed(reason)));
            }
        };
        let (questions, whole, mut memo) =
            (&self.fields.follow_ups[fetch.index], document.whole(), Memo::default());
        let known = Known::new(self.fields, questions);
        let mut inner = Evaluator::new(
            PageView { questions, response, matches, whole, ..self.page },
            self.fields,
            &mut memo,
            &known,
        );
        (inner.reports, inner.made_bytes, inner.memo.work) =
            (std::mem::take(&mut self.reports), self.made_bytes, self.memo.work);
        let outcome =
            inner.first_usable(field, Scope { matches, json: whole.json, earlier: scope.earlier });
        (self.reports, self.made_bytes, self.memo.work) =
            (inner.reports, inner.made_bytes, inner.memo.work);
        outcome
    }

    fn first_usable(&mut self, field: &Field, scope: Scope<'_>) -> Outcome {
        let mut absence = Absence::new(String::new());
        for source in &field.sources {
            match self.source(field, source, scope)? {
                Ok(value) => {
                    self.reports[field.id].supplied_by(&source.label);
                    return Ok(Ok(value));
                }
                // An object that was found and lacks a field says more than all that was not found.
                Err(_) if absence.inner_field.is_some() => {}
                Err(lost) if absence.reason.is_empty() || lost.inner_field.is_some() => {
                    absence = Absence { malformed: absence.malformed || lost.malformed, ..lost }
                }
                Err(lost) => {
                    absence.reason.extend(["; ", &lost.reason]);
                    absence.malformed |= lost.malformed;
                }
            }
        }
        Ok(self.without_value(field, absence))
    }

    fn without_value(&mut self, field: &Field, absence: Absence) -> Result<Value, Absence> {
        // A default stands in for nothing, never for something that could not be read.
        if let Some(default) = field.default.as_ref().filter(|_| !absence.malformed) {
            self.reports[field.id].supplied_by("default");
            return Ok(default.clone());
        }
        self.reports[field.id].lost(&absence.reason, absence.malformed);
        Err(absence)
    }

    fn source(&mut self, field: &Field, source: &Source, scope: Scope<'_>) -> Outcome {
        let mut values = match self.input(&source.input, scope)? {
            Ok(values) => values,
            Err(cause) => return Ok(Err(cause)),
        };
        self.meter_input(&values)?;
        if field.is_list
            || source.steps.iter().any(|step| matches!(step.transform, Transform::Join(_)))
        {
            values.require_all()?;
        }
        let mut lost = values.items.is_empty().then(|| self.nothing_in(source, scope));
        self.trace(field, &source.label, &values);
        for step in &source.steps {
            if lost.is_none() {
                lost = self.step(field, source, step, &mut values, scope)?;
                self.trace(field, &step.label, &values);
            }
        }

        let mut list = Vec::new();
        for (index, item) in values.items.iter().enumerate() {
            match self.item(field, source, item, scope)? {
                Ok(Value::Object(object)) if field.skip_empty && object.is_empty() => {
                    lost.get_or_insert_with(|| {
                        Absence::new(format!("{} has none of its fields", source.label))
                    });
                }
                Ok(value) if !field.is_list => return Ok(Ok(value)),
                Ok(_) if list.len() == self.page.options.max_list_items => {
                    let field = self.fields.paths[field.id].clone();
                    return Err(ReadError::TooManyItems { field, limit: list.len() }.into());
                }
                Ok(value) => list.push(value),
                Err(mut absence)
                    if field.is_list
                        && !field.skip_incomplete
                        && !self.page.options.lenient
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

    fn trace(&mut self, field: &Field, label: &str, values: &Values<'_>) {
        let report = &mut self.reports[field.id];
        if self.page.options.trace && report.present + report.absent == 0 {
            let shown = values.items.iter().take(TRACED_VALUES).map(|item| match item {
                Item::Value(value) => value.clone().into_owned(),
                Item::Element(_) | Item::Here => Value::Null,
            });
            report.steps.push((label.to_owned(), shown.collect()));
        }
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
            (Shape::Scalar(scalar), Item::Value(value)) => {
                self.meter_result(value)?;
                self.scalar(scalar, source, value)
            }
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
                Err(absence) if field.is_required() && !self.page.options.lenient => {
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
}
