//! Numbers, prices, dates and durations, as pages write them. What can be read in two ways is not read.
//!
//! Each error completes the sentence "`text` …". This crate is for sitely's own crates, and may change.

mod date;
mod digits;
mod duration;
mod money;
mod number;
mod srcset;

pub use date::{DateNotation, date, leading_date, leading_date_as_written};
pub use duration::duration;
pub use money::{Money, currency_code, money};
pub use number::{integer, number};
pub use srcset::largest_candidate;

/// A title's words in lower case, each with a space on either side. One title holds another if this does,
/// whatever their quotes and dashes.
pub fn words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    format!(" {} ", words.collect::<Vec<_>>().join(" ").to_lowercase())
}

/// A longer text is not a price, a date or a duration.
const MAX_TEXT_BYTES: usize = 1024;

fn check_length(text: &str) -> Result<(), String> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(format!("is longer than the limit of {MAX_TEXT_BYTES} bytes"));
    }
    Ok(())
}
