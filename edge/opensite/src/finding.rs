//! One piece of advice about a page's cards.

use schemars::JsonSchema;
use serde::Serialize;

/// One piece of advice.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// How grave it is.
    pub level: Level,
    /// The stable name of its kind.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// The ids of the apps that it affects.
    pub apps: Vec<&'static str>,
    /// The tag to add, change or move.
    pub fix: Option<String>,
}

/// How grave a [`Finding`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// A card is missing, or lacks something that the page meant it to have.
    Error,
    /// A card is poorer than it could be.
    Warning,
    /// Worth knowing.
    Note,
}
