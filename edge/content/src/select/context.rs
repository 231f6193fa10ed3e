//! What the second forest sees besides: the first one's scores, of a segment and of those around it.

use super::totals::{Totals, classes, groups, sums_by};
use crate::layout::{Layout, Part};
use crate::model::{Table, amount, probability, share};

/// Adds the features that follow from each segment's first score.
pub fn add_context(layout: &Layout, scores: &[i32], table: &mut Table) {
    let Layout { segments, containers, .. } = layout;
    let chances: Vec<_> = scores.iter().copied().map(probability).collect();
    let lengths = || segments.iter().map(|own| own.text.words as f32 + 1.0);
    let expected = || lengths().zip(&chances).map(|(length, chance)| length * chance);
    let (words, content) = (Totals::of(lengths()), Totals::of(expected()));

    table.add(|row| share(chances[row], 1.0));
    for count in [1, 2, 5, 15] {
        table.add(|row| share(content.before(row, count), words.before(row, count)));
        table.add(|row| share(content.after(row, count), words.after(row, count)));
    }
    table.add(|row| share(content.before(row, usize::MAX), content.all()));
    table.add(|row| amount(content.before(row, usize::MAX)));
    table.add(|row| amount(content.after(row, usize::MAX)));
    table.add(|_| amount(content.all()) / 4);
    let best = chances.iter().copied().fold(0.0, f32::max);
    table.add(|row| share(chances[row], best));
    for group in groups(layout) {
        let range = |row: usize| &containers[group[row]].segments;
        table.add(|row| share(content.within(range(row)), words.within(range(row))));
        table.add(|row| share(content.within(range(row)), content.all()));
    }

    let sections = segments.iter().scan(0, |section, own| {
        *section += u32::from(own.within.has(Part::Heading));
        Some(*section)
    });
    for class in [classes(segments.iter().map(|own| containers[own.block].path)), classes(sections)]
    {
        let (own_content, own_words) = (sums_by(&class, expected()), sums_by(&class, lengths()));
        table.add(|row| share(own_content[row], own_words[row]));
        table.add(|row| share(own_content[row], content.all()));
    }

    // The container that would be the best answer by itself.
    let fit = |index: &usize| {
        let range = &containers[*index].segments;
        content.within(range) / (words.within(range) + content.all())
    };
    let core = (0..containers.len()).max_by(|one, other| fit(one).total_cmp(&fit(other)));
    let (range, fit) =
        core.map_or((0..0, 0.0), |core| (containers[core].segments.clone(), fit(&core)));
    table.add(|row| amount(range.start.saturating_sub(row) as f32));
    table.add(|row| amount((row + 1).saturating_sub(range.end) as f32));
    table.add(|row| if range.contains(&row) { share(fit, 0.5) } else { 0 });
    table.add(|row| if range.contains(&row) { 0 } else { share(fit, 0.5) });
}
