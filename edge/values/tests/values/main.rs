//! Each kind of value, written in many ways.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod dates;
mod money;
mod numbers;

use proptest::prelude::*;
use sitely_values::{DateNotation, date, duration, largest_candidate, leading_date};

const PIECES: &str =
    "( |[0-9]{1,5}|[.,:/+'%()-]|€|\\$|Kč|½|٣|٫|e|k|万|Sept|pm|h|ago|CEST|was|\\PC){0,14}";

proptest! {
    #[test]
    fn whatever_is_read_reads_as_itself(text in PIECES) {
        let plain = DateNotation::default();
        for iso in date(&text, &plain, None).ok().into_iter().chain(leading_date(&text)) {
            prop_assert_eq!(date(&iso, &plain, None), Ok(iso));
        }
        if let Ok(iso) = duration(&text) {
            prop_assert_eq!(duration(&iso), Ok(iso));
        }
        if let Ok(price) = sitely_values::money(&text, None, None) {
            prop_assert!(price.amount.is_finite());
        }
        prop_assert!(sitely_values::number(&text, None).ok().is_none_or(f64::is_finite));
        prop_assert!(largest_candidate(&text).is_none_or(|url| !url.is_empty()));
    }
}

#[test]
fn a_srcset_gives_its_largest_candidate() {
    for (srcset, expected) in [
        ("/s.jpg 320w, /l.jpg 1280w", "/l.jpg"),
        ("/l.jpg 1280w,/s.jpg 320w", "/l.jpg"),
        ("a.png, b.png 1.5x,\n c.png 2x", "c.png"),
        ("a.png 0.5x, b.png", "b.png"),
        ("/w_80,h_40/a.jpg 80w, /w_800,h_400/a.jpg 800w", "/w_800,h_400/a.jpg"),
        ("data:image/gif;base64,R0lG 2000w, only.png 10w", "only.png"),
    ] {
        assert_eq!(largest_candidate(srcset), Some(expected), "{srcset}");
    }
    assert_eq!(largest_candidate(" , "), None);
}
