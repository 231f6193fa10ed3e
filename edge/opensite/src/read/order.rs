//! The specification's reading order: for each key, the first answer wins.

use sitely_extract::JsonLd;

use super::body::Page;
use super::subject::Subject;
use super::{byline, markup, media, title};
use crate::record::{MAX_FEEDS, MAX_KEYWORD_BYTES, MAX_KEYWORDS};
use crate::tag::{Tags, shown};
use crate::text::tidy;
use crate::{Kind, Record, TagKind};

pub(super) const FEED_TYPES: [&str; 3] =
    ["application/rss+xml", "application/atom+xml", "application/feed+json"];
/// The broken JSON-LD blocks that are named.
const MAX_PROBLEMS: usize = 5;
const MAX_AUTHORS: usize = 50;

/// Returns all the authors that JSON-LD names, of whom a record has the first.
pub(super) fn fill(record: &mut Record, tags: &Tags<'_>, page: Page<'_>) -> Vec<String> {
    let source = page.source();
    let mut json_ld = JsonLd::default();
    let scripts = shown(source, "script").filter(|&script| JsonLd::is_in(script));
    let blocks = scripts.map(|script| script.text()).filter(|text| !text.trim().is_empty());
    let broken: Vec<_> = blocks.filter_map(|block| json_ld.push(&block).err()).collect();
    let problems = broken
        .iter()
        .take(MAX_PROBLEMS)
        .map(|error| format!("a JSON-LD block is not JSON: {error}"));
    record.sitely.problems.extend(problems);

    let canonical = tags.first(&["rel=canonical", "og:url"], |href| tags.url(href));
    if let Some(mut canonical) = record.credit("canonical", canonical) {
        canonical.set_fragment(None);
        record.canonical = canonical;
    }
    let og_kind = tags.first(&["og:type"], kind_of);
    let subject = Subject::find(
        &json_ld,
        tags,
        [record.final_url(), &record.canonical],
        og_kind.map(|found| found.0),
    );
    let json_ld_source = Some("JSON-LD");

    let kind = subject.kind().zip(json_ld_source).or(og_kind);
    record.kind = record.credit("kind", kind).unwrap_or(Kind::Page);

    record.title = record.credit("title", title::title(&subject, tags)).unwrap_or_default();

    let description = (subject
        .texts("description")
        .find_map(|text| markup::description(&text))
        .zip(json_ld_source))
    .or_else(|| {
        tags.first(&["og:description", "twitter:description", "description"], markup::description)
    });
    record.description = record.credit("description", description);

    record.sitely.icon = record.credit("icon", tags.largest_icon().zip(Some("rel=icon")));
    let image =
        (["og:image", "twitter:image"].into_iter().find_map(|key| tags.image(key).zip(Some(key))))
            .or_else(|| subject.image(tags).zip(json_ld_source))
            .or_else(|| tags.first(&["rel=image_src"], |href| tags.url(href).map(Into::into)))
            .or_else(|| record.sitely.icon.clone().zip(Some("rel=icon")));
    record.image = record.credit("image", image);
    media::fill(record, &subject, tags);

    let lang = shown(source, "html")
        .filter(|html| !html.in_foreign_content())
        .find_map(|html| html.attribute("lang"));
    let language = (lang.and_then(|lang| language_tag(&lang)).zip(Some("<html lang>")))
        .or_else(|| tags.first(&["og:locale"], language_tag));
    record.language = record.credit("language", language);

    if let Some(name) = record.credit("site", tags.first(&["og:site_name"], tidy)) {
        record.site.name = name;
    }
    byline::fill(record, &subject, tags, page);
    record.tags = keywords(&subject, tags);
    let feeds = tags.named("rel=alternate").filter(|link| link.has_type(&FEED_TYPES));
    record.feeds = distinct(feeds.filter_map(|link| tags.url(&link.value)), MAX_FEEDS);
    record.sitely.noindex = tags.named("robots").any(|tag| is_noindex(&tag.value));

    for tag in tags.all.iter().filter(|tag| tag.kind == TagKind::Meta) {
        if let Some((prefix, key)) = tag.key.split_once(':') {
            let card = record.cards.entry(prefix.to_ascii_lowercase()).or_default();
            card.entry(key.to_owned()).or_insert_with(|| tag.value.clone());
        }
    }
    record.jsonld = json_ld.into_blocks();
    distinct(subject.authors().filter_map(|text| byline::name(&text)), MAX_AUTHORS)
}

fn kind_of(og_type: &str) -> Option<Kind> {
    Some(match og_type.trim().to_ascii_lowercase().split('.').next()? {
        "article" => Kind::Article,
        "profile" => Kind::Profile,
        "product" => Kind::Product,
        "event" => Kind::Event,
        "video" => Kind::Video,
        "music" => Kind::Audio,
        "website" => Kind::Page,
        _ => return None,
    })
}

/// `en_us` as `en-US`.
pub(crate) fn language_tag(text: &str) -> Option<String> {
    let subtag = |(index, part): (usize, &str)| match part.len() {
        _ if !part.bytes().all(|byte| byte.is_ascii_alphanumeric()) => None,
        2..=3 if index == 0 && part.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
            Some(part.to_ascii_lowercase())
        }
        _ if index == 0 || index > 7 => None,
        2 => Some(part.to_ascii_uppercase()),
        4 => Some(part[..1].to_ascii_uppercase() + &part[1..].to_ascii_lowercase()),
        1..=8 => Some(part.to_ascii_lowercase()),
        _ => None,
    };
    Some(
        text.trim()
            .split(['-', '_'])
            .enumerate()
            .map(subtag)
            .collect::<Option<Vec<_>>>()?
            .join("-"),
    )
}

pub(super) fn is_noindex(directives: &str) -> bool {
    directives
        .split([',', ' '])
        .any(|word| word.eq_ignore_ascii_case("noindex") || word.eq_ignore_ascii_case("none"))
}

fn keywords(subject: &Subject, tags: &Tags<'_>) -> Vec<String> {
    let metas =
        tags.named("article:tag").chain(tags.named("keywords")).map(|tag| tag.value.clone());
    let words = metas
        .chain(subject.texts("keywords"))
        .flat_map(|list| list.to_lowercase().split(',').filter_map(tidy).collect::<Vec<_>>());
    distinct(words.filter(|word| word.len() <= MAX_KEYWORD_BYTES), MAX_KEYWORDS)
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>, limit: usize) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if kept.len() < limit && !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
