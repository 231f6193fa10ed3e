//! Reads the examples with many fields at once.

use serde_json::{Map, Value, json};
use sitely_site::{Definition, Driver, ReadOptions};

use super::error::LearnError;
use super::example::Example;
use crate::page::limits;

/// A page reads no more.
const MAX_STATES: usize = 4;
/// A field that gives nothing must not fail the others.
pub(super) const OPTIONAL: f64 = 0.9;

/// Fields to try, by number.
#[derive(Default)]
pub(super) struct Trial {
    fields: Vec<Value>,
    states: Vec<Value>,
}

/// What each field gave on each example. Null stands for nothing.
pub(super) struct Results(Vec<Value>);

impl Results {
    pub(super) fn of(&self, field: usize) -> Vec<&Value> {
        self.0.iter().map(|data| &data[format!("f{field}")]).collect()
    }
}

impl Trial {
    /// Returns its number.
    pub(super) fn add(&mut self, mut field: Value) -> usize {
        if let Some(state) = field.get("state").filter(|state| !self.states.contains(state)) {
            self.states.push(state.clone());
        }
        field["presence"] = OPTIONAL.into();
        self.fields.push(field);
        self.fields.len() - 1
    }

    pub(super) fn run(&self, examples: &[Example]) -> Result<Results, LearnError> {
        let read = |example: &Example| {
            let mut data = Map::new();
            for batch in 0..self.states.len().div_ceil(MAX_STATES).max(1) {
                let batch_of = |field: &Value| {
                    self.states.iter().position(|own| *own == field["state"]).unwrap_or_default()
                        / MAX_STATES
                };
                let own =
                    self.fields.iter().enumerate().filter(|(_, field)| batch_of(field) == batch);
                let fields: Value = own
                    .map(|(number, field)| (format!("f{number}"), field.clone()))
                    .chain([("none".to_owned(), json!({"const": 0}))])
                    .collect();
                let mut read = read(example, json!({"all": {"fields": fields}}))?;
                data.append(read["all"].as_object_mut().unwrap_or(&mut Map::new()));
            }
            Ok(data.into())
        };
        examples.iter().map(read).collect::<Result<_, _>>().map(Results)
    }
}

/// Those of the `resources` that the example gives. A field that does not compile is left out.
pub(super) fn read(example: &Example, mut resources: Value) -> Result<Value, LearnError> {
    let (url, unreadable) = (&example.response.url, |why: String| LearnError::Unreadable(why));
    for resource in resources.as_object_mut().into_iter().flat_map(Map::values_mut) {
        (resource["page"], resource["ttl"]) = ("page".into(), "daily".into());
    }
    let format = if example.json().is_some() { "json" } else { "html" };
    let compile = |resources: &Value| {
        let site = json!({"id": "trial", "name": "Trial", "version": "1.0.0", "platform": true});
        let page = json!({"url": ["/", "/:path*"], "format": format, "validate": {"const": true}});
        Definition::from_value(
            json!({"site": site, "pages": {"page": page}, "resources": resources}),
        )
        .compile()
    };
    let site = compile(&resources).or_else(|mistakes| {
        for name in mistakes
            .0
            .iter()
            .filter_map(|own| own.key.strip_prefix("resources.all.fields.")?.split('.').next())
        {
            resources["all"]["fields"].as_object_mut().map(|fields| fields.shift_remove(name));
        }
        compile(&resources)
    });
    let site = site.map_err(|mistakes| unreadable(mistakes.to_string()))?;
    let mut options = ReadOptions::default();
    (options.lenient, options.driver, options.limits) = (true, Driver::Tree, limits());
    let target = site.target(url.clone(), None).map_err(|error| unreadable(error.to_string()))?;
    let page = target.read(&example.response, options).run(&example.body);
    Ok(page.map_err(|error| unreadable(format!("{url} cannot be read: {error}")))?.data.into())
}
