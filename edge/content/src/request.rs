//! What is wanted of a page.

use sitely_api::{ContentFormat, ContentOptions};
use sitely_extract::{Limits, Selector};

use crate::model::Model;

/// Options that have been checked, and what a reading may spend.
#[derive(Clone, Default)]
pub struct Request<'m> {
    /// As they were given.
    pub options: ContentOptions,
    /// Past one of these, the rest of a page is left out.
    pub(crate) limits: Limits,
    /// In place of the one that is built in.
    pub model: Option<&'m Model>,
    pub(crate) include: Option<Selector>,
    pub(crate) exclude: Option<Selector>,
}

impl Request<'_> {
    /// # Errors
    /// A selector is not valid. The message names its option.
    pub fn new(options: ContentOptions) -> Result<Self, String> {
        let parse = |name: &str, css: &Option<String>| {
            css.as_deref()
                .map(Selector::parse)
                .transpose()
                .map_err(|error| format!("`{name}`: {error}"))
        };
        let (include, exclude) =
            (parse("include", &options.include)?, parse("exclude", &options.exclude)?);
        Ok(Self { options, include, exclude, ..Self::default() })
    }

    /// The same, under these limits.
    pub fn within(&self, limits: Limits) -> Self {
        Self { limits, ..self.clone() }
    }

    pub(crate) fn wants(&self, format: ContentFormat) -> bool {
        self.options.formats.contains(&format)
    }

    pub(crate) fn model(&self) -> &Model {
        self.model.unwrap_or_else(|| Model::trained())
    }
}
