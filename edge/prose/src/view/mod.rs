//! What people see of a page: the role of each node, and which are hidden.

mod hidden;
mod role;
mod style_sheet;

use std::ops::Range;

use sitely_extract::{FlatNode, FlatTree};

use self::hidden::Hiding;
pub use self::role::Role;
pub(crate) use self::role::start_of;

/// A page as people see it.
pub struct View<'t> {
    /// Its nodes.
    pub tree: &'t FlatTree<'t>,
    roles: Vec<Role>,
}

impl<'t> View<'t> {
    /// Looks at every node once.
    pub fn of(tree: &'t FlatTree<'t>) -> Self {
        let by_name: Vec<_> = tree.names().map(Role::of_name).collect();
        let hiding = Hiding::in_page(tree);
        let mut roles = vec![Role::Unseen; tree.indices().end];
        let mut index = 0;
        while index < roles.len() {
            let node = tree.node(index);
            let role = node.name_index().map_or(Role::Text, |name| {
                by_name[name].of_element(node, |look| hiding.hides(node, look))
            });
            roles[index] = role;
            index = if matches!(role, Role::Unseen | Role::Math) { node.end() } else { index + 1 };
        }
        Self { tree, roles }
    }

    /// The node's role. Whatever is in an unseen node or a formula is unseen.
    #[inline]
    pub fn role(&self, node: FlatNode<'_>) -> Role {
        self.roles[node.index()]
    }

    /// Takes an element out of sight.
    pub fn hide(&mut self, element: FlatNode<'_>) {
        self.roles[element.index()..element.end()].fill(Role::Unseen);
    }

    /// The text that people see in an element, on one line, up to about `limit` bytes.
    pub fn text(&self, element: FlatNode<'_>, limit: usize) -> String {
        self.text_of(element.inside(), limit)
    }

    /// The same for the nodes at these indices.
    pub fn text_of(&self, nodes: Range<usize>, limit: usize) -> String {
        let mut text = String::new();
        // Each element takes a look, and a large one may have no text.
        for node in self.tree.nodes(nodes).take(limit.max(1000)) {
            let follows_block = || node.previous().is_some_and(|own| self.role(own).is_block());
            match self.role(node) {
                _ if text.len() > limit => break,
                Role::Text => {
                    let own = node.text();
                    let words = own.trim();
                    let gap = |is_there: bool| if is_there { " " } else { "" };
                    text.push_str(gap(follows_block()
                        || own.starts_with(char::is_whitespace) && !text.ends_with(' ')));
                    text.push_str(&words[..words.floor_char_boundary(limit)]);
                    text.push_str(gap(!words.is_empty() && own.ends_with(char::is_whitespace)));
                }
                role if role.is_block() || role == Role::Break || follows_block() => text.push(' '),
                _ => {}
            }
        }
        one_line(&text)
    }
}

/// Characters that show nothing, and that only a machine would read. Joiners stay, since scripts need them.
pub(crate) fn is_invisible(c: char) -> bool {
    c.is_control() && !c.is_whitespace()
        || matches!(
            c,
            '\u{ad}' | '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'
                | '\u{e0000}'..='\u{e007f}'
        )
}

/// A text with its white space collapsed, and without invisible characters.
pub fn one_line(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    words.join(" ").replace(is_invisible, "").trim().to_owned()
}
