//! What counts as a change between two readings: in the record, in the cards, and in the advice.

use crate::changes::{MAX_CHANGES, differences};
use crate::{Change, Changes, Finding, Picture, Preview, Record};

/// `preview` is that of `after`.
pub(super) fn compare(before: &Record, after: &Record, preview: &Preview) -> Changes {
    let earlier = before.preview();
    let only_in = |own: &Preview, other: &Preview| -> Vec<Finding> {
        let is_new = |finding: &&Finding| !other.advice.iter().any(|known| is_same(known, finding));
        own.advice
            .iter()
            .filter(|finding| finding.code != "partly_read")
            .filter(is_new)
            .cloned()
            .collect()
    };
    let mended = only_in(&earlier, preview)
        .into_iter()
        .map(|own| Change::new(own.code, Some(&own.message), None));
    let new = only_in(preview, &earlier)
        .into_iter()
        .map(|own| Change::new(own.code, None, Some(&own.message)));
    Changes {
        since: before.fetched_at,
        keys: differences(&values(before), &values(after)),
        cards: differences(&drawn(before, &earlier), &drawn(after, preview)),
        advice: mended.chain(new).take(MAX_CHANGES).collect(),
    }
}

/// Where a tag stands, and how long its page is, differ from one request to the next.
fn is_same(one: &Finding, other: &Finding) -> bool {
    (one.code, &one.apps) == (other.code, &other.apps)
        && (one.message == other.message || matches!(one.code, "tags_too_deep" | "page_too_large"))
}

/// Each picture's file, and each app's card.
fn drawn(record: &Record, preview: &Preview) -> Vec<(String, String)> {
    let pictures = record.sitely.pictures.iter().map(|own| (own.url.to_string(), described(own)));
    let cards = preview.cards.iter().map(|card| {
        let parts = [
            Some(card.layout.to_string()),
            card.title.clone(),
            card.description.clone(),
            card.image.as_ref().map(ToString::to_string),
        ];
        (card.name.to_owned(), parts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
    });
    pictures.chain(cards).collect()
}

fn described(picture: &Picture) -> String {
    let facts = [
        picture.unreachable.as_ref().map(|_| "unreachable".to_owned()),
        picture.format.as_deref().map(str::to_uppercase),
        picture.size.map(|(width, height)| format!("{width}×{height}")),
        picture.bytes.map(|bytes| format!("{bytes} bytes")),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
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
