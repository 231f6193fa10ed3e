//! A site definition as data, before it is compiled.

#[cfg(feature = "base-schemas")]
mod base;
pub mod builder;
#[cfg(feature = "authoring")]
mod toml;
mod untrusted;

use std::collections::HashMap;
use std::fmt;

use serde_json::Value;

use crate::entry::{Entry, MistakeLog};
use crate::field::Function;
use crate::{Site, compile};

/// The version of the compiled JSON's layout.
const FORMAT: u64 = 1;

/// A site definition: the tables of its TOML files, merged into one JSON value.
#[derive(Debug, Clone)]
pub struct Definition {
    value: Value,
    /// `file:line:column` by key path, for a definition read from TOML.
    locations: HashMap<String, String>,
    functions: Vec<Function>,
    /// Key paths and messages, of what went wrong while it was put together.
    mistakes: Vec<(String, String)>,
}

impl Definition {
    /// One as its author wrote it, in which `extends` has yet to be expanded.
    fn written(value: Value, locations: HashMap<String, String>) -> Self {
        #[cfg_attr(not(feature = "base-schemas"), expect(unused_mut))]
        let mut definition = Self { value, locations, functions: Vec::new(), mistakes: Vec::new() };
        #[cfg(feature = "base-schemas")]
        base::expand(&mut definition.value, &mut definition.mistakes);
        definition
    }

    /// The same keys as `site.toml` has, as JSON.
    #[doc(hidden)]
    pub fn from_value(value: Value) -> Self {
        Self::written(value, HashMap::new())
    }

    /// Reads what [`to_json`](Self::to_json) wrote.
    ///
    /// # Errors
    /// It is not JSON, or is in a format from a later release.
    pub fn from_json(json: &str) -> Result<Self, Mistakes> {
        let mut compiled: Value =
            serde_json::from_str(json).map_err(|error| Mistakes::one(None, error))?;
        match (compiled["format"].as_u64(), compiled.get_mut("definition")) {
            (Some(FORMAT), Some(definition)) => Ok(Self {
                value: definition.take(),
                locations: HashMap::new(),
                functions: Vec::new(),
                mistakes: Vec::new(),
            }),
            _ => Err(Mistakes::one(
                None,
                format_args!("this is not a compiled definition in format {FORMAT}"),
            )),
        }
    }

    /// The compiled form. The same definition always gives the same bytes.
    pub fn to_json(&self) -> String {
        serde_json::json!({"format": FORMAT, "definition": self.value}).to_string()
    }

    /// The `file:line:column` of a key such as `pages.item`, in a definition read from TOML.
    pub fn location_of(&self, key: &str) -> Option<&str> {
        self.locations.get(key).map(String::as_str)
    }

    /// Checks the definition and prepares it for reading pages.
    ///
    /// # Errors
    /// Every mistake in it, not only the first.
    pub fn compile(&self) -> Result<Site, Mistakes> {
        let log = MistakeLog::new(self.mistakes.clone());
        let site = compile::site(&Entry::root(&self.value, &log, &self.functions));
        let locate = |(key, message): (String, String)| {
            let mut enclosing = key.rmatch_indices(['.', '[']).map(|(end, _)| &key[..end]);
            let location = self
                .locations
                .get(&key)
                .or_else(|| enclosing.find_map(|key| self.locations.get(key)));
            Mistake { location: location.or(self.locations.get("")).cloned(), key, message }
        };
        let mistakes: Vec<_> = log.into_inner().into_iter().map(locate).collect();
        site.filter(|_| mistakes.is_empty()).ok_or(Mistakes(mistakes))
    }
}

/// One thing wrong with a definition.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// `file:line:column`, where known.
    pub location: Option<String>,
    /// The path of the key, such as `resources.stories.ttl`. Empty for a file as a whole.
    pub key: String,
    /// What is wrong, and what to write instead.
    pub message: String,
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for prefix in self.location.iter().chain([&self.key]).filter(|prefix| !prefix.is_empty()) {
            write!(f, "{prefix}: ")?;
        }
        f.write_str(&self.message)
    }
}

/// Everything wrong with a definition, one mistake to a line.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.iter().map(Mistake::to_string).collect::<Vec<_>>().join("\n"))]
pub struct Mistakes(pub Vec<Mistake>);

impl Mistakes {
    pub(crate) fn one(location: Option<String>, message: impl fmt::Display) -> Self {
        Self(vec![Mistake { location, key: String::new(), message: message.to_string() }])
    }
}
