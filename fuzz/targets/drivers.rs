//! The stream answers as the tree does. The first line is a selector, and the rest is a page.
#![no_main]

use sitely_extract::{
    Driver, Extraction, Limits, Options, Plan, Query, Selector, SourceReader, Take,
};

const CONTENT_TYPE: Option<&str> = Some("text/html; charset=utf-8");

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((css, page)) = input.split_once('\n') else { return };
    let selector = Selector::parse(css).unwrap_or_else(|_| Selector::parse("body *").unwrap());
    let take = [Take::OuterHtml, Take::Lines, Take::Name, Take::Rows, Take::Pairs][css.len() % 5].clone();
    let plan = Plan::new(vec![Query::all(selector, take)]);
    let read = |driver| {
        let options = Options { driver, content_type: CONTENT_TYPE, ..Options::default() };
        let mut extraction = Extraction::new(&plan, &options);
        page.as_bytes()
            .chunks(1 + page.len() % 61)
            .try_for_each(|chunk| extraction.write(chunk))?;
        extraction.finish()
    };
    let (Ok(stream), Ok(tree)) = (read(Driver::Stream), read(Driver::Tree)) else { return };
    assert_eq!(stream.matches, tree.matches);

    // Selecting in a source stops early, to which these tags are the documented exceptions.
    let lower_case = page.to_ascii_lowercase();
    if !["<html", "<body", "<frameset"].iter().any(|late| lower_case.contains(late)) {
        let mut source = SourceReader::new(CONTENT_TYPE, &["script"], 100);
        source.write(page.as_bytes());
        let (matches, limit) = source.finish().select(&[&plan.queries()[0]], Limits::default());
        assert!(limit.is_some() || matches == tree.matches);
    }
});
