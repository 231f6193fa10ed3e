//! One run of learning, from its examples to its fields.

use serde_json::{Map, Value, json};

use super::candidate::{Candidate, merged, shortlist};
use super::choice::{self, Tried, Wanted, type_keys};
use super::error::LearnError;
use super::example::{Example, Sample};
use super::places::Hint;
use super::rows::{self, Column, Rows};
use super::trial::{OPTIONAL, Results, Trial};
use super::{lists, offer, singles, validate};
use crate::value::{Kind, Sought};

/// Sources are proposed from the latest few examples, and tried on all.
const EXAMPLES_SEARCHED: usize = 3;

/// Pages of one kind.
pub struct Lesson {
    /// The newest is last.
    pub examples: Vec<Example>,
    /// The field that no such page is without. The others are optional.
    pub required: Option<String>,
}

/// The keys of a page and its resource.
#[derive(Debug, Default)]
pub struct Learned {
    /// Whether the pages are JSON.
    pub is_json: bool,
    /// The page's `validate`.
    pub validate: Value,
    /// The base schema, if the page offers one and no value was named.
    pub extends: Option<&'static str>,
    /// By name. That of an object's field has a dot in it.
    pub fields: Vec<(String, Value)>,
}

/// A field's candidates, by their numbers in the trial.
enum Proposals {
    Values(Vec<(usize, Candidate)>),
    Rows(Vec<(usize, Rows)>),
}

struct Search<'s> {
    lesson: &'s Lesson,
    samples: Vec<Sample<'s>>,
}

impl Lesson {
    /// Finds sources that give the wanted values on every example. If none are wanted, it takes what the last offers.
    ///
    /// # Errors
    /// A value is not in its page, no source fits all the examples, or a page cannot be read.
    pub fn learn(mut self) -> Result<Learned, LearnError> {
        self.examples.iter().try_for_each(Example::check_names)?;
        let is_open = self.examples.iter().all(|example| example.wants.is_empty());
        let Some(last) = self.examples.last_mut().filter(|_| is_open) else {
            return self.learn_wanted(false);
        };
        let tree = last.tree()?;
        let sample = Sample::new(last, &tree);
        let (extends, tables, advice) =
            (offer::base_schema(&sample)?, offer::tables(&sample.page), sample.script_advice());
        let title = if extends.is_some() || !advice.is_empty() {
            Vec::new()
        } else {
            offer::title(&sample.page)
        };
        last.wants = [title, offer::main_list(&sample)].concat();
        self.required = Some("title".to_owned());
        let mut learned = self.learn_wanted(true)?;
        learned.fields.extend(tables);
        if let Some(base) = extends {
            (learned.extends, learned.validate) = (extends, json!({"extends": base}));
        } else if learned.fields.is_empty() {
            return Err(LearnError::Nothing(advice));
        }
        Ok(learned)
    }

    fn learn_wanted(&self, skips_failures: bool) -> Result<Learned, LearnError> {
        let searched = &self.examples[self.examples.len().saturating_sub(EXAMPLES_SEARCHED)..];
        let trees = searched.iter().map(Example::tree).collect::<Result<Vec<_>, _>>()?;
        let search = Search {
            lesson: self,
            samples: searched
                .iter()
                .zip(&trees)
                .map(|(example, tree)| Sample::new(example, tree))
                .collect(),
        };
        let mut trial = Trial::default();
        let proposals: Vec<_> = self
            .names("")
            .into_iter()
            .map(|name| (name, search.propose(name, &mut trial)))
            .collect();
        let conditions = search.samples.iter().flat_map(validate::candidates);
        let conditions: Vec<_> = conditions
            .map(|own| {
                (
                    trial.add(merged(&[
                        &own,
                        &json!({"type": if own.get("css").is_some() { "boolean" } else { "json" }}),
                    ])),
                    own,
                )
            })
            .collect();
        let results = trial.run(&self.examples)?;

        let mut learned = Learned {
            is_json: self.examples.iter().all(|example| example.json().is_some()),
            ..Learned::default()
        };
        let mut faults = Vec::new();
        for (name, proposals) in proposals {
            match proposals.and_then(|own| search.settle(name, &own, &results)) {
                Ok(field) => learned.fields.push((name.trim_end_matches("[]").to_owned(), field)),
                Err(fault) => faults.push(fault),
            }
        }
        if !faults.is_empty() && !skips_failures {
            return Err(LearnError::Fields(faults));
        }
        let holds =
            |number: usize| results.of(number).iter().all(|got| !got.is_null() && **got != false);
        let holding: Vec<_> =
            conditions.iter().filter(|(number, _)| holds(*number)).map(|(_, own)| own).collect();
        // Without anything more telling, the page has to have its first field.
        let first =
            || learned.fields.first().map_or(json!("html"), |(_, field)| as_condition(field));
        learned.validate = validate::written(&holding).unwrap_or_else(first);
        Ok(learned)
    }

