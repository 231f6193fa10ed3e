//! Author and dates: the specification's order, then other markup that is meant for machines.

use super::body::{Body, Page, Question};
use super::date::date;
use super::subject::Subject;
use crate::tag::Tags;
use crate::text::tidy;
use crate::{Author, Kind, Record};

const MAX_NAME_CHARS: usize = 100;

const AUTHOR_METAS: [&str; 8] = [
    "og:article:author",
    "book:author",
    "dc.creator",
    "dcterms.creator",
    "citation_author",
    "parsely-author",
    "sailthru.author",
    "byl",
];
const PUBLISHED_METAS: [&str; 19] = [
    "og:article:published_time",
    "og:published_time",
    "article:published",
    "datePublished",
    "dc.date.issued",
    "dcterms.issued",
    "dcterms.created",
    "citation_publication_date",
    "citation_date",
    "parsely-pub-date",
    "sailthru.date",
    "og:pubdate",
    "pubdate",
    "publishdate",
    "music:release_date",
    "video:release_date",
    "dc.date",
    "dcterms.date",
    "date",
];
const MODIFIED_METAS: [&str; 6] = [
    "og:article:modified_time",
    "og:updated_time",
    "article:modified",
    "dateModified",
    "dcterms.modified",
    "dc.date.modified",
];

pub(super) fn fill(record: &mut Record, subject: &Subject, tags: &Tags<'_>, page: Page<'_>) {
    let date = page.date_reader();
    let in_json_ld = |key| subject.texts(key).find_map(|text| date(&text)).zip(Some("JSON-LD"));
    let author = (subject.authors().find_map(|text| name(&text)).zip(Some("JSON-LD")))
        .or_else(|| tags.first(&["article:author", "author"], name));
    let published = in_json_ld("datePublished")
        .or_else(|| tags.first(&["article:published_time"], date))
        .or_else(|| in_json_ld("uploadDate"));
    let modified =
        in_json_ld("dateModified").or_else(|| tags.first(&["article:modified_time"], date));
    let (other_author, other_published) =
        (tags.first(&AUTHOR_METAS, name), tags.first(&PUBLISHED_METAS, date));

    let is_article = record.kind == Kind::Article;
    let undated = published.is_none() && other_published.is_none();
    let gaps = [
        (Question::ItemAuthor, author.is_none()),
        (Question::AuthorLink, author.is_none() && other_author.is_none()),
        (
            Question::ProfileLink,
            matches!(page, Page::Text(source) if source.mentions("openprofile")),
        ),
        (Question::ItemPublished, published.is_none()),
        (Question::ItemModified, modified.is_none()),
        (Question::PublishedTime, undated),
        (Question::ArticleTime, undated),
        (Question::AnyTime, undated && is_article),
    ];
    let body = Body::ask(page, gaps.iter().filter(|gap| gap.1).map(|gap| gap.0));
    record.sitely.truncated |= body.limit.is_some();
    record.sitely.problems.extend(body.limit.map(|limit| limit.to_string()));
    // Many values in the body are those of a listing's entries. An article's come first.
    let in_body = |question, read: fn(&str) -> Option<String>, source| {
        let mut values = body.values(question).filter_map(read);
        if is_article { values.next() } else { sole(values) }.zip(Some(source))
    };

    let author = author
        .or_else(|| in_body(Question::ItemAuthor, name, "itemprop=author"))
        .or(other_author)
        .or_else(|| in_body(Question::AuthorLink, name, "rel=author"));
    let links =
        tags.named("rel=me").chain(tags.named("rel=author")).map(|link| link.value.as_str());
    let mut profiles =
        links.chain(body.values(Question::ProfileLink)).filter_map(|href| tags.url(href));
    let profile = profiles.find(|url| url.path().to_ascii_lowercase().ends_with("/openprofile.md"));
    let name = record.credit("author", author);
    record.author = (name.is_some() || profile.is_some()).then_some(Author { name, profile });

    let published = published
        .or_else(|| in_body(Question::ItemPublished, date, "itemprop=datePublished"))
        // On a page that nobody has written, a bare `date` is when it was generated or saved.
        .or(other_published.filter(|(_, key)| *key != "date" || record.author.is_some()))
        .or_else(|| in_body(Question::PublishedTime, date, "<time>"))
        .or_else(|| in_body(Question::ArticleTime, date, "<time>"))
        .or_else(|| sole(body.values(Question::AnyTime).filter_map(date)).zip(Some("<time>")));
    record.published_at = record.credit("published_at", published);

    let modified = modified
        .or_else(|| in_body(Question::ItemModified, date, "itemprop=dateModified"))
        .or_else(|| tags.first(&MODIFIED_METAS, date));
    record.modified_at = record.credit("modified_at", modified);
}

/// The value, if they are all the same.
fn sole(mut values: impl Iterator<Item = String>) -> Option<String> {
    values.next().filter(|first| values.all(|other| other == *first))
}

/// An author's name, unless the text is an address, an id, a date or a whole block.
pub(crate) fn name(text: &str) -> Option<String> {
    let text = tidy(text)?;
    let name = ["By ", "by ", "BY "].iter().find_map(|by| text.strip_prefix(by)).unwrap_or(&text);
    let is_address = name.contains("://")
        || !name.contains(' ') && (name.contains('/') || name.starts_with("www."));
    let is_name = !is_address
        && name.contains(char::is_alphabetic)
        && name.chars().count() <= MAX_NAME_CHARS
        && date(name).is_none();
    is_name.then(|| name.to_owned())
}
