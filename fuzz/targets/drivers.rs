//! The stream answers as the tree does. The first line is a selector, and the rest is a page.
#![no_main]

use sitely_extract::{Driver, Extraction, Options, Plan, Query, Selector, Take};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((css, page)) = input.split_once('\n') else { return };
    let selector = Selector::parse(css).unwrap_or_else(|_| Selector::parse("body *").unwrap());
    let take = [Take::OuterHtml, Take::Lines, Take::Name][css.len() % 3].clone();
    let plan = Plan::new(vec![Query::all(selector, take)]);
    let read = |driver| {
        let options = Options {
            driver,
            content_type: Some("text/html; charset=utf-8"),
            ..Options::default()
        };
        let mut extraction = Extraction::new(&plan, &options);
        page.as_bytes()
            .chunks(1 + page.len() % 61)
            .try_for_each(|chunk| extraction.write(chunk))?;
        extraction.finish()
    };
    if let (Ok(stream), Ok(tree)) = (read(Driver::Stream), read(Driver::Tree)) {
        assert_eq!(stream.matches, tree.matches);
    }
});
