//! From each segment's chance to the nodes that are kept.

use std::ops::Range;

use sitely_prose::{Role, View};

use super::totals::Totals;
use crate::layout::{Layout, Part, Segment};

const SMALL_PAGE_WORDS: f32 = 200.0;
/// With less than this beside them, a page's comments are its content.
const MIN_ARTICLE_WORDS: f32 = 60.0;
const SMALL_PAGE_BAR: f32 = 0.2;

/// Takes the likeliest segments for as long as that raises the F1 to be expected. So the bar is about a
/// half where the content is plain to see, and lower where it is thin.
pub(super) fn choose(layout: &Layout, chances: &[f32], is_forum: bool) -> Vec<bool> {
    let length = |row: usize| layout.segments[row].text.words as f32;
    let expected: f32 = (0..chances.len()).map(|row| length(row) * chances[row]).sum();
    // The best bar is half the F1 that it gives, which a few rounds find.
    let mut bar = 0.0;
    for _ in 0..5 {
        let taken = (0..chances.len()).filter(|row| chances[*row] >= bar);
        let (right, all) = taken.fold((0.0, 0.0), |(right, all), row| {
            (right + length(row) * chances[row], all + length(row))
        });
        bar = right / (all + expected).max(1.0);
    }
    let is_small = (0..chances.len()).map(length).sum::<f32>() < SMALL_PAGE_WORDS;
    let by_landmarks =
        is_small.then(|| by_landmarks(layout, chances)).filter(|chosen| chosen.contains(&true));
    let mut chosen =
        by_landmarks.unwrap_or_else(|| chances.iter().map(|chance| *chance >= bar).collect());

    let is_comment = |row: &usize| layout.segments[*row].within.has(Part::Comments);
    let own_words: f32 =
        (0..chosen.len()).filter(|row| chosen[*row] && !is_comment(row)).map(length).sum();
    if !is_forum && own_words >= if is_small { 5.0 } else { MIN_ARTICLE_WORDS } {
        // A few sites have the word around their own text, of which the model is then sure.
        (0..chosen.len())
            .filter(is_comment)
            .filter(|row| is_small || chances[*row] < 0.9)
            .for_each(|row| chosen[row] = false);
    }
    chosen
}

/// A small page gives the model little to go on, and a word left out is much of it. So its markup decides,
/// and the model only rules out what it is sure of.
fn by_landmarks(layout: &Layout, chances: &[f32]) -> Vec<bool> {
    let is_framing = |own: &Segment| {
        own.within.has_any(&[
            Part::Nav,
            Part::Aside,
            Part::Footer,
            Part::Dialog,
            Part::Button,
            Part::Extra,
        ])
    };
    let has_text_in = |part: &Part| {
        layout.segments.iter().enumerate().any(|(row, own)| {
            own.within.has(*part) && !is_framing(own) && layout.title != Some(row)
        })
    };
    let landmark = [Part::Main, Part::Article].into_iter().find(has_text_in);
    let belongs = |(own, chance): (&Segment, &f32)| {
        let is_inside = landmark.map_or(!own.within.has(Part::Header), |part| own.within.has(part));
        is_inside && !is_framing(own) && *chance >= SMALL_PAGE_BAR
    };
    layout.segments.iter().zip(chances).map(belongs).collect()
}

/// Marks the content's nodes by their index, with their ancestors. The title is left out.
pub(crate) fn kept_nodes(view: &View<'_>, layout: &Layout, is_content: &[bool]) -> Vec<bool> {
    let mut is_content = is_content.to_vec();
    // A bullet or a slash by itself only separated what has been left out.
    is_content.iter_mut().zip(&layout.segments).for_each(|(is_content, own)| {
        *is_content &= own.length() > 0 || own.within.has(Part::Paragraph)
    });
    complete(view, layout, &mut is_content);
    restore_headings(layout, &mut is_content);
    let mut kept = vec![false; view.tree.indices().end];
    let mut keep = |nodes: Range<usize>| {
        for node in view.tree.nodes(nodes) {
            for own in [node].into_iter().chain(node.ancestors()) {
                if std::mem::replace(&mut kept[own.index()], true) {
                    break;
                }
            }
        }
    };
    ornaments(view, layout, &is_content).for_each(|node| keep(node..node + 1));
    for (row, segment) in layout.segments.iter().enumerate() {
        if is_content[row] && layout.title != Some(row) {
            keep(segment.nodes.clone());
        }
    }
    kept
}

