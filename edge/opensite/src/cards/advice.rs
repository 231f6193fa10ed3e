//! What is wrong with a page's cards, for whom, and the tag that mends it.

use std::borrow::Cow;

use super::consumers::{CONSUMERS, Limit, PageLimit};
use super::view::{PictureFault, View};
use crate::tag::Tags;
use crate::text::{same_path, same_site};
use crate::{Finding, Level, Record, Status, Tag};

/// The HTML standard wants a page's charset declared within this many bytes.
const CHARSET_BYTES: usize = 1024;
const PICTURE_TAG: &str = r#"<meta property="og:image" content="https://…/card.png">"#;

fn finding(
    level: Level,
    code: &'static str,
    message: impl ToString,
    fix: Option<String>,
) -> Finding {
    Finding { level, code, message: message.to_string(), apps: Vec::new(), fix }
}

pub(super) fn findings(record: &Record, tags: &Tags<'_>, views: &[View<'_>]) -> Vec<Finding> {
    let for_all = |finding: Finding| {
        let affected = CONSUMERS
            .iter()
            .filter(|consumer| !(finding.code.starts_with("image_") && consumer.image.is_empty()));
        Finding { apps: affected.map(|consumer| consumer.id).collect(), ..finding }
    };
    if matches!(record.status, Status::Gone | Status::Blocked) {
        let reason = record.sitely.reason.as_deref().unwrap_or("it was not given");
        return vec![for_all(finding(
            Level::Error,
            "unread",
            format_args!("The page could not be read: {reason}."),
            None,
        ))];
    }
    if record.sitely.sources.get("kind").is_some_and(|source| source == "Content-Type") {
        return vec![for_all(finding(
            Level::Note,
            "not_html",
            "This is a file, so it has no tags to draw a card from.",
            None,
        ))];
    }
    let mut findings: Vec<Finding> = Vec::new();
    for view in views {
        for found in [depth(view, record), title(view, record), picture(view, tags)]
            .into_iter()
            .flatten()
            .chain(cuts(view))
        {
            let known = findings
                .iter()
                .position(|known| known.message == found.message)
                .unwrap_or(findings.len());
            findings.extend((known == findings.len()).then_some(found));
            findings[known].apps.push(view.consumer.id);
        }
    }
    findings.extend(of_the_page(record, tags).into_iter().map(for_all));
    if record.sitely.refreshed {
        let message = "The link leads here through a <meta> refresh, which iMessage does not follow. Use an HTTP redirect.";
        findings.push(Finding {
            apps: vec!["imessage"],
            ..finding(Level::Warning, "meta_refresh", message, None)
        });
    }
    findings.sort_by_key(|finding| finding.level);
    findings
}

fn depth(view: &View<'_>, record: &Record) -> Option<Finding> {
    let consumer = view.consumer;
    let wanted = [consumer.title, consumer.description, consumer.image]
        .into_iter()
        .filter_map(|keys| view.wanted(keys));
    let deepest = wanted.max_by_key(|tag| tag.offset)?;
    let (key, at) = (&deepest.key, deepest.offset / 1000);
    let (level, code, message) = match consumer.page {
        PageLimit::Rumoured(limit) if deepest.offset >= limit => (
            Level::Warning,
            "tags_too_deep",
            format!(
                "{key} is {at} KB into the page, and only {} KB are said to be read. Move it to the top of the head.",
                limit / 1000
            ),
        ),
        _ if view.reaches(deepest) => return None,
        PageLimit::Whole(limit) => {
            let message = format!(
                "The page has {} KB or more, and one over {} KB gets no card.",
                record.sitely.bytes / 1000,
                limit / 1000
            );
            return Some(finding(Level::Error, "page_too_large", message, None));
        }
        PageLimit::Head(_) if !deepest.in_head => {
            (Level::Error, "tags_in_body", format!("{key} is outside the head. Move it in."))
        }
        PageLimit::Start(limit) | PageLimit::Head(limit) => (
            Level::Error,
            "tags_too_deep",
            format!(
                "{key} is {at} KB into the page, and only {} KB are read. Move it to the top of the head.",
                limit / 1000
            ),
        ),
        PageLimit::Unknown | PageLimit::Rumoured(_) => return None,
    };
    Some(finding(level, code, message, Some(written(deepest, &deepest.value))))
}

fn title(view: &View<'_>, record: &Record) -> Option<Finding> {
    let title = if record.title.is_empty() { "…" } else { &record.title };
    let message = "The page has no title in a tag that is read.";
    view.wanted(view.consumer.title)
        .is_none()
        .then(|| finding(Level::Error, "title_missing", message, Some(meta("og:title", title))))
}

