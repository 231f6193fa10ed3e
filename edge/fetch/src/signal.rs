//! Content Signals: the uses of its pages that a site allows or forbids.

use std::collections::BTreeMap;

/// What a site says of each use: whether it is allowed. A use that it leaves out is neither.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[doc(hidden)]
pub struct ContentSignal(pub BTreeMap<&'static str, bool>);

impl ContentSignal {
    /// The uses that there are.
    pub const USES: [&str; 3] = ["search", "ai-input", "ai-train"];

    /// Adds a list such as `search=yes, ai-train=no`. Where lists disagree, `no` holds.
    pub fn add(&mut self, list: &str) {
        for (name, answer) in list.split(',').filter_map(|item| item.split_once('=')) {
            let known = Self::USES.into_iter().find(|own| own.eq_ignore_ascii_case(name.trim()));
            let is_allowed =
                ["no", "yes"].iter().position(|own| own.eq_ignore_ascii_case(answer.trim()));
            if let Some((name, is_allowed)) = known.zip(is_allowed) {
                *self.0.entry(name).or_insert(true) &= is_allowed == 1;
            }
        }
    }
}