/// The labels that the model learned from say little of structure. But a table with a row missing is wrong, and so
/// is a text without the code in the middle of it.
fn complete(view: &View<'_>, layout: &Layout, is_content: &mut [bool]) {
    let Layout { segments, containers, .. } = layout;
    let totals = |count: &dyn Fn(usize, &Segment) -> u32| {
        Totals::of(segments.iter().enumerate().map(|(row, own)| count(row, own) as f32))
    };
    let (words, links) = (totals(&|_, own| own.text.words), totals(&|_, own| own.link_words));
    let (kept, chosen) =
        (totals(&|row, own| own.text.words * u32::from(is_content[row])), is_content.to_vec());
    for container in containers.iter().filter(|own| !own.segments.is_empty()) {
        let (range, role) = (&container.segments, view.role(view.tree.node(container.node)));
        if !matches!(role, Role::Table | Role::List | Role::Quote | Role::Pre)
            || range.end > segments.len()
        {
            continue;
        }
        let (all, is_simple) = (words.within(range), || {
            segments[range.clone()]
                .iter()
                .all(|own| containers[own.block].depth <= container.depth + 4)
        });
        let is_between = range.start.checked_sub(1).is_some_and(|before| chosen[before])
            && chosen.get(range.end) == Some(&true);
        let is_aside =
            container.within.has_any(&[Part::Nav, Part::Aside, Part::Form, Part::Footer]);
        let belongs = kept.within(range) > 0.6 * all
            || is_between && !is_aside && links.within(range) < 0.5 * all;
        if belongs && range.len() <= 2000 && is_simple() {
            is_content[range.clone()].fill(true);
        }
    }
}

/// Keeps each heading within the content that some of it is under.
fn restore_headings(layout: &Layout, is_content: &mut [bool]) {
    let segments = &layout.segments;
    let first = is_content.iter().position(|own| *own).unwrap_or(segments.len());
    for row in (first..segments.len()).rev().filter(|row| segments[*row].within.has(Part::Heading))
    {
        let own = &segments[row];
        let is_aside = own.within.has_any(&[
            Part::Nav,
            Part::Aside,
            Part::Form,
            Part::Footer,
            Part::Extra,
            Part::Comments,
        ]);
        let next = (row + 1..segments.len())
            .take(2)
            .find(|next| segments[*next].length() > segments[*next].link_words);
        // In a box of its own, with other text, it is that box's.
        let is_beside = |next: usize| {
            layout
                .around(own)
                .find(|outer| outer.segments.len() > 2)
                .is_some_and(|outer| outer.segments.contains(&next))
        };
        is_content[row] |= !is_aside
            && next.is_some_and(|next| is_content[next] && is_beside(next))
            && own.link_words == 0;
    }
}

/// The pictures and rules beside a segment of the content, unless they are in a box with other text.
fn ornaments<'o>(
    view: &'o View<'_>,
    layout: &'o Layout,
    is_content: &'o [bool],
) -> impl Iterator<Item = usize> + 'o {
    let is_kept = |row: usize| is_content.get(row) == Some(&true) || layout.title == Some(row);
    let content = Totals::of(is_content.iter().map(|own| f32::from(*own)));
    let belongs = move |node: usize, next: usize| {
        let with_text = view.tree.node(node).ancestors().take(24).filter_map(|outer| {
            let index =
                layout.containers.binary_search_by_key(&outer.index(), |own| own.node).ok()?;
            Some(&layout.containers[index])
        });
        // A caption is often left out, and then its figure is judged by the text around it.
        let mut with_text = with_text
            .skip_while(|own| own.within.has(Part::Figure) && content.within(&own.segments) == 0.0);
        let Some(outer) = with_text.next() else { return false };
        let is_near =
            |rows: Range<usize>| rows.filter(|row| outer.segments.contains(row)).any(is_kept);
        let (follows, precedes) = (is_near(next.saturating_sub(2)..next), is_near(next..next + 3));
        content.within(&outer.segments) > 0.0
            && (follows && precedes
                || (follows || precedes)
                    && content.within(&outer.segments) > 0.7 * outer.segments.len() as f32)
    };
    layout
        .ornaments
        .iter()
        .filter(move |own| belongs(own.node, own.next_segment))
        .map(|own| own.node)
}
