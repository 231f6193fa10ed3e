//! The last step of a reading: advice, changes, and the limit on a record's size.

use super::Record;
use crate::changes::MAX_CHANGES;
use crate::{Changes, Tag};

/// Less a margin, for the note that says what was cut.
const MAX_BYTES: usize = 256_000 - 2000;

impl Record {
    /// Adds the advice, and the changes since the `previous` reading. It comes after any side fetches.
    pub fn conclude(&mut self, previous: Option<&Self>) {
        self.sitely.advice = self.preview().advice;
        self.sitely.changes = previous.map(|previous| {
            Changes::between(previous.fetched_at, &values(previous), &values(self))
        });
        self.fit();
    }

    /// Cuts what is most easily spared, until the record is within the specification's size.
    pub(crate) fn fit(&mut self) {
        let cuts: [fn(&mut Self); 6] = [
            |record| record.jsonld.clear(),
            |record| record.sitely.tags.retain(Tag::is_for_cards),
            |record| record.cards.retain(|prefix, _| prefix == "og" || prefix == "twitter"),
            |record| (record.cards, record.feeds) = Default::default(),
            |record| record.sitely.tags.clear(),
            |record| (record.sitely.advice, record.sitely.changes) = Default::default(),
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

/// What people see of a page, by name.
fn values(record: &Record) -> Vec<(String, String)> {
    let image = record.image.as_ref();
    let picture = image.and_then(|image| record.picture(&image.url));
    let own = [
        ("status", Some(record.status.to_string())),
        ("title", Some(record.title.clone()).filter(|title| !title.is_empty())),
        ("description", record.description.clone()),
        ("image", image.map(|image| image.url.to_string())),
        (
            "image size",
            picture
                .and_then(|picture| picture.size)
                .map(|(width, height)| format!("{width}×{height}")),
        ),
        ("canonical", Some(record.canonical.to_string())),
        ("kind", Some(record.kind.to_string())),
        ("site", Some(record.site.name.clone())),
        ("author", record.author.as_ref().and_then(|author| author.name.clone())),
        ("language", record.language.clone()),
        ("published_at", record.published_at.clone()),
        ("modified_at", record.modified_at.clone()),
    ];
    let own = own.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
    // Other prefixes hold tokens that change with every request.
    let tags = ["og", "twitter"].into_iter().flat_map(|prefix| {
        let tags = record.cards.get(prefix).into_iter().flatten().take(MAX_CHANGES);
        tags.map(move |(key, value)| (format!("{prefix}:{key}"), value.clone()))
    });
    own.chain(tags).collect()
}
