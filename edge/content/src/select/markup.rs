//! Features from the lexicon: what a segment's words say, and the names of the elements around it.

use super::totals::Totals;
use crate::layout::{Layout, Part};
use crate::model::{Entry, Lexicon, Table};

/// The level of a word that says nothing.
const NEUTRAL: u8 = 28;
/// An element with more of the page's prose than this is its frame. A `sidebar` in its class means "has one".
const FRAME_SHARE: f32 = 0.6;

/// What some words say together.
#[derive(Clone, Copy)]
struct Verdict {
    least: u8,
    mean: u8,
    most: u8,
    fit: u8,
}

impl Verdict {
    const NONE: Self = Self { least: NEUTRAL, mean: NEUTRAL, most: NEUTRAL, fit: 0 };

    fn of<'e>(entries: impl Iterator<Item = &'e Entry>) -> Self {
        let (mut all, mut sum, mut count) =
            (Self { least: u8::MAX, mean: 0, most: 0, fit: 0 }, 0_u32, 0);
        for entry in entries {
            (all.least, all.most) = (all.least.min(entry.content), all.most.max(entry.content));
            (all.fit, sum, count) =
                (all.fit.max(entry.fit), sum + u32::from(entry.content), count + 1);
        }
        sum.checked_div(count).map_or(Self::NONE, |mean| Self { mean: mean as u8, ..all })
    }
}

pub(super) fn add(layout: &Layout, lexicon: &Lexicon, prose: &Totals, table: &mut Table) {
    let Layout { segments, containers, words, .. } = layout;
    let texts: Vec<_> =
        segments.iter().map(|own| Verdict::of(lexicon.known(&words[own.words.clone()]))).collect();
    table.add(|row| texts[row].least);
    table.add(|row| texts[row].mean);
    table.add(|row| texts[row].most);
    table.add(|row| {
        lexicon
            .known(&words[segments[row].words.clone()][..segments[row].words.len().min(1)])
            .next()
            .map_or(NEUTRAL, |entry| entry.content)
    });
    table.add(|row| row.checked_sub(1).map_or(NEUTRAL, |before| texts[before].mean));
    table.add(|row| texts.get(row + 1).map_or(NEUTRAL, |after| after.mean));
    // "Related posts" and "Leave a reply" speak for what is under them.
    let mut heading = Verdict::NONE;
    let under = segments.iter().zip(&texts).map(|(segment, text)| {
        heading = if segment.within.has(Part::Heading) { *text } else { heading };
        heading
    });
    let under: Vec<_> = under.collect();
    table.add(|row| under[row].least);
    table.add(|row| under[row].mean);

    let own: Vec<_> = containers
        .iter()
        .map(|own| Verdict::of(lexicon.known(&words[own.words.clone()])))
        .collect();
    // Each container's verdict with those of all around it, and the least of the nearest three.
    let mut inherited: Vec<(Verdict, u8)> = Vec::with_capacity(containers.len());
    for (container, verdict) in containers.iter().zip(&own) {
        let (outer, _) = inherited.get(container.parent).copied().unwrap_or((Verdict::NONE, 0));
        let is_frame =
            container.depth < 2 || prose.within(&container.segments) > FRAME_SHARE * prose.all();
        let grandparent = containers[container.parent].parent;
        let all = Verdict {
            least: if is_frame { NEUTRAL } else { outer.least.min(verdict.least) },
            mean: ((2 * u32::from(outer.mean) + u32::from(verdict.mean) + 1) / 3) as u8,
            most: if container.depth < 2 { 0 } else { outer.most.max(verdict.most) },
            fit: if container.depth < 2 { 0 } else { outer.fit.max(verdict.fit) },
        };
        inherited.push((
            all,
            verdict.least.min(own[container.parent].least).min(own[grandparent].least),
        ));
    }
    let best_fit = inherited.iter().map(|(all, _)| all.fit).max().unwrap_or(0);
    let (owner, block) = (|row: usize| segments[row].owner, |row: usize| segments[row].block);
    table.add(|row| own[owner(row)].least);
    table.add(|row| own[owner(row)].mean);
    table.add(|row| own[block(row)].least);
    table.add(|row| own[block(row)].most);
    table.add(|row| own[containers[block(row)].parent].mean);
    table.add(|row| own[containers[block(row)].parent].fit);
    table.add(|row| inherited[block(row)].1);
    table.add(|row| inherited[owner(row)].0.least);
    table.add(|row| inherited[owner(row)].0.mean);
    table.add(|row| inherited[owner(row)].0.most);
    table.add(|row| inherited[owner(row)].0.fit);
    table.add(|row| best_fit - inherited[owner(row)].0.fit);
}
