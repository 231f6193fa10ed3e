//! Where a source's values start from.

use std::borrow::Cow;

use serde_json::Value;
use sitely_extract::{JsonLd, Matches};

use super::{Absence, Evaluator, Interruption, Item, PageView, Scope, Values, Wait};
use crate::field::step::flatten;
use crate::field::{Context, Input, Reading, Source, TemplatePart};
use crate::scalar::Scalar;

#[derive(Default)]
pub(super) struct JsonLdSoFar {
    parsed: JsonLd,
    scripts: usize,
    first_error: Option<String>,
}

impl<'p> Evaluator<'p> {
    /// Fails with the reason of a named value that has none.
    pub(super) fn input<'s>(
        &mut self,
        input: &'s Input,
        scope: Scope<'s>,
    ) -> Result<Result<Values<'s>, Absence>, Interruption>
    where
        'p: 's,
    {
        let PageView { params, locale, response, .. } = self.page;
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
            Input::Param(name) => Values::of(params.get(name).map(|value| value.as_str().into())),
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
            Input::Context(Context::Locale) => Values::of(locale.map(Value::from)),
            Input::Const(value) => flat(Some(value)),
            Input::Field(name) => flat(scope.earlier_field(name)),
            Input::Function { function, follow_ups } => {
                match self.call(function, *follow_ups, scope)? {
                    Ok(value) => flat(Some(&value)),
                    Err(absence) => return Ok(Err(absence)),
                }
            }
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
        for script in found.iter().skip(self.memo.json_ld.scripts) {
            if let Err(error) =
                self.memo.json_ld.parsed.push(script.value.as_str().unwrap_or_default())
            {
                self.memo.json_ld.first_error.get_or_insert(error.to_string());
            }
        }
        self.memo.json_ld.scripts = found.len();
        let complete =
            self.memo.json_ld.parsed.nodes_of(types).take_while(|node| *settled || !node.dangling);
        let nodes =
            Values::of(complete.take(self.page.options.max_list_items + 1).map(|node| node.value));
        Values { wait: (!settled).then_some(Wait { query, seen: Some(found.len()) }), ..nodes }
    }

    pub(super) fn nothing_in(&self, source: &Source, scope: Scope<'_>) -> String {
        let label = &source.label;
        match (&source.input, &self.memo.json_ld.first_error) {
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

    /// The texts of a template's named placeholders, unless one has none.
    pub(super) fn placeholders(
        &mut self,
        parts: &[TemplatePart],
        scope: Scope<'_>,
    ) -> Result<Option<Vec<String>>, Interruption> {
        let mut texts = Vec::new();
        for part in parts {
            if let TemplatePart::Placeholder { input: Some(input), .. } = part {
                let values = self.input(input, scope)?.ok();
                values.as_ref().map_or(Ok(()), |values| self.meter_input(values))?;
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

    pub(super) fn find_base(&mut self) -> Result<(), Interruption> {
        if let Some(query) = self.page.questions.base_query.filter(|_| self.base.is_none()) {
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
