//! The price that a product's page shows.

use sitely_extract::FlatNode;
use sitely_prose::Role;
use sitely_values::{Money, money};

use super::page::{Page, names};
use crate::layout::{Layout, Part, Segment};

/// How many segments before and after the title it may stand.
const REACH: (usize, usize) = (12, 70);
const MAX_CARD_SEGMENTS: usize = 8;
const MARKS: [&str; 8] = ["price", "preis", "prix", "precio", "preco", "prezzo", "cena", "prijs"];
/// The words in the names of an element that holds another amount.
#[rustfmt::skip]
const OTHERS: [&str; 22] = [
    "old", "was", "regular-price-old", "original", "compare", "strike", "through", "before", "previous", "rrp", "msrp", "list-price",
    "listprice", "saving", "shipping", "delivery", "unit", "month", "instal", "cart-total", "minicart", "crossed",
];
/// The same, for the amount before tax, which a shop shows beside the price.
const BEFORE_TAX: [&str; 7] =
    ["price-tax", "excluding-tax", "excl-tax", "excl-vat", "ex-vat", "exvat", "notax"];
/// Those that stand for several currencies, and so give none.
const SIGNS: [&str; 6] = ["元", "원", "円", "руб", "kr", "Rs"];
const CURRENT: [&str; 7] = ["current", "final", "special", "sale", "now", "main", "actual"];

pub(super) fn shown(page: &Page<'_>) -> Option<Money> {
    let head = page.head();
    let rows = page
        .layout
        .segments
        .iter()
        .enumerate()
        .take(head + REACH.1)
        .skip(head.saturating_sub(REACH.0));
    let mut best: Option<(f32, Money)> = None;
    for (row, segment) in rows.filter(|(_, own)| {
        own.length() <= 14 && !own.within.has_any(&[Part::Nav, Part::Link, Part::Struck])
    }) {
        let is_price =
            |element: &FlatNode<'_>| MARKS.iter().any(|mark| names(*element).contains(mark));
        let around = page
            .layout
            .around(segment)
            .take_while(|own| own.segments.len() <= 4)
            .map(|own| page.view.tree.node(own.node));
        let is_marked =
            page.elements_of(segment).chain(around.clone()).any(|element| is_price(&element));
        if around.clone().any(is_other)
            || page.layout.title == Some(row)
            || is_on_a_card(page.layout, segment, head)
        {
            continue;
        }
        let text = text_to_pay(page, segment.nodes.clone());
        let Some(price) = money(&text, None, None).ok().filter(|price| price.amount > 0.0) else {
            continue;
        };
        let has_sign = price.currency.is_some()
            || segment.text.has_currency
            || SIGNS.iter().any(|sign| text.contains(sign));
        let letters = text.matches(char::is_alphabetic).count();
        let is_current = page
            .elements_of(segment)
            .any(|element| CURRENT.iter().any(|word| names(element).contains(word)));
        let distance = if row >= head { row - head } else { 4 * (head - row) };
        let score =
            2.0 * f32::from(is_marked) + 1.5 * f32::from(has_sign) + 0.5 * f32::from(is_current)
                - 0.04 * letters as f32
                - 0.03 * distance as f32;
        if score >= 0.8 && best.is_none_or(|(most, _)| score > most) {
            best = Some((score, price));
        }
    }
    best.map(|(_, price)| price)
}

/// Another product's card is a small block, apart from the title, under a heading that is a link.
fn is_on_a_card(layout: &Layout, segment: &Segment, head: usize) -> bool {
    layout
        .around(segment)
        .take_while(|own| own.segments.len() <= MAX_CARD_SEGMENTS && !own.segments.contains(&head))
        .filter_map(|own| layout.segments.get(own.segments.start))
        .any(|first| first.within.has(Part::Heading) && first.link_words > 0)
}

fn is_other(element: FlatNode<'_>) -> bool {
    let own = names(element);
    let has = |word: &&str| {
        own.match_indices(word).any(|(at, _)| {
            word.len() > 4
                || !own[..at].ends_with(char::is_alphabetic)
                || own[..at].ends_with("price")
        })
    };
    OTHERS.iter().chain(&BEFORE_TAX).any(has)
        || element.attribute("style").is_some_and(|style| style.contains("line-through"))
}

/// A segment's text without what is struck out. Raised cents get the point that their style stands for.
fn text_to_pay(page: &Page<'_>, mut nodes: std::ops::Range<usize>) -> String {
    let mut text = String::new();
    while let Some(node) = nodes.next().map(|index| page.view.tree.node(index)) {
        match page.view.role(node) {
            Role::Text => {
                let own = node.text();
                let is_cents =
                    own.trim().len() == 2 && own.trim().bytes().all(|byte| byte.is_ascii_digit());
                let follows_number = text.ends_with(|c: char| c.is_ascii_digit());
                text.extend([
                    if is_cents && follows_number {
                        "."
                    } else if follows_number && own.starts_with(char::is_numeric) {
                        " | "
                    } else {
                        ""
                    },
                    &own,
                ]);
            }
            role if role == Role::Struck || is_other(node) => nodes.start = node.end(),
            _ => {}
        }
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
