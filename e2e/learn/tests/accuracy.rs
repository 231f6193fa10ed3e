//! The built-in weights still fit the features, and the rules still find what they did. The weights were
//! trained on these pages, so this only guards against a fall: docs/performance.md has the figures on others.

use libtest_mimic::{Arguments, Trial};
use sitely_content::learning::Model;
use sitely_learn::{LabelledPage, Set, in_parallel, scores};

const LEAST: [(&str, f64); 7] = [
    ("article F1", 0.97),
    ("wcxb F1", 0.85),
    ("snippets F1", 0.94),
    ("dates right", 0.78),
    ("authors right", 0.55),
    ("price F1", 0.78),
    ("sku F1", 0.72),
];

fn main() {
    let folder = xtask::shell::corpus()
        .map(|corpus| corpus.with_file_name("content"))
        .filter(|folder| folder.is_dir());
    let name = if folder.is_some() {
        "scores_hold"
    } else {
        "scores_hold (skipped: there are no labelled pages)"
    };
    let is_skipped = folder.is_none();
    let trial = Trial::test(name, move || {
        let mut pages = LabelledPage::all_in(&folder.unwrap_or_default())?;
        pages.retain(|page| page.fold() == 2 || page.set == Set::Product);
        let scores =
            scores(pages.iter().zip(&in_parallel(&pages, |page| page.read(Model::trained()))));
        assert!(LEAST.iter().all(|(name, least)| scores[*name] >= *least), "{scores:#?}");
        Ok(())
    });
    libtest_mimic::run(&Arguments::from_args(), vec![trial.with_ignored_flag(is_skipped)]).exit();
}
