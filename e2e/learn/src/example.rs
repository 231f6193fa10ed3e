//! A labelled page, ready to learn from.

use std::collections::BTreeMap;

use sitely_api::PageType;
use sitely_content::learning::{Layout, Word, study};

use crate::labels::{self, Label};
use crate::pages::{LabelledPage, Set};

/// A longer segment is prose whatever its words.
const MAX_TELLING_WORDS: u32 = 30;

pub(crate) struct Example {
    pub(crate) site: u32,
    pub(crate) page_type: Option<PageType>,
    pub(crate) layout: Layout,
    pub(crate) labels: Vec<Label>,
    pub(crate) words: Vec<Word>,
    pub(crate) evidence: Evidence,
}

impl Example {
    pub(crate) fn of(page: &LabelledPage) -> Self {
        let (layout, texts) = study(&page.visit(), &page.body);
        let page_type = match page.set {
            Set::Article => Some(PageType::Article),
            Set::Snippets => {
                (page.date.is_some() && !page.authors.is_empty()).then_some(PageType::Article)
            }
            Set::Product => Some(PageType::Product),
            Set::Wcxb => page.page_type,
        };
        let (labels, words) = (labels::of(page, &texts), layout.distinct_words());
        let example =
            Self { site: page.site(), page_type, layout, labels, words, evidence: Evidence::new() };
        Self { evidence: evidence(&example), ..example }
    }
}

/// For each word of a page, how much of what has it is content, and how well that fits the content.
pub(crate) type Evidence = BTreeMap<Word, [f32; 2]>;

fn evidence(example: &Example) -> Evidence {
    let Example { layout, labels, .. } = example;
    let mut sums = BTreeMap::<Word, [f32; 3]>::new();
    let mut note = |words: &[Word], content: f32, fit: f32| {
        for word in words {
            let [sum, best, count] = sums.entry(*word).or_default();
            (*sum, *best, *count) = (*sum + content, best.max(fit), *count + 1.0);
        }
    };
    for (segment, label) in layout.segments.iter().zip(labels) {
        if label.weight > 0.0 && segment.length() <= MAX_TELLING_WORDS {
            note(&layout.words[segment.words.clone()], label.content, 0.0);
        }
    }
    let content: f32 = labels.iter().map(|own| own.content * own.weight).sum();
    for container in &layout.containers {
        let within = labels.get(container.segments.clone()).unwrap_or_default();
        let (own, all) = within.iter().fold((0.0, 0.0), |(own, all), label| {
            (own + label.content * label.weight, all + label.weight)
        });
        if all > 0.0 {
            note(&layout.words[container.words.clone()], own / all, 2.0 * own / (all + content));
        }
    }
    sums.into_iter().map(|(word, [sum, best, count])| (word, [sum / count, best])).collect()
}
