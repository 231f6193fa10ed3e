//! The whole training. Each stage learns from what the one before says of sites that it has not seen, since
//! that is all that it will be given later.

use sitely_content::learning::{Forest, Model, Table, add_context, features};

use crate::boost::{Plan, boost};
use crate::example::Example;
use crate::pages::LabelledPage;
use crate::{in_parallel, lexicon};

const FIRST: Plan = Plan { trees: 220, rate: 0.14 };
const SECOND: Plan = Plan { trees: 160, rate: 0.08 };
const LEXICON_PARTS: u32 = 8;
const FOREST_PARTS: u32 = 3;

/// The same pages give the same weights.
pub fn train(pages: &[LabelledPage]) -> Model {
    let examples = in_parallel(pages, Example::of);
    // One more than there are parts: the last leaves nothing out.
    let mut lexicons = in_parallel(&Vec::from_iter(0..=LEXICON_PARTS), |part| {
        lexicon::learn(&Vec::from_iter(
            examples.iter().filter(|own| own.site % LEXICON_PARTS != *part),
        ))
    });
    let mut tables = in_parallel(&examples, |own| {
        let lexicon = &lexicons[(own.site % LEXICON_PARTS) as usize];
        features(&own.layout, lexicon, &lexicon.page_types(&own.words))
    });
    let mut scores: Vec<_> = tables.iter().map(|table| vec![0; table.rows]).collect();
    let mut forests = in_parallel(&Vec::from_iter(0..=FOREST_PARTS), |part| {
        fit(&examples, &tables, &scores, FIRST, |own| own.site % FOREST_PARTS != *part)
    });
    for ((example, table), scores) in examples.iter().zip(&mut tables).zip(&mut scores) {
        forests[(example.site % FOREST_PARTS) as usize].score(table, scores);
        add_context(&example.layout, scores, table);
    }
    let second = fit(&examples, &tables, &scores, SECOND, |_| true);
    Model {
        lexicon: lexicons.pop().unwrap_or_default(),
        first: forests.pop().unwrap_or_default(),
        second,
    }
}

fn fit(
    examples: &[Example],
    tables: &[Table],
    scores: &[Vec<i32>],
    plan: Plan,
    uses: impl Fn(&Example) -> bool,
) -> Forest {
    let is_used =
        |page: usize, row: usize| uses(&examples[page]) && examples[page].labels[row].weight > 0.0;
    let rows =
        (0..examples.len()).flat_map(|page| (0..tables[page].rows).map(move |row| (page, row)));
    let (labels, scores): (Vec<_>, Vec<_>) = rows
        .filter(|(page, row)| is_used(*page, *row))
        .map(|(page, row)| (examples[page].labels[row], scores[page][row]))
        .unzip();
    boost(&Table::joined(&Vec::from_iter(tables), is_used), &labels, scores, plan)
}
