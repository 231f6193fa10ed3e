//! What comes of reading a response.

use sitely_api::Content;
use url::Url;

/// A response's content.
#[derive(Debug, Default)]
pub struct Reading {
    /// In the formats that were asked for.
    pub content: Content,
    /// Why the end of the page is missing, if it is.
    pub cut_short: Option<String>,
    /// Whether the page has no text until its scripts run, though it has something else that was asked for.
    pub needs_scripts: bool,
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
