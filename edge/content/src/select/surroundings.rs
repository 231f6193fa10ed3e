//! Features of a segment's place: its neighbours, the groups that it is in, the title and the densest prose.

use super::totals::{Totals, classes, groups, shared_with, sums_by};
use crate::layout::{Layout, Part, Segment};
use crate::model::{Table, amount, share};

/// A segment with fewer words outside links is a label, not prose.
const MIN_PROSE_WORDS: u32 = 10;

fn prose_words(segment: &Segment) -> f32 {
    let plain = segment.text.words - segment.link_words;
    if plain >= MIN_PROSE_WORDS { plain as f32 } else { 0.0 }
}

/// Returns the totals of prose.
pub(super) fn add(layout: &Layout, table: &mut Table) -> Totals {
    let Layout { segments, containers, .. } = layout;
    let total = |count: fn(&Segment) -> f32| Totals::of(segments.iter().map(count));
    let (words, links) = (total(|own| own.text.words as f32), total(|own| own.link_words as f32));
    let (prose, headings) = (total(prose_words), total(|own| own.within.has(Part::Heading).into()));
    let prices = total(|own| own.text.has_currency.into());

    for count in [1, 3, 10] {
        table.add(|row| amount(words.before(row, count)));
        table.add(|row| amount(words.after(row, count)));
        table.add(|row| share(links.before(row, count), words.before(row, count)));
        table.add(|row| share(links.after(row, count), words.after(row, count)));
    }
    table.add(|row| headings.before(row, 1) as u8);
    table.add(|row| headings.after(row, 1) as u8);
    table.add(|row| share(row as f32, segments.len() as f32));
    table.add(|row| share(prose.before(row, usize::MAX), prose.all()));
    table.add(|_| amount(prose.all()) / 4);
    table.add(|_| amount(prices.all()) / 4);

    let groups = groups(layout);
    for group in &groups {
        let range = |row: usize| &containers[group[row]].segments;
        table.add(|row| amount(words.within(range(row))));
        table.add(|row| amount(words.within(range(row)) / range(row).len() as f32));
        table.add(|row| share(links.within(range(row)), words.within(range(row))));
        table.add(|row| share(prose.within(range(row)), prose.all()));
        table.add(|row| share(containers[group[row]].pictures as f32, range(row).len() as f32));
        table.add(|row| containers[group[row]].inputs.min(3) as u8);
    }
    let group = |row: usize| &containers[groups[0][row]];
    table.add(|row| amount(group(row).segments.len() as f32));
    table.add(|row| {
        share(
            row.saturating_sub(group(row).segments.start) as f32,
            group(row).segments.len() as f32 - 1.0,
        )
    });
    table.add(|row| prices.within(&group(row).segments).min(2.0) as u8);
    table.add(|row| containers[segments[row].block].pictures.min(2) as u8);

    // Cards and posts repeat their markup, and a menu for phones repeats its words.
    let (by_path, by_text) = (
        classes(segments.iter().map(|own| containers[own.block].path)),
        classes(segments.iter().map(|own| own.text.hash)),
    );
    let (alike, alike_prose) = (
        sums_by(&by_path, segments.iter().map(|_| 1.0)),
        sums_by(&by_path, segments.iter().map(prose_words)),
    );
    let (copies, mut seen) =
        (sums_by(&by_text, segments.iter().map(|_| 1.0)), vec![false; by_text.1]);
    table.add(|row| amount(alike[row]));
    table.add(|row| share(alike_prose[row], prose.all()));
    table.add(|row| amount(copies[row]));
    table.add(|row| std::mem::replace(&mut seen[by_text.0[row]], true).into());

    let mut density = vec![0.0_f32; containers.len()];
    for (row, segment) in segments.iter().enumerate() {
        density[groups[0][row]] += prose_words(segment);
        density[groups[1][row]] += prose_words(segment) / 3.0;
    }
    let densest = (0..containers.len())
        .max_by(|one, other| density[*one].total_cmp(&density[*other]))
        .unwrap_or(0);
    let Some(core) = containers.get(densest) else { return prose };
    table.add(|row| share(density[groups[0][row]], density[densest]));
    table.add(|_| share(prose.within(&core.segments), prose.all()) / 4);
    table.add(|row| amount(core.segments.start.saturating_sub(row) as f32));
    table.add(|row| amount((row + 1).saturating_sub(core.segments.end) as f32));
    table.add(|row| {
        (containers[segments[row].block].depth + 32).saturating_sub(core.depth).min(63) as u8
    });
    let shared = shared_with(layout, core.segments.start);
    table.add(|row| {
        core.depth.saturating_sub(containers[shared[segments[row].block]].depth).min(63) as u8
    });

    let title = layout.title.or_else(|| segments.iter().position(|own| own.within.has(Part::H1)));
    let (at, shared) = (title.unwrap_or(0), shared_with(layout, title.unwrap_or(0)));
    let with_title = |row: usize| &containers[shared[segments[row].block]].segments;
    table.add(|_| u8::from(title.is_some()) + u8::from(layout.title.is_some()));
    table.add(|row| amount(at.saturating_sub(row) as f32));
    table.add(|row| amount(row.saturating_sub(at) as f32));
    table.add(|row| amount(prose.within(&(at.min(row)..row))));
    table.add(|row| share(with_title(row).len() as f32, segments.len() as f32));
    prose
}
