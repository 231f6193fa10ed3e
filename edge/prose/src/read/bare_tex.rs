//! TeX that stands in a page's text, for MathJax or KaTeX to typeset in the browser.

use std::cell::OnceCell;

use sitely_extract::{FlatNode, FlatTree};

use super::math::harmless;

/// What opens and closes a formula, and whether it is displayed. The last counts only where the page turns it on.
const DELIMITERS: [(&str, &str, bool); 4] =
    [(r"\(", r"\)", false), (r"\[", r"\]", true), ("$$", "$$", true), ("$", "$", false)];

/// A formula, and the text on either side of it.
pub(super) struct Found<'t> {
    pub(super) before: &'t str,
    pub(super) tex: String,
    pub(super) is_displayed: bool,
    pub(super) after: &'t str,
}

/// Knows how many of the delimiters a page uses, once a text has needed that.
#[derive(Default)]
pub(super) struct BareTex(OnceCell<usize>);

impl BareTex {
    /// The first formula in a text of the page.
    pub(super) fn find<'t>(&self, text: &'t str, page: &FlatTree<'_>) -> Option<Found<'t>> {
        let (at, (open, close, is_displayed)) = memchr::memchr2_iter(b'\\', b'$', text.as_bytes())
            .filter(|at| !text[..*at].ends_with('\\'))
            .find_map(|at| {
                let in_use = &DELIMITERS[..*self.0.get_or_init(|| delimiters_in_use(page))];
                Some((at, *in_use.iter().find(|(open, ..)| text[at..].starts_with(open))?))
            })?;
        let (written, after) = text[at + open.len()..].split_once(close)?;
        let tex = Some(harmless(written)).filter(|tex| !tex.is_empty())?;
        Some(Found { before: &text[..at], tex, is_displayed, after })
    }
}

fn delimiters_in_use(page: &FlatTree<'_>) -> usize {
    let script = page.names().position(|name| name == "script");
    let scripts = || {
        page.nodes(page.indices()).filter(|node| script.is_some() && node.name_index() == script)
    };
    let loads_typesetter = |script: FlatNode<'_>| {
        let address = script.attribute("src").unwrap_or_default().to_ascii_lowercase();
        address.contains("mathjax") || address.contains("katex")
    };
    if !scripts().any(loads_typesetter) {
        return 0;
    }
    let has_dollars = scripts().flat_map(FlatNode::children).map(FlatNode::raw_text).any(|code| {
        (code.contains("inlineMath") || code.contains("renderMathInElement"))
            && (code.contains("'$'") || code.contains(r#""$""#))
    });
    DELIMITERS.len() - usize::from(!has_dollars)
}
