//! Whether a page hides an element from people. What they can unfold with a click is not hidden.

use std::cell::OnceCell;

use foldhash::HashSet;
use sitely_extract::{FlatNode, FlatTree};

use super::role::{Look, Role, start_of};
use super::style_sheet::{Display, Hidden, display_of};

/// The words in the classes of a panel that is folded away.
const FOLDED: [&str; 8] =
    ["accordion", "collaps", "tab-", "tabs", "faq", "answer", "spoiler", "expand"];

const MAX_SEARCHED_NODES: usize = 2000;

pub(super) struct Hiding<'t> {
    tree: &'t FlatTree<'t>,
    by_style_sheets: Hidden<'t>,
    /// The ids that some control says it opens.
    controlled: OnceCell<HashSet<&'t str>>,
}

impl<'t> Hiding<'t> {
    pub(super) fn in_page(tree: &'t FlatTree<'t>) -> Self {
        let style = tree.names().position(|name| name == "style");
        let is_in_force = |sheet: &FlatNode<'_>| {
            sheet.attribute("media").is_none_or(|media| matches!(&*media, "all" | "screen" | ""))
        };
        let elements =
            tree.nodes(tree.indices()).filter(|node| style.is_some() && node.name_index() == style);
        let sheets =
            elements.filter(is_in_force).flat_map(FlatNode::children).map(FlatNode::raw_text);
        Self { tree, by_style_sheets: Hidden::by(sheets), controlled: OnceCell::new() }
    }

    pub(super) fn hides(&self, element: FlatNode<'_>, look: &Look<'_>) -> bool {
        let (is_displayed, is_visible) =
            (|| look.style.contains("display"), || look.style.contains("visibility"));
        let is_hidden = is_hidden_by_own_style(element, look.style)
            || look.hidden.is_some_and(|value| value != "until-found") && !is_displayed()
            || (self.by_style_sheets.has_id(look.id) || self.has_hiding_class(look.class))
                && (!is_displayed() && !is_visible()
                    || look.class.split_ascii_whitespace().any(is_for_screen_readers));
        is_hidden && !self.is_shown_later(element, look)
    }

    fn has_hiding_class(&self, classes: &str) -> bool {
        let hides = |class: &str| {
            is_hiding_utility(class)
                || is_for_screen_readers(class)
                || self.by_style_sheets.has_class(class)
        };
        classes.split_ascii_whitespace().any(hides)
            && !classes.split_ascii_whitespace().any(is_shown_when_wide)
    }

    fn is_shown_later(&self, element: FlatNode<'_>, look: &Look<'_>) -> bool {
        let is_panel = |node: FlatNode<'_>| {
            let class = start_of(node, "class").to_ascii_lowercase();
            FOLDED.iter().any(|word| class.contains(word))
        };
        // A page hides all of itself while it loads, and React sends what comes late in a hidden `S:1`.
        matches!(element.name(), "html" | "body" | "main")
            || element.descendants().take(MAX_SEARCHED_NODES).any(|node| node.name() == "main")
            || look.id.starts_with("S:")
            || element.attribute("role").is_some_and(|role| matches!(&*role, "tabpanel" | "region"))
            || is_panel(element)
            || element.name() == "div" && element.parent().is_some_and(is_panel)
            || !look.id.is_empty() && self.controlled().contains(look.id)
    }

    fn controlled(&self) -> &HashSet<&'t str> {
        self.controlled.get_or_init(|| {
            let attributes =
                self.tree.nodes(self.tree.indices()).flat_map(FlatNode::raw_attributes);
            attributes.filter(|(name, _)| *name == "aria-controls").map(|(_, id)| id).collect()
        })
    }
}

fn is_hidden_by_own_style(element: FlatNode<'_>, style: &str) -> bool {
    let (within, is_text) = (
        || element.descendants().take(MAX_SEARCHED_NODES),
        |node: FlatNode<'_>| !node.raw_text().trim().is_empty(),
    );
    match display_of(style) {
        Display::Usual => false,
        Display::Hidden => true,
        // An animation starts from nothing, and a script then fades it in.
        Display::Transparent => {
            !style.contains("trans")
                && !element.raw_attributes().any(|(name, _)| name.starts_with("data-"))
        }
        // Pictures have that style, so that their alternative text does not show while they load.
        Display::Inkless => within().any(is_text),
        // That also closes the gaps between its children, which then have sizes of their own.
        Display::Sizeless => {
            let inherits = |node: FlatNode<'_>| {
                !Role::of_name(node.name()).is_block() && node.raw_attributes().next().is_none()
            };
            element.children().any(is_text) || within().all(inherits) && within().any(is_text)
        }
    }
}

/// The names that CSS frameworks share for "not displayed".
fn is_hiding_utility(class: &str) -> bool {
    matches!(
        class,
        "hidden" | "hide" | "d-none" | "is-hidden" | "u-hidden" | "invisible" | "MathJax_Preview"
    )
}

#[rustfmt::skip]
fn is_for_screen_readers(class: &str) -> bool {
    matches!(
        class,
        "sr-only" | "visually-hidden" | "visuallyhidden" | "u-visually-hidden" | "screen-reader-text"
            | "screen-reader-only" | "element-invisible" | "show-for-sr" | "offscreen"
    )
}

/// `md:block` and `d-md-block` undo a `hidden` on any screen but a phone's.
fn is_shown_when_wide(class: &str) -> bool {
    let shows = |display: &str| {
        ["block", "flex", "grid", "inline", "table"].iter().any(|own| display.contains(own))
    };
    class.split_once(':').is_some_and(|(_, display)| shows(display))
        || class
            .strip_prefix("d-")
            .and_then(|rest| rest.split_once('-'))
            .is_some_and(|(_, display)| shows(display))
}
