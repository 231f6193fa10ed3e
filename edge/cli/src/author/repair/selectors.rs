//! Selectors for an element, the most stable first. They use only what the stream can answer as a tag opens.

use sitely_extract::Element;

use super::likeness::ancestors;

/// Attributes that sites set for machines, and so rarely change for looks.
const HOOKS: [&str; 9] = [
    "itemprop",
    "data-testid",
    "data-test",
    "data-qa",
    "property",
    "name",
    "rel",
    "itemtype",
    "role",
];
const ANCHORS: usize = 6;
const POSITION_COST: u32 = 12;

/// Whether it looks generated, or particular to one page.
fn is_volatile(name: &str) -> bool {
    name.bytes().filter(u8::is_ascii_digit).count() >= 3 || name.len() > 40
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

/// The simple selectors that match it, each with its cost.
fn names_of(element: Element<'_>) -> Vec<(u32, String)> {
    let tag = Some(element.name()).filter(|name| is_identifier(name)).unwrap_or("*");
    let mut names = vec![(if ["div", "span", "*"].contains(&tag) { 6 } else { 3 }, tag.to_owned())];
    for (name, value) in element.attributes() {
        let cost = |base: u32, text: &str| base + 8 * u32::from(is_volatile(text));
        match name.as_str() {
            "id" if is_identifier(&value) => names.push((cost(1, &value), format!("#{value}"))),
            "class" => names.extend(
                value
                    .split_whitespace()
                    .filter(|class| is_identifier(class))
                    .take(4)
                    .map(|class| (cost(2, class), format!("{tag}.{class}"))),
            ),
            hook if HOOKS.contains(&hook) && !value.contains(['\'', '"', '\\', '\n']) => {
                names.push((cost(1, &value), format!("{tag}[{hook}='{value}']")))
            }
            other if other.starts_with("data-") && is_identifier(other) => {
                names.push((cost(5, other), format!("{tag}[{other}]")))
            }
            _ => {}
        }
    }
    names
}

fn position(element: Element<'_>) -> String {
    let index = std::iter::successors(Some(element), |element| element.previous())
        .filter(|sibling| sibling.name() == element.name())
        .count();
    format!(
        "{}:nth-of-type({index})",
        Some(element.name()).filter(|name| is_identifier(name)).unwrap_or("*")
    )
}

/// `within` is the element that the selector starts from.
pub(super) fn for_element(element: Element<'_>, within: Option<Element<'_>>) -> Vec<String> {
    let own = names_of(element);
    let mut all = own.clone();
    let mut path = position(element);
    for (distance, ancestor) in
        (0..).zip(ancestors(element).take_while(|ancestor| Some(*ancestor) != within))
    {
        for (cost, anchor) in names_of(ancestor) {
            if (distance as usize) < ANCHORS || anchor.starts_with('#') {
                all.extend(own.iter().map(|(own_cost, own)| {
                    (cost + own_cost + distance.min(4), format!("{anchor} {own}"))
                }));
            }
            if distance == 0 {
                all.extend(
                    own.iter()
                        .map(|(own_cost, own)| (cost + own_cost + 1, format!("{anchor} > {own}"))),
                );
            }
            all.push((cost + POSITION_COST + 3 * distance, format!("{anchor} > {path}")));
        }
        path = format!("{} > {path}", position(ancestor));
    }
    all.extend(within.map(|_| (3 * POSITION_COST, format!("> {path}"))));
    all.sort_by_key(|(cost, selector)| (*cost, selector.len()));
    all.into_iter().map(|(_, selector)| selector).collect()
}
