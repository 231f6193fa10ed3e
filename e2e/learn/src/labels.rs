//! From a page's labelled text to a label for each of its segments.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::pages::{LabelledPage, Set, one_line, words};

/// A segment with this many words is found by runs of three. A shorter one may be there by chance.
const MIN_LONG_WORDS: usize = 6;

#[derive(Clone, Copy, Default)]
pub(crate) struct Label {
    /// How much of the segment is content.
    pub(crate) content: f32,
    /// What it costs to get it wrong. Zero where nothing is known.
    pub(crate) weight: f32,
}

pub(crate) fn of(page: &LabelledPage, segments: &[String]) -> Vec<Label> {
    match (&page.text, page.set) {
        (Some(text), set) => by_text(text, segments, if set == Set::Article { 3.0 } else { 1.0 }),
        _ => by_passages(page, segments),
    }
}

fn by_passages(page: &LabelledPage, segments: &[String]) -> Vec<Label> {
    let mut labels = vec![Label::default(); segments.len()];
    for (passages, content) in [(&page.without, 0.0), (&page.with, 1.0)] {
        for passage in passages.iter().map(|passage| one_line(passage)) {
            let mut rows: Vec<_> =
                (0..segments.len()).filter(|row| segments[*row].contains(&passage)).collect();
            // A teaser may repeat a passage, and is shorter than what it repeats.
            rows.sort_by_key(|row| Reverse(segments[*row].len()));
            rows.truncate(if content > 0.0 { 1 } else { 4 });
            rows.iter()
                .for_each(|row| labels[*row] = Label { content, weight: 0.15 / rows.len() as f32 });
        }
    }
    labels
}

/// Each labelled word is given to one segment: to the longest first, and then to the short ones nearest to those.
fn by_text(text: &str, segments: &[String], weight: f32) -> Vec<Label> {
    let (text, lower): (_, Vec<_>) =
        (text.to_lowercase(), segments.iter().map(|own| own.to_lowercase()).collect());
    let (wanted, own): (Vec<_>, Vec<Vec<_>>) =
        (words(&text).collect(), lower.iter().map(|own| words(own).collect()).collect());
    let mut places = HashMap::<&[&str], Vec<usize>>::default();
    for length in [1, 3] {
        wanted
            .windows(length)
            .enumerate()
            .for_each(|(at, run)| places.entry(run).or_default().push(at));
    }
    let (mut is_given, mut content) = (vec![false; wanted.len()], vec![0.0; own.len()]);
    let (mut long, mut short): (Vec<_>, Vec<_>) = (0..own.len())
        .filter(|row| !own[*row].is_empty())
        .partition(|row| own[*row].len() >= MIN_LONG_WORDS);
    long.sort_by_key(|row| Reverse(own[*row].len()));
    for row in long {
        let (mut at, mut found, segment) = (0, 0, &own[row]);
        while at + 3 <= segment.len() {
            let run_from = |start: usize| {
                (start..wanted.len())
                    .zip(&segment[at..])
                    .take_while(|(place, word)| !is_given[*place] && wanted[*place] == **word)
                    .count()
            };
            let best = places
                .get(&segment[at..at + 3])
                .into_iter()
                .flatten()
                .map(|start| (run_from(*start), *start))
                .max();
            // A few words in a row may be anywhere.
            let (length, start) = best
                .filter(|(length, _)| *length >= (segment.len() / 3).clamp(3, 6))
                .unwrap_or_default();
            is_given[start..start + length].fill(true);
            (at, found) = (at + length.max(1), found + length);
        }
        content[row] = (found as f32 / segment.len() as f32 * 1.15).min(1.0);
    }
    let anchors: Vec<_> = (0..own.len()).filter(|row| content[*row] > 0.6).collect();
    short.sort_by_cached_key(|row| {
        (
            anchors.iter().map(|anchor| anchor.abs_diff(*row)).min().map(|gap| gap / 4),
            Reverse(own[*row].len()),
        )
    });
    for row in short {
        let is_free = |start: &&usize| {
            wanted[**start..].starts_with(&own[row])
                && !is_given[**start..][..own[row].len()].contains(&true)
        };
        if let Some(start) = places.get(&own[row][..1]).into_iter().flatten().find(is_free) {
            is_given[*start..][..own[row].len()].fill(true);
            content[row] = 1.0;
        }
    }
    // A label that is mostly not in the page is of another version of it.
    let weight =
        if 2 * is_given.iter().filter(|own| **own).count() > wanted.len() { weight } else { 0.0 };
    let cost = |row: usize| {
        weight * (own[row].len() as f32 + 2.0).min(150.0) / (wanted.len() as f32 + 150.0)
    };
    (0..own.len()).map(|row| Label { content: content[row], weight: cost(row) }).collect()
}
