//! From TOML files to one definition, remembering where each key stood.

use std::collections::HashMap;

use serde_json::{Map, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Definition, Mistake, Mistakes};
use crate::entry::key_path;

/// The tables that several files can add entries to.
const SHARED_TABLES: [&str; 3] = ["pages", "resources", "values"];

impl Definition {
    /// Merges `site.toml` and its segments, given as names and contents.
    ///
    /// # Errors
    /// A file is not TOML, or two files declare the same thing.
    pub fn from_toml(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Self, Mistakes> {
        let mut merged = Map::new();
        let mut merger = Merger::default();
        for (name, text) in files {
            let file = File { name: name.as_ref(), text: text.as_ref() };
            merger.locations.entry(String::new()).or_insert_with(|| file.locate(0));
            match DeTable::parse(file.text) {
                Ok(table) => merger.merge(&mut merged, "", table.get_ref(), file),
                Err(error) => {
                    let location = file.locate(error.span().map_or(0, |span| span.start));
                    merger.mistakes.extend(Mistakes::one(Some(location), error.message()).0);
                }
            }
        }
        if !merger.mistakes.is_empty() {
            return Err(Mistakes(merger.mistakes));
        }
        Ok(Self::written(merged.into(), merger.locations))
    }
}

#[derive(Clone, Copy)]
struct File<'f> {
    name: &'f str,
    text: &'f str,
}

impl File<'_> {
    fn locate(self, offset: usize) -> String {
        let before = self.text.get(..offset).unwrap_or_default();
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        format!("{}:{}:{column}", self.name, before.matches('\n').count() + 1)
    }
}

#[derive(Default)]
struct Merger {
    locations: HashMap<String, String>,
    mistakes: Vec<Mistake>,
}

impl Merger {
    fn merge(
        &mut self,
        merged: &mut Map<String, Value>,
        path: &str,
        table: &DeTable<'_>,
        file: File<'_>,
    ) {
        for (key, value) in table {
            let (path, location) = (key_path(path, key.get_ref()), file.locate(key.span().start));
            match (merged.get_mut(key.get_ref().as_ref()), value.get_ref()) {
                (None, _) => {
                    self.locations.insert(path.clone(), location);
                    merged.insert(key.get_ref().to_string(), self.convert(&path, value, file));
                }
                (Some(Value::Object(earlier)), DeValue::Table(more))
                    if SHARED_TABLES.contains(&path.as_str()) =>
                {
                    self.merge(earlier, &path, more, file);
                }
                (Some(Value::Array(earlier)), DeValue::Array(more)) if path == "check_response" => {
                    self.extend(earlier, &path, more, file);
                }
                (Some(_), _) => {
                    let message = format!("this is already declared at {}", self.locations[&path]);
                    self.mistakes.push(Mistake { location: Some(location), key: path, message });
                }
            }
        }
    }

    fn extend(
        &mut self,
        list: &mut Vec<Value>,
        path: &str,
        items: &[Spanned<DeValue<'_>>],
        file: File<'_>,
    ) {
        for item in items {
            let path = format!("{path}[{}]", list.len());
            list.push(self.convert(&path, item, file));
            self.locations.insert(path, file.locate(item.span().start));
        }
    }

    fn convert(&mut self, path: &str, value: &Spanned<DeValue<'_>>, file: File<'_>) -> Value {
        let converted = match value.get_ref() {
            // A multi-line string keeps the file's own line ends.
            DeValue::String(text) if file.text.contains("\r\n") => {
                Some(text.replace("\r\n", "\n").into())
            }
            DeValue::String(text) => Some(text.as_ref().into()),
            DeValue::Boolean(flag) => Some((*flag).into()),
            DeValue::Datetime(datetime) => Some(datetime.to_string().into()),
            DeValue::Integer(integer) => {
                i64::from_str_radix(integer.as_str(), integer.radix()).ok().map(Value::from)
            }
            DeValue::Float(float) => {
                float.as_str().parse().ok().and_then(serde_json::Number::from_f64).map(Value::from)
            }
            DeValue::Array(items) => {
                let mut list = Vec::new();
                self.extend(&mut list, path, items, file);
                Some(list.into())
            }
            DeValue::Table(table) => {
                let mut map = Map::new();
                self.merge(&mut map, path, table, file);
                Some(map.into())
            }
        };
        converted.unwrap_or_else(|| {
            let (location, message) =
                (Some(file.locate(value.span().start)), "the number is out of range".to_owned());
            self.mistakes.push(Mistake { location, key: path.to_owned(), message });
            Value::Null
        })
    }
}
