//! The view of a page's nodes that both drivers give to selectors and queries.

pub(crate) mod content;
pub(crate) mod fingerprint;
pub(crate) mod node;