    /// The wanted fields, or the columns of the list `within`. The name of a list ends with `[]`.
    fn names(&self, within: &str) -> Vec<&str> {
        let mut names = Vec::new();
        for (name, _) in self.examples.iter().flat_map(|example| &example.wants) {
            let name = match within {
                "" => Some(name.find("[]").map_or(&**name, |end| &name[..end + 2])),
                list => name.strip_prefix(list).and_then(|rest| rest.strip_prefix('.')),
            };
            names.extend(name.filter(|name| !names.contains(name)));
        }
        names
    }

    fn wanted(&self, name: &str) -> Vec<Wanted<'_>> {
        self.examples.iter().map(|example| (&example.response.url, example.values(name))).collect()
    }

    fn kinds(&self, name: &str) -> Vec<(u32, Kind)> {
        Kind::of(
            name,
            &self.wanted(name).into_iter().flat_map(|(_, values)| values).collect::<Vec<_>>(),
        )
    }
}

impl Search<'_> {
    fn propose(&self, name: &str, trial: &mut Trial) -> Result<Proposals, String> {
        let columns = self.lesson.names(name);
        if columns.is_empty() {
            let list = if name.ends_with("[]") {
                json!({"list": true, "skip_incomplete": true})
            } else {
                json!({})
            };
            let all = self
                .samples
                .iter()
                .map(|sample| self.values_in(sample, name))
                .collect::<Result<Vec<_>, _>>()?;
            let numbered = |own: Candidate| {
                (trial.add(merged(&[&own.source, &list, &type_keys(own.kind)])), own)
            };
            return Ok(Proposals::Values(all.into_iter().flatten().map(numbered).collect()));
        }
        let kinds: Vec<_> =
            columns.iter().map(|column| self.lesson.kinds(&format!("{name}.{column}"))).collect();
        let mut all = Vec::new();
        for sample in &self.samples {
            let columns = columns.iter().zip(&kinds).map(|(own, kinds)| Column {
                name: own,
                kinds,
                values: sample.example.values(&format!("{name}.{own}")),
            });
            let columns: Vec<_> = columns.filter(|column| !column.values.is_empty()).collect();
            let own = rows::candidates(sample, name, &columns);
            if own.is_empty() && !columns.is_empty() {
                columns.iter().try_for_each(|column| {
                    self.values_in(sample, &format!("{name}.{}", column.name)).map(drop)
                })?;
                return Err(format!(
                    "{name}: its first values are not in one item of a list on {}; give each field of one item, and then of the next",
                    sample.url()
                ));
            }
            all.extend(own);
        }
        let numbered = |rows: Rows| {
            let cell = |own: &Candidate| {
                merged(&[&own.source, &type_keys(own.kind), &json!({"presence": OPTIONAL})])
            };
            let cells = rows.columns.iter().flat_map(|(name, all)| {
                all.iter()
                    .enumerate()
                    .map(move |(index, own)| (format!("{name}_{index}"), cell(own)))
            });
            (trial.add(merged(&[&rows.source, &json!({"fields": cells.collect::<Value>()})])), rows)
        };
        Ok(Proposals::Rows(all.into_iter().map(numbered).collect()))
    }

    /// The candidates that one example proposes for a value or a list of values.
    fn values_in(&self, sample: &Sample<'_>, name: &str) -> Result<Vec<Candidate>, String> {
        let (values, hint, mut all) = (sample.example.values(name), Hint::new(name), Vec::new());
        let [first, rest @ ..] = &values[..] else { return Ok(all) };
        let kinds = self.lesson.kinds(name);
        for (extra, kind) in &kinds {
            let sought =
                |text| Sought::new(text, *kind, sample.url()).in_list(name.ends_with("[]"));
            let own = match name.ends_with("[]") {
                true => lists::candidates(
                    sample,
                    &sought(first),
                    rest.last().map(|last| sought(last)).as_ref(),
                    &hint,
                ),
                false => singles::candidates(sample, &sought(first), &hint),
            };
            all.extend(own.into_iter().map(|own| Candidate { cost: own.cost + extra, ..own }));
        }
        let is_there = |value: &str| {
            kinds.iter().any(|(_, kind)| {
                !singles::candidates(sample, &Sought::new(value, *kind, sample.url()), &hint)
                    .is_empty()
            })
        };
        match values.iter().find(|value| (all.is_empty() || *value != first) && !is_there(value)) {
            Some(value) => Err(sample.lacks(name, value)),
            None => Ok(shortlist(all)),
        }
    }

    fn settle(
        &self,
        name: &str,
        proposals: &Proposals,
        results: &Results,
    ) -> Result<Value, String> {
        let optional = |is_steady: bool| match self.lesson.required.as_deref()
            == Some(name.trim_end_matches("[]"))
            && is_steady
        {
            true => json!({}),
            false if name.ends_with("[]") => json!({"default": []}),
            false => json!({"presence": OPTIONAL}),
        };
        let field = match proposals {
            Proposals::Values(all) => {
                let wanted = self.lesson.wanted(name);
                let got = |number| results.of(number).into_iter().cloned().collect();
                let tried: Vec<_> = all
                    .iter()
                    .filter_map(|(number, own)| Tried::new(own, got(*number), &wanted))
                    .collect();
                choice::choose(&tried).map(|sources| {
                    choice::written(
                        &sources,
                        name.ends_with("[]"),
                        &optional(choice::is_steady(&sources)),
                    )
                })
            }
            Proposals::Rows(all) => {
                let settled = all.iter().filter_map(|(number, rows)| {
                    self.settle_rows(name, rows, &results.of(*number))
                });
                settled.min_by_key(|(cost, ..)| *cost).map(|(_, source, fields)| {
                    merged(&[
                        source,
                        &optional(true),
                        &json!({"skip_incomplete": true, "fields": fields}),
                    ])
                })
            }
        };
        field.ok_or_else(|| match self.lesson.examples.len() {
            1 => format!("{name}: no source gives just these values; check them against the page, or write this field yourself"),
            count => format!("{name}: no source gives the right values on all {count} pages; check them, or use --resource for another kind of page"),
        })
    }

    /// The list's cost, its source and its items' fields. An item has to have the first of them.
    fn settle_rows<'r>(
        &self,
        name: &str,
        rows: &'r Rows,
        got: &[&Value],
    ) -> Option<(u32, &'r Value, Map<String, Value>)> {
        let (mut cost, mut fields) = (rows.cost * rows.columns.len() as u32, Map::new());
        for (column, candidates) in &rows.columns {
            let wanted = self.lesson.wanted(&format!("{name}.{column}"));
            let tried = candidates.iter().enumerate().filter_map(|(index, own)| {
                let cells = |list: &&Value| {
                    list.as_array()
                        .into_iter()
                        .flatten()
                        .map(|item| item[format!("{column}_{index}")].clone())
                        .collect::<Vec<_>>()
                };
                let all: Vec<_> = got.iter().flat_map(cells).collect();
                let mut tried =
                    Tried::new(own, got.iter().map(|list| cells(list).into()).collect(), &wanted)?;
                tried.cost += (8 * all.iter().filter(|cell| cell.is_null()).count()
                    / all.len().max(1)) as u32;
                Some(tried).filter(|tried| tried.missed.is_empty())
            });
            let best = tried.min_by_key(|own| own.cost)?;
            cost += best.cost;
            let more = if fields.is_empty() { json!({}) } else { json!({"presence": OPTIONAL}) };
            fields.insert(column.clone(), choice::written(&[&best], false, &more));
        }
        (fields.len() == self.lesson.names(name).len()).then_some((cost, &rows.source, fields))
    }
}

/// A field's sources, without what makes it optional or a list of objects.
fn as_condition(field: &Value) -> Value {
    match field {
        Value::Array(_) => json!({"from": field}),
        _ if field.get("each").is_some() => field["each"].clone(),
        _ => {
            let mut condition = field.clone();
            for key in ["presence", "default", "list", "fields", "skip_incomplete"] {
                condition.as_object_mut().map(|keys| keys.shift_remove(key));
            }
            condition
        }
    }
}
