//! Why nothing is learned.

use sitely_extract::LimitError;

/// Why nothing is learned.
#[derive(Debug, thiserror::Error)]
pub enum LearnError {
    /// A field's name cannot be used.
    #[error("{0}")]
    Name(String),
    /// One line for each field that has no source.
    #[error("{}", .0.join("\n"))]
    Fields(Vec<String>),
    /// The page has no schema.org data, list, table or title.
    #[error("the page offers nothing to read{0}")]
    Nothing(&'static str),
    /// The page is too large.
    #[error("the page cannot be searched: {0}")]
    Limit(#[from] LimitError),
    /// The page cannot be read at all.
    #[error("{0}")]
    Unreadable(String),
}
