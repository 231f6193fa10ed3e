//! Finds a word in any ASCII case. The libraries that do so use no vector instructions on wasm.

use std::ops::Range;

use wide::u8x32;

const LANES: usize = 32;
/// The bit in which an ASCII letter's cases differ.
const CASE: u8 = 0x20;

/// A text that is searched for a few words, each perhaps several times.
pub(crate) struct Search<'t> {
    pub(crate) text: &'t str,
    /// The parts to search, in order.
    parts: &'t [Range<usize>],
    /// Where each word was last mentioned. Mostly that is nowhere, which takes the whole text to learn.
    known: Vec<(String, Option<usize>)>,
}

impl<'t> Search<'t> {
    pub(crate) fn new(text: &'t str, parts: &'t [Range<usize>]) -> Self {
        Self { text, parts, known: Vec::new() }
    }

    /// The start of the last mention of `word` that `accepts`, which is given the text after it.
    pub(crate) fn last(&mut self, word: &str, accepts: impl Fn(&str) -> bool) -> Option<usize> {
        let before = |end: usize| {
            let parts = &self.parts[..self.parts.partition_point(|part| part.start < end)];
            parts.iter().rev().find_map(|part| {
                let bytes = self.text.as_bytes().get(part.start..part.end.min(end))?;
                Some(part.start + last_mention(bytes, word.as_bytes())?)
            })
        };
        let known = self.known.iter().position(|(known, _)| known == word).unwrap_or_else(|| {
            self.known.push((word.to_owned(), before(self.text.len())));
            self.known.len() - 1
        });
        let mut start = self.known[known].1?;
        while !accepts(&self.text[start + word.len()..]) {
            start = before(start + word.len() - 1)?;
        }
        Some(start)
    }
}

/// Compares the whole word only where its first, middle and last bytes fit.
fn last_mention(text: &[u8], word: &[u8]) -> Option<usize> {
    let last = word.len().checked_sub(1)?;
    let starts = text.len().checked_sub(last)?;
    let is_mention = |&start: &usize| text[start..=start + last].eq_ignore_ascii_case(word);
    let probe = |offset: usize| {
        (text[offset..][..starts].as_rchunks::<LANES>().1, u8x32::splat(word[offset] | CASE))
    };
    let (probes, unblocked) = ([probe(0), probe(last / 2), probe(last)], starts % LANES);
    // By index, since zipped iterators check their lengths at each step backwards.
    for block in (0..starts / LANES).rev() {
        let fits = |(blocks, wanted): (&[[u8; LANES]], u8x32)| {
            (u8x32::from_array(blocks[block]) | u8x32::splat(CASE)).simd_eq(wanted)
        };
        let mut lanes = (fits(probes[0]) & fits(probes[1]) & fits(probes[2])).to_bitmask();
        while let Some(lane) = lanes.checked_ilog2() {
            let start = unblocked + block * LANES + lane as usize;
            if is_mention(&start) {
                return Some(start);
            }
            lanes ^= 1 << lane;
        }
    }
    (0..unblocked).rfind(is_mention)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn finds_what_a_plain_search_finds(text in "[abAB<é\x1c]{0,120}", word in "[abB<é]{1,4}") {
            let fits = |&start: &usize| {
                let (own, rest) = text.get(start..)?.split_at_checked(word.len())?;
                Some(own.eq_ignore_ascii_case(&word) && rest.starts_with('a'))
            };
            let expected = (0..text.len()).rfind(|start| fits(start) == Some(true));
            let whole = 0..text.len();
            let mut search = super::Search::new(&text, std::slice::from_ref(&whole));
            prop_assert_eq!(search.last(&word, |rest| rest.starts_with('a')), expected);
        }
    }
}
