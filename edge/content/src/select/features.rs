//! What the first forest sees of each segment. The weights hold only for this very order.

use super::{markup, surroundings};
use crate::layout::{Layout, Part, Segment};
use crate::model::{Lexicon, Table, amount, share};

#[rustfmt::skip]
const PARTS: [Part; 25] = [
    Part::Article, Part::Main, Part::Nav, Part::Aside, Part::Header, Part::Footer, Part::Form, Part::Figure,
    Part::Caption, Part::Button, Part::Dialog, Part::AriaHidden, Part::Paragraph, Part::Item, Part::Table,
    Part::Quote, Part::Pre, Part::Heading, Part::H1, Part::H2, Part::Term, Part::Time, Part::Small,
    Part::Extra, Part::Comments,
];

/// Each segment's features, on a page with these chances of each type.
pub fn features(layout: &Layout, lexicon: &Lexicon, types: &[f32]) -> Table {
    let mut table = Table::new(layout.segments.len());
    let of = |row: usize| &layout.segments[row];
    let per_word = |count: u32, segment: &Segment| share(count as f32, segment.text.words as f32);
    table.add(|row| amount(of(row).text.words as f32));
    table.add(|row| share(of(row).text.letters as f32, 12.0 * of(row).text.words as f32));
    table.add(|row| per_word(of(row).link_words, of(row)));
    table.add(|row| per_word(of(row).bold_words, of(row)));
    table.add(|row| per_word(of(row).italic_words, of(row)));
    table.add(|row| per_word(of(row).text.capitalised, of(row)));
    table.add(|row| per_word(of(row).text.numbers, of(row)));
    table.add(|row| per_word(of(row).text.separators, of(row)));
    table.add(|row| amount(of(row).links as f32));
    table.add(|row| amount(of(row).text.commas as f32));
    table.add(|row| amount(of(row).text.stops as f32));
    table.add(|row| of(row).text.ending as u8);
    table.add(|row| of(row).text.has_currency.into());
    table.add(|row| share(of(row).likeness[0], 1.0));
    table.add(|row| share(of(row).likeness[1], 1.0));
    for part in PARTS {
        table.add(|row| of(row).within.has(part).into());
    }
    for chance in types {
        let level = share(*chance, 1.0) / 8;
        table.add(|_| level);
    }
    table.add(|_| layout.path_depth.min(3) as u8);
    let prose = surroundings::add(layout, &mut table);
    markup::add(layout, lexicon, &prose, &mut table);
    table
}
