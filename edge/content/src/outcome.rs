//! What comes of reading a response.

use serde::{Deserialize, Serialize};
use sitely_api::Content;
use url::Url;

/// A response's content.
#[derive(Debug, Default)]
pub struct Reading {
    /// In the formats that were asked for.
    pub content: Content,
    /// Why it may not be what the caller expects.
    pub warnings: Vec<ContentWarning>,
}

/// What a caller should know about content that was read. Cached rows hold these by name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "camelCase")]
pub enum ContentWarning {
    /// The page went past the limit that this names.
    #[error("the end of the page is left out: {0}")]
    CutShort(String),
    /// The page has no text until its scripts run, though it has something else that was asked for.
    #[error("{}", ContentError::NeedsScripts)]
    NeedsScripts,
    /// The content is empty because of `include`.
    #[error("`include` matches nothing on the page")]
    NothingIncluded,
    /// There are selectors, and no markup for them.
    #[error("`include` and `exclude` were not applied, since the response is not HTML")]
    NoMarkup,
}

impl ContentWarning {
    /// Its name in an envelope.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::CutShort(_) => "truncated",
            Self::NeedsScripts => "needs_javascript",
            Self::NothingIncluded | Self::NoMarkup => "no_match",
        }
    }
}

/// Why a response has no content.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ContentError {
    /// It is of a type that is not read.
    #[error("{0}")]
    Unsupported(String),
    /// It is broken, encrypted or without text.
    #[error("{0}")]
    Unreadable(String),
    /// It is a consent or a login page, in place of the one asked for.
    #[error("{0}")]
    Wall(String),
    /// It has no bytes.
    #[error("the body is empty")]
    Empty,
    /// It has no text until its scripts run.
    #[error("the page is empty until its JavaScript runs; read it through a renderer, with `via`")]
    NeedsScripts,
    /// It sends a visitor on at once, and that page is the one to read.
    #[error("the page only leads on to {0:.200}")]
    Refresh(Box<Url>),
    /// The caller's selectors went past a limit.
    #[error(transparent)]
    Limit(#[from] sitely_extract::LimitError),
}
