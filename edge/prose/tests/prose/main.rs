//! From markup to each format.
#![cfg(test)]

mod examples;
mod hidden;
mod round_trip;
mod safety;

use sitely_extract::{FlatTree, Limits};
use sitely_prose::{Prose, View};

fn prose(html: &str) -> Prose {
    let tree = FlatTree::parse(html, Limits::default());
    sitely_prose::read(&View::of(&tree), &"https://site.test/dir/page".parse().unwrap(), None)
}

#[track_caller]
fn assert_markdown(cases: &[(&str, &str)]) {
    for (html, expected) in cases {
        assert_eq!(prose(html).markdown(), *expected, "of {html}");
    }
}
