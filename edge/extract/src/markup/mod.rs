//! A page as text: its tokens, its character references, and searches in it.

pub(crate) mod search;
pub(crate) mod text;
pub(crate) mod tokenizer;

/// The elements that a browser makes up. The stream interns them first, in this order.
pub(crate) const IMPLIED: [&str; 9] =
    ["html", "head", "body", "p", "br", "img", "colgroup", "tbody", "tr"];
