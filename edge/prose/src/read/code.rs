//! Preformatted text, as highlighters mark it up.

use sitely_extract::FlatNode;

use crate::view::{Role, View, is_invisible, start_of};

const LANGUAGE_PREFIXES: [&str; 5] =
    ["language-", "lang-", "highlight-source-", "highlight-", "brush:"];
const NO_LANGUAGE: [&str; 8] =
    ["none", "plain", "plaintext", "default", "undefined", "auto", "container", "wrap"];

pub(super) fn text(view: &View<'_>, pre: FlatNode<'_>) -> String {
    let (mut text, mut index) = (String::new(), pre.inside().start);
    while index < pre.end() {
        let node = view.tree.node(index);
        let role = view.role(node);
        if node.name() == "button" || is_gutter(node) {
            index = node.end();
            continue;
        }
        let follows_line = node.previous().is_some_and(|before| is_line(view, before));
        let own = if role == Role::Text { node.text() } else { "".into() };
        let starts_line = (is_line(view, node) || follows_line) && !own.starts_with('\n');
        if role == Role::Break || starts_line && !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        text.push_str(&own);
        index += 1;
    }
    let text = text
        .replace(|c: char| c.is_whitespace() && !matches!(c, '\n' | '\t'), " ")
        .replace(is_invisible, "");
    let mut trimmed = String::with_capacity(text.len());
    text.lines().for_each(|line| trimmed.extend([line.trim_end(), "\n"]));
    trimmed.trim_matches('\n').to_owned()
}

/// A line's number.
pub(super) fn is_gutter(node: FlatNode<'_>) -> bool {
    has_class(
        node,
        &[
            "lineno",
            "linenos",
            "line-number",
            "line-numbers-rows",
            "linenumber",
            "gutter",
            "rouge-gutter",
            "ln",
            "lnt",
        ],
    )
}

fn is_line(view: &View<'_>, node: FlatNode<'_>) -> bool {
    view.role(node).is_block() && view.role(node) != Role::Cell
        || has_class(node, &["line", "code-line", "token-line"])
}

fn has_class(node: FlatNode<'_>, names: &[&str]) -> bool {
    node.attribute("class")
        .is_some_and(|all| all.split_ascii_whitespace().any(|own| names.contains(&own)))
}

/// It is named on the `code` within, on the `pre`, or on a wrapper.
pub(super) fn language(pre: FlatNode<'_>) -> String {
    let code = pre.children().take(4).find(|child| child.name() == "code");
    let named = code.into_iter().chain([pre]).chain(pre.ancestors().take(2)).find_map(|element| {
        let class =
            start_of(element, "class").replace("brush: ", "brush:").replace("sourceCode ", "lang-");
        let in_class = class
            .split([' ', ';'])
            .filter_map(|own| LANGUAGE_PREFIXES.iter().find_map(|prefix| own.strip_prefix(prefix)));
        let stated = ["data-language", "data-lang", "lang"]
            .into_iter()
            .take(if element.name() == "pre" { 3 } else { 2 });
        let stated = stated.map(|name| start_of(element, name).to_ascii_lowercase());
        stated.chain(in_class.map(str::to_ascii_lowercase)).find(|name| is_language(name))
    });
    named.unwrap_or_default()
}

fn is_language(name: &str) -> bool {
    (1..=24).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+#-.".contains(&byte))
        && !NO_LANGUAGE.contains(&name)
}
