//! Turns `scraper`'s elements into values.

use ego_tree::NodeRef;
use regex::Regex;
use scraper::{ElementRef, Node, Selector};
use url::Url;

/// A selector or a regex, compiled once.
macro_rules! compiled {
    ($kind:ty, $text:literal) => {{
        static COMPILED: std::sync::LazyLock<$kind> =
            std::sync::LazyLock::new(|| $text.try_into().unwrap_or_else(|_| std::process::abort()));
        &*COMPILED
    }};
}
pub(crate) use compiled;

pub(crate) fn first<'d>(within: ElementRef<'d>, selector: &Selector) -> Option<ElementRef<'d>> {
    within.select(selector).next()
}

pub(crate) fn attr<'d>(within: ElementRef<'d>, selector: &Selector, name: &str) -> Option<&'d str> {
    first(within, selector)?.attr(name)
}

pub(crate) fn text(within: ElementRef<'_>, selector: &Selector) -> Option<String> {
    lines(first(within, selector)?, None)
}

pub(crate) fn texts(within: ElementRef<'_>, selector: &Selector) -> Vec<String> {
    within.select(selector).filter_map(|own| lines(own, None)).collect()
}

/// The text with a line per block, less the descendants that match `unwanted`.
pub(crate) fn lines(element: ElementRef<'_>, unwanted: Option<&Selector>) -> Option<String> {
    fn gather(node: NodeRef<'_, Node>, unwanted: Option<&Selector>, out: &mut String) {
        for child in node.children() {
            match (child.value(), ElementRef::wrap(child)) {
                (Node::Text(own), _) => out.push_str(own),
                (_, Some(own)) if !unwanted.is_some_and(|selector| selector.matches(&own)) => {
                    let is_block = matches!(
                        own.value().name(),
                        "p" | "div"
                            | "br"
                            | "li"
                            | "dd"
                            | "dt"
                            | "h2"
                            | "h3"
                            | "pre"
                            | "tr"
                            | "blockquote"
                    );
                    out.extend(is_block.then_some('\0'));
                    gather(child, unwanted, out);
                }
                _ => {}
            }
        }
    }
    let mut all = String::new();
    gather(*element, unwanted, &mut all);
    let lines = all.split('\0').map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    Some(lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"))
        .filter(|own| !own.is_empty())
}

/// The first group, or else the whole match.
pub(crate) fn part(text: Option<impl AsRef<str>>, pattern: &Regex) -> Option<String> {
    let found = pattern.captures(text.as_ref()?.as_ref())?;
    Some(found.get(1).or(found.get(0))?.as_str().to_owned())
}

pub(crate) fn number(text: Option<impl AsRef<str>>) -> Option<f64> {
    part(text, compiled!(Regex, r"-?[0-9][0-9,]*(?:\.[0-9]+)?"))?.replace(',', "").parse().ok()
}

pub(crate) fn link(href: Option<&str>, base: &Url) -> Option<String> {
    base.join(href?).ok().map(String::from)
}