fn picture(view: &View<'_>, tags: &Tags<'_>) -> Option<Finding> {
    let (keys, rules) = (view.consumer.image, &view.consumer.picture);
    let wanted = view.wanted(keys);
    let (code, message) = match view.picture().err()? {
        // The app shows none, or `depth` has said why.
        PictureFault::Missing
            if keys.is_empty() || wanted.is_some_and(|tag| !view.reaches(tag)) =>
        {
            return None;
        }
        PictureFault::Missing => {
            let message =
                "The page names no picture at an http or https address. 1200×630 suits every app.";
            return Some(finding(
                Level::Warning,
                "image_missing",
                message,
                Some(PICTURE_TAG.to_owned()),
            ));
        }
        PictureFault::Relative => {
            let tag = view.taken(keys)?;
            let message = format_args!("{} is a relative address.", tag.key);
            return Some(finding(
                Level::Error,
                "image_relative",
                message,
                Some(written(tag, tags.url(&tag.value)?.as_str())),
            ));
        }
        PictureFault::Unreachable(reason) => {
            ("image_unreachable", format!("The picture cannot be fetched: {reason}."))
        }
        PictureFault::Format(format) => (
            "image_format",
            format!(
                "The picture is {}. Use PNG or JPEG.",
                format.map_or("not an image".to_owned(), |format| format.to_uppercase())
            ),
        ),
        PictureFault::TooSmall(width, height) => {
            let least = match rules.min_size {
                (width, 1) => format!("{width} pixels wide"),
                (width, height) => format!("{width}×{height}"),
            };
            (
                "image_too_small",
                format!("The picture is {width}×{height}, and must be at least {least}."),
            )
        }
        PictureFault::TooHeavy(bytes) => (
            "image_too_heavy",
            format!(
                "The picture has {} KB, and may have {} KB.",
                bytes / 1000,
                rules.max_bytes? / 1000
            ),
        ),
    };
    Some(finding(Level::Error, code, message, Some(PICTURE_TAG.to_owned())))
}

fn cuts(view: &View<'_>) -> impl Iterator<Item = Finding> {
    let consumer = view.consumer;
    let texts = [
        ("title", consumer.title, consumer.title_limit),
        ("description", consumer.description, consumer.description_limit),
    ];
    texts.into_iter().filter_map(|(what, keys, limit)| {
        let shown = limit?.cut(&view.text(keys)?)?;
        let length = match limit? {
            Limit::Chars(count) => format!("{count} characters"),
            Limit::Bytes(count) => format!("{count} bytes"),
        };
        let message = format_args!("The {what} will be cut at {length}.");
        Some(finding(Level::Note, "text_cut", message, Some(written(view.taken(keys)?, &shown))))
    })
}

fn of_the_page(record: &Record, tags: &Tags<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut warn =
        |code, message: String, fix| findings.push(finding(Level::Warning, code, message, fix));
    let here = record.final_url();

    if let Some(declared) = tags.image("og:image")
        && let Some((width, height)) =
            record.picture(&declared.url).and_then(|picture| picture.size)
        && (declared.width.is_some_and(|own| own != width)
            || declared.height.is_some_and(|own| own != height))
    {
        let fix = meta("og:image:width", &width.to_string())
            + &meta("og:image:height", &height.to_string());
        warn(
            "image_size_wrong",
            format!(
                "The picture is {width}×{height}, which is not the size that the page declares."
            ),
            Some(fix),
        );
    }
    for key in ["rel=canonical", "og:url"] {
        if let Some(tag) = tags.named(key).next()
            && let Some(url) =
                tags.url(&tag.value).filter(|url| !(same_site(url, here) && same_path(url, here)))
        {
            warn(
                "canonical_elsewhere",
                format!("{key} points to {url}, whose card an app may show instead."),
                Some(written(tag, here.as_str())),
            );
        }
    }
    let texts = [
        "<title>",
        "og:title",
        "og:description",
        "twitter:title",
        "twitter:description",
        "description",
    ];
    for tag in texts.into_iter().filter_map(|key| tags.named(key).next()) {
        if let Cow::Owned(meant) = htmlize::unescape_attribute(&tag.value)
            && meant != tag.value
        {
            warn(
                "double_escaped",
                format!("{} is escaped twice, so its entities will show.", tag.key),
                Some(written(tag, &meant)),
            );
        }
    }
    if let Some(charset) = tags.named("charset").next()
        && tags.all.iter().any(|tag| {
            !tag.value.is_ascii() && (tag.offset < charset.offset || charset.offset > CHARSET_BYTES)
        })
    {
        let message = "The charset is declared late, so an app may garble the text. Put it first in the head.";
        warn(
            "charset_late",
            message.to_owned(),
            Some(format!(r#"<meta charset="{}">"#, htmlize::escape_attribute(&charset.value))),
        );
    }
    let problems = record.sitely.problems.iter();
    findings.extend(problems.map(|problem| {
        finding(
            Level::Note,
            "partly_read",
            format_args!("Not everything was read: {problem}."),
            None,
        )
    }));
    findings
}

/// The tag as HTML, with another value.
fn written(tag: &Tag, value: &str) -> String {
    match () {
        () if tag.is("<title>") => format!("<title>{}</title>", htmlize::escape_text(value)),
        () if tag.is("rel=canonical") => {
            format!(r#"<link rel="canonical" href="{}">"#, htmlize::escape_attribute(value))
        }
        () => meta(&tag.key.to_ascii_lowercase(), value),
    }
}

fn meta(key: &str, value: &str) -> String {
    let attribute = if key.starts_with("og:") { "property" } else { "name" };
    format!(r#"<meta {attribute}="{key}" content="{}">"#, htmlize::escape_attribute(value))
}
