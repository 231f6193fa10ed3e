//! No entity makes a document's text much longer than the document.
#![no_main]

use sitely_extract::{Limits, Plan, Query, Selector, Take, extract_xml};

libfuzzer_sys::fuzz_target!(|document: &[u8]| {
    let plan = Plan::new(vec![Query::first(Selector::parse("*").unwrap(), Take::Text)]);
    if let Ok(matches) = extract_xml(&plan, document, None, &[("a".into(), "u".into())], Limits::default()) {
        assert!(matches[0].found[0].value.as_str().unwrap().len() <= 3 * document.len());
    }
});
