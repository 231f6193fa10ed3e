//! Reads a definition's values while noting every mistake, so that one run reports them all.
//!
//! A reader returns `None` only after it has noted why.

use std::cell::RefCell;
use std::fmt::Display;

use serde_json::Value;

use crate::field::Function;

/// Key paths and messages.
pub(crate) type MistakeLog = RefCell<Vec<(String, String)>>;

/// A value in a definition, which knows where it stands.
#[derive(Clone)]
pub(crate) struct Entry<'d> {
    pub(crate) value: &'d Value,
    path: String,
    log: &'d MistakeLog,
    functions: &'d [Function],
}

/// The path of `key` within the table at `path`.
pub(crate) fn key_path(path: &str, key: &str) -> String {
    if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") }
}

/// The end of a message about an unknown name: the nearest known one, or else all of them.
pub(crate) fn suggest<'k>(unknown: &str, known: impl IntoIterator<Item = &'k str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let distance = |name: &str| strsim::osa_distance(&unknown.to_lowercase(), name);
    // A slip is less likely in the first letter.
    match known.iter().min_by_key(|name| (distance(name), name.get(..1) != unknown.get(..1))) {
        Some(nearest) if distance(nearest) <= 1 + unknown.len() / 4 => {
            format!("did you mean `{nearest}`?")
        }
        Some(_) => format!("expected one of {}", known.join(", ")),
        None => "none is declared".to_owned(),
    }
}

impl<'d> Entry<'d> {
    pub(crate) fn root(value: &'d Value, log: &'d MistakeLog, functions: &'d [Function]) -> Self {
        Self { value, path: String::new(), log, functions }
    }

    /// The builder's function that this value is the index of.
    pub(crate) fn function(&self) -> Option<Function> {
        self.functions.get(usize::try_from(self.value.as_u64()?).ok()?).cloned()
    }

    pub(crate) fn wrong<T>(&self, message: impl Display) -> Option<T> {
        self.note(message);
        None
    }

    pub(crate) fn note(&self, message: impl Display) {
        let mistake = (self.path.clone(), message.to_string());
        // A named value is compiled once for each page that uses it.
        if !self.log.borrow().contains(&mistake) {
            self.log.borrow_mut().push(mistake);
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<Self> {
        Some(Self { value: self.value.get(key)?, path: key_path(&self.path, key), ..*self })
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.value.get(key).is_some()
    }

    /// `example` is a value to suggest.
    pub(crate) fn require(&self, key: &str, example: &str) -> Option<Self> {
        self.get(key)
            .or_else(|| self.wrong(format_args!("`{key}` is missing; add `{key} = {example}`")))
    }

    /// Checks that this is a table, with only these keys.
    pub(crate) fn table(&self, known: &[&[&str]]) -> Option<&Self> {
        let known = || known.iter().copied().flatten().copied();
        for (key, entry) in self.entries()? {
            if !known().any(|known| known == key) {
                entry.note(format_args!("unknown key `{key}`; {}", suggest(key, known())));
            }
        }
        Some(self)
    }

    pub(crate) fn entries(&self) -> Option<Vec<(&'d str, Self)>> {
        let table = self.value.as_object().or_else(|| self.expected("a table"))?;
        Some(table.keys().filter_map(|key| Some((key.as_str(), self.get(key)?))).collect())
    }

    /// The items of a list. A single value is a list of one.
    pub(crate) fn items(&self) -> Vec<Self> {
        let item =
            |(index, value)| Self { value, path: format!("{}[{index}]", self.path), ..*self };
        self.value.as_array().map_or_else(
            || vec![self.clone()],
            |items| items.iter().enumerate().map(item).collect(),
        )
    }

    /// Reads every item of a list that cannot be empty, even after one has failed.
    pub(crate) fn each<T>(&self, read: impl FnMut(&Self) -> Option<T>) -> Option<Vec<T>> {
        let items: Vec<_> = self.items().iter().map(read).collect();
        if items.is_empty() { self.wrong("the list is empty") } else { items.into_iter().collect() }
    }

    pub(crate) fn str(&self) -> Option<&'d str> {
        self.value.as_str().or_else(|| self.expected("a string"))
    }

    pub(crate) fn string(&self) -> Option<String> {
        self.str().map(str::to_owned)
    }

    pub(crate) fn whole_number(&self, range: std::ops::RangeInclusive<u64>) -> Option<u64> {
        let number = self.value.as_u64().filter(|number| range.contains(number));
        number.or_else(|| {
            self.expected(&format!("a whole number from {} to {}", range.start(), range.end()))
        })
    }

    pub(crate) fn parse<T, E: Display>(
        &self,
        parse: impl FnOnce(&'d str) -> Result<T, E>,
    ) -> Option<T> {
        parse(self.str()?).map_or_else(|error| self.wrong(error), Some)
    }

    pub(crate) fn choice<T: Clone>(&self, choices: &[(&str, T)]) -> Option<T> {
        self.parse(|text| match choices.iter().find(|(name, _)| *name == text) {
            Some((_, chosen)) => Ok(chosen.clone()),
            None => Err(format!(
                "unknown value `{text}`; {}",
                suggest(text, choices.iter().map(|(name, _)| *name))
            )),
        })
    }

    /// An optional key of this table that is false unless given.
    pub(crate) fn flag(&self, key: &str) -> bool {
        self.get(key)
            .and_then(|flag| flag.value.as_bool().or_else(|| flag.expected("true or false")))
            .unwrap_or(false)
    }

    pub(crate) fn expected<T>(&self, what: &str) -> Option<T> {
        let found = match self.value {
            Value::Array(_) => "a list".to_owned(),
            Value::Object(_) => "a table".to_owned(),
            scalar => scalar.to_string(),
        };
        self.wrong(format_args!("expected {what}, found {found}"))
    }
}
