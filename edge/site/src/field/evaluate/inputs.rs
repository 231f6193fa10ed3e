//! Where a source's values start from.

use std::borrow::Cow;

use serde_json::Value;
use sitely_extract::Matches;
use sitely_prose::markdown_of;

use super::{Absence, Evaluator, Interruption, Item, PageView, Scope, Values, Wait};
use crate::field::property::flatten;
use crate::field::{Context, Input, Reading, Source, TemplatePart};
use crate::scalar::Scalar;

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
        Ok(Ok(match input {
            Input::Item { query, reading: Reading::Markdown } => {
                self.find_base()?;
                let mut values = read_matches(scope.matches, *query, Reading::Taken)?;
                for item in &mut values.items {
                    let Item::Value(markup) = item else { continue };
                    let base = self.base.as_ref().unwrap_or(&response.url);
                    *markup =
                        Cow::Owned(markdown_of(markup.as_str().unwrap_or_default(), base).into());
                    self.charge(std::slice::from_ref(markup))?;
                }
                values
            }
            Input::Item { query, reading } => read_matches(scope.matches, *query, *reading)?,
            Input::Page(query) => read_matches(self.page.matches, *query, Reading::Taken)?,
            Input::JsonLd { query, types } => self.json_ld(*query, *types),
            Input::Main { nodes, clues } => match self.input(nodes, scope)? {
                Ok(nodes) => self.main_nodes(nodes, *clues),
                absent => return Ok(absent),
            },
            Input::State(index) => match self.page.whole.states.get(*index) {
                Some(Err(why)) => {
                    return Ok(Err(Absence::malformed(format!(
                        "the script's data is broken: {why}"
                    ))));
                }
                state => Values::borrowing(state.and_then(|state| state.as_ref().ok()?.as_ref())),
            },
            Input::Json => Values::borrowing(scope.json),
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
            Input::Const(value) => Values::borrowing(items_of(Some(value))),
            Input::Field(name) => Values::borrowing(items_of(scope.earlier_field(name))),
            Input::Function { function, follow_ups } => {
                match self.call(function, *follow_ups, scope)? {
                    Ok(value) => Values::of(items_of(Some(&value)).into_iter().cloned()),
                    Err(absence) => return Ok(Err(absence)),
                }
            }
            Input::Value(index) => {
                let (value, known) = (&self.fields.values[*index], &self.known.values[*index]);
                if known.get().is_none() {
                    _ = known.set(self.read(value)?);
                }
                match known.get() {
                    Some(Err(cause)) => {
                        let reason =
                            format!("the value `{}` is absent: {}", value.name, cause.reason);
                        return Ok(Err(Absence {
                            malformed: cause.malformed,
                            ..Absence::new(reason)
                        }));
                    }
                    known => {
                        Values::borrowing(items_of(known.and_then(|known| known.as_ref().ok())))
                    }
                }
            }
        }))
    }

    fn json_ld(&mut self, query: usize, types: usize) -> Values<'p> {
        let Matches { found, settled, .. } = &self.page.matches[query];
        for (index, script) in found.iter().enumerate().skip(self.memo.json_ld.scripts) {
            if let Err(error) =
                self.memo.json_ld.parsed.push(script.value.as_str().unwrap_or_default())
            {
                self.memo.json_ld.broken.push((index, error.to_string()));
            }
        }
        self.memo.json_ld.scripts = found.len();
        let nodes = Values::borrowing(self.known.json_ld[types].get_or_init(|| {
            let all = self.memo.json_ld.parsed.nodes_of(&self.page.questions.json_ld[types]);
            let complete = all.take_while(|node| *settled || !node.dangling);
            complete.take(self.page.options.max_list_items + 1).map(|node| node.value).collect()
        }));
        Values { wait: (!settled).then_some(Wait { query, seen: Some(found.len()) }), ..nodes }
    }

    pub(super) fn nothing_in(&self, source: &Source, scope: Scope<'_>) -> Absence {
        let label = &source.label;
        let input =
            if let Input::Main { nodes, .. } = &source.input { nodes } else { &source.input };
        Absence::new(match input {
            Input::Item { query, .. }
                if let Some(found) =
                    scope.matches.get(*query).and_then(|matches| matches.found.first()) =>
            {
                format!(
                    "{label} matched, but has no {}",
                    if found.value.is_null() { "such attribute" } else { "rows" }
                )
            }
            Input::Item { .. } | Input::Page(_) => format!("{label} matched nothing"),
            Input::JsonLd { query, types }
                if let [(_, first), ..] = &self.memo.json_ld.broken[..] =>
            {
                let types = &self.page.questions.json_ld[*types];
                // A broken block that is plainly of another type would not have held it.
                let could_hold_it = self.memo.json_ld.broken.iter().any(|(index, _)| {
                    let block =
                        self.page.matches[*query].found[*index].value.as_str().unwrap_or_default();
                    let declared =
                        block.split("@type").skip(1).filter_map(|rest| rest.split_once([',', '}']));
                    !block.trim().is_empty()
                        && (declared.count() == 0 || types.iter().any(|name| block.contains(name)))
                });
                let reason = format!("there is no {label}, and one block is not JSON: {first}");
                return Absence { malformed: could_hold_it, ..Absence::new(reason) };
            }
            _ => format!("there is no {label}"),
        })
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

/// A list's items, or else the value itself.
fn items_of(value: Option<&Value>) -> Vec<&Value> {
    let mut items = Vec::new();
    value.into_iter().for_each(|value| flatten(value, &[], &mut items));
    items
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
        Reading::Taken | Reading::Markdown => found
            .iter()
            .filter(|found| !found.value.is_null())
            // Only a table's rows are a list.
            .flat_map(|found| {
                found.value.as_array().map_or(std::slice::from_ref(&found.value), Vec::as_slice)
            })
            .map(|value| Item::Value(Cow::Borrowed(value)))
            .collect(),
    };
    Ok(Values { items, wait })
}
