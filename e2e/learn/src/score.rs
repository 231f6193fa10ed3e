//! Each set's own metric.

use std::collections::BTreeMap;
use std::hash::Hash;

use foldhash::HashMap;
use serde_json::json;
use sitely_api::Content;

use crate::pages::{LabelledPage, Set, one_line, words};

/// Each figure's sum and count.
#[derive(Default)]
struct Means(BTreeMap<String, (f64, f64)>);

impl Means {
    fn add(&mut self, name: &str, value: impl Into<f64>) {
        let (sum, count) = self.0.entry(name.to_owned()).or_default();
        (*sum, *count) = (*sum + value.into(), *count + 1.0);
    }

    /// A value that may be right, wrong or absent.
    fn judge(&mut self, name: &str, is_right: Option<bool>) {
        self.add(&format!("{name} right"), is_right == Some(true));
        self.add(&format!("{name} wrong"), is_right == Some(false));
    }

    /// One of several values, or none, is right.
    fn accept<T: PartialEq>(&mut self, name: &str, given: Option<T>, accepted: &[T]) {
        let is_right = given.as_ref().is_some_and(|own| accepted.contains(own));
        given.inspect(|_| self.add(&format!("{name} precision"), is_right));
        accepted.first().inspect(|_| self.add(&format!("{name} recall"), is_right));
    }
}

/// The figures for these pages and what was read of each, by name.
pub fn scores<'p>(
    answers: impl Iterator<Item = (&'p LabelledPage, &'p Content)>,
) -> BTreeMap<String, f64> {
    let mut means = Means::default();
    for (page, content) in answers {
        let (wanted, given) =
            (page.text.as_deref().unwrap_or_default(), content.text.as_deref().unwrap_or_default());
        match page.set {
            Set::Article => article(wanted, given, &mut means),
            Set::Wcxb => wcxb(page, content, &mut means),
            Set::Snippets => snippets(page, content, &mut means),
            Set::Product => product(page, content, &mut means),
        }
    }
    let mut all: BTreeMap<_, _> =
        means.0.into_iter().map(|(name, (sum, count))| (name, sum / count)).collect();
    for name in ["article", "snippets", "price", "sku"] {
        let [precision, recall] = ["precision", "recall"]
            .map(|part| all.get(&format!("{name} {part}")).copied().unwrap_or(0.0));
        all.insert(
            format!("{name} F1"),
            2.0 * precision * recall / (precision + recall).max(f64::EPSILON),
        );
    }
    all.values_mut().for_each(|value| *value = (*value * 1000.0).round() / 1000.0);
    all
}

fn in_common<T: Hash + Eq>(one: impl Iterator<Item = T>, other: impl Iterator<Item = T>) -> f64 {
    let mut counts = HashMap::<T, usize>::default();
    one.for_each(|item| *counts.entry(item).or_default() += 1);
    other
        .filter_map(|item| {
            counts.get_mut(&item).filter(|count| **count > 0).map(|count| *count -= 1)
        })
        .count() as f64
}

/// Runs of four words.
fn article(wanted: &str, given: &str, means: &mut Means) {
    let [wanted, given] = [wanted, given].map(|text| words(text).collect::<Vec<_>>());
    let common = in_common(wanted.windows(4), given.windows(4));
    for (name, runs) in
        [("article precision", given.windows(4).len()), ("article recall", wanted.windows(4).len())]
    {
        if runs > 0 {
            means.add(name, common / runs as f64);
        }
    }
}

/// Words in any order and case.
fn wcxb(page: &LabelledPage, content: &Content, means: &mut Means) {
    let [wanted, given] =
        [&page.text, &content.text].map(|text| text.as_deref().unwrap_or_default().to_lowercase());
    let total = words(&wanted).chain(words(&given)).count();
    let f1 = if total == 0 {
        1.0
    } else {
        2.0 * in_common(words(&wanted), words(&given)) / total as f64
    };
    means.add("wcxb F1", f1);
    means.add(&format!("wcxb F1, {}", json!(page.page_type).as_str().unwrap_or_default()), f1);
    means.judge("page type", content.page_type.map(|own| Some(own) == page.page_type));
}

fn snippets(page: &LabelledPage, content: &Content, means: &mut Means) {
    let text = one_line(content.text.as_deref().unwrap_or_default());
    for (passage, belongs) in
        page.with.iter().map(|own| (own, true)).chain(page.without.iter().map(|own| (own, false)))
    {
        let is_there = text.contains(&one_line(passage));
        if belongs {
            means.add("snippets recall", is_there);
        }
        if is_there {
            means.add("snippets precision", belongs);
        }
    }
    if !page.authors.is_empty() {
        means.judge("authors", content.authors.as_ref().map(|own| *own == page.authors));
    }
    if let Some(date) = &page.date {
        means.judge("dates", content.published_at.as_ref().map(|own| own.starts_with(date)));
    }
}

fn product(page: &LabelledPage, content: &Content, means: &mut Means) {
    let product =
        json!(content.entities.iter().flatten().find(|entity| entity["@type"] == "Product"));
    means.accept("price", product["offers"][0]["price"].as_f64(), &page.price);
    means.accept("sku", product["sku"].as_str().map(str::to_owned), &page.sku);
}
