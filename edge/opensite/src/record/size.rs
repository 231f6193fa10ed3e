//! The limit on a record's size.

use super::Record;
use crate::Tag;

/// Less a margin, for the note that says what was cut.
const MAX_BYTES: usize = 256_000 - 2000;

impl Record {
    /// Cuts what is most easily spared, until the record is within the specification's size.
    pub(crate) fn fit(&mut self) {
        self.drop_bodies();
        let cuts: [fn(&mut Self); 6] = [
            |record| record.jsonld.clear(),
            |record| record.sitely.tags.retain(Tag::is_for_cards),
            |record| record.cards.retain(|prefix, _| prefix == "og" || prefix == "twitter"),
            |record| (record.cards, record.feeds) = Default::default(),
            |record| record.sitely.tags.clear(),
            |record| {
                let details = &mut record.sitely;
                (details.advice, details.changes, details.earlier_changes) = Default::default();
            },
        ];
        for (cut, what) in cuts.into_iter().zip([
            "`jsonld`",
            "tags that no card reads",
            "other prefixes in `cards`",
            "`cards` and `feeds`",
            "all tags",
            "advice and changes",
        ]) {
            if serde_json::to_vec(self).is_ok_and(|json| json.len() <= MAX_BYTES) {
                break;
            }
            cut(self);
            self.sitely.problems.push(format!("{what} left out, to keep the record within 256 KB"));
        }
    }
}
