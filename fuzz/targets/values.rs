//! A date or a duration that is read is in a form that reads as itself, and a number is finite.
#![no_main]

use sitely_values::{DateNotation, date, duration, largest_candidate, leading_date, money, number};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let notation = DateNotation { relative: true, ..DateNotation::default() };
    let read = |text: &str| date(text, &notation, Some(Default::default()));
    for iso in read(text).ok().into_iter().chain(leading_date(text)) {
        assert_eq!(read(&iso), Ok(iso));
    }
    if let Ok(iso) = duration(text) {
        assert_eq!(duration(&iso), Ok(iso));
    }
    let amount = money(text, None, None).map(|price| price.amount);
    assert!(amount.into_iter().chain(number(text, None)).all(f64::is_finite));
    assert!(largest_candidate(text).is_none_or(|url| text.contains(url)));
});
