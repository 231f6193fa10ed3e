//! What is wrong with a page's cards, for whom, and the tag that mends it.

use super::consumers::{CONSUMERS, Large, Limit, PageLimit};
use super::mended::{Mended, is_elsewhere};
use super::view::{LARGE_SIZE, PictureFault, View};
use crate::tag::Tags;
use crate::{Finding, Level, MAX_PAGE_BYTES, Record, Status};

/// The HTML standard wants a page's charset declared within this many bytes.
const CHARSET_BYTES: usize = 1024;

fn finding(
    level: Level,
    code: &'static str,
    message: impl ToString,
    fix: Option<String>,
) -> Finding {
    Finding { level, code, message: message.to_string(), apps: Vec::new(), fix }
}

pub(super) fn findings(
    record: &Record,
    tags: &Tags<'_>,
    views: &[View<'_>],
    mended: &Mended,
) -> Vec<Finding> {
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
    // What such a page seems to lack may well stand past the part that was read.
    let is_unseen = record.sitely.truncated
        && ["og:", "twitter:"].iter().all(|prefix| tags.under(prefix).next().is_none());
    let mut findings: Vec<Finding> = Vec::new();
    for view in views {
        let mut own = Vec::from_iter(depth(view, record, mended));
        own.extend(
            [lacks(view, mended), picture(view, tags, mended)]
                .into_iter()
                .filter(|_| !is_unseen)
                .flatten(),
        );
        for found in own.into_iter().chain(cuts(view)) {
            let known = findings
                .iter()
                .position(|known| known.message == found.message)
                .unwrap_or(findings.len());
            findings.extend((known == findings.len()).then_some(found));
            findings[known].apps.push(view.consumer.id);
        }
    }
    if is_unseen {
        let message = format_args!(
            "The page goes on past {} MiB with no card tag so far, and most apps stop sooner. Put the tags at the top of the head, before any script or style.",
            MAX_PAGE_BYTES >> 20
        );
        findings.insert(
            0,
            for_all(finding(
                Level::Error,
                "tags_too_deep",
                message,
                mended.lines(|key| key.contains(':')),
            )),
        );
    }
    findings.extend(of_the_page(record, tags, mended).into_iter().map(for_all));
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

fn depth(view: &View<'_>, record: &Record, mended: &Mended) -> Option<Finding> {
    let consumer = view.consumer;
    let mut wanted: Vec<_> = [consumer.title, consumer.description, consumer.image]
        .into_iter()
        .filter_map(|keys| view.wanted(keys))
        .collect();
    let (level, limit, are_read) = match consumer.page {
        PageLimit::Whole(limit) if record.sitely.bytes > limit => {
            let (has, may) = (record.sitely.bytes / 1000, limit / 1000);
            let message =
                format_args!("The page has {has} KB or more, and one over {may} KB gets no card.");
            return Some(finding(Level::Error, "page_too_large", message, None));
        }
        PageLimit::Unknown | PageLimit::Whole(_) => return None,
        PageLimit::Rumoured(limit) => (Level::Warning, limit, "are said to be read"),
        PageLimit::Start(limit) | PageLimit::Head(limit) => (Level::Error, limit, "are read"),
    };
    wanted.retain(|tag| tag.offset >= limit || !view.reaches(tag));
    let first = wanted.iter().min_by_key(|tag| tag.offset)?;
    let keys = wanted.iter().map(|tag| tag.key.as_str()).collect::<Vec<_>>().join(", ");
    let (is, it) = if wanted.len() == 1 { ("is", "it") } else { ("are", "them") };
    let fix = mended.lines(|key| wanted.iter().any(|tag| tag.is(key)));
    if matches!(consumer.page, PageLimit::Head(_)) && wanted.iter().all(|tag| !tag.in_head) {
        return Some(finding(
            level,
            "tags_in_body",
            format_args!("{keys} {is} outside the head. Move {it} in."),
            fix,
        ));
    }
    let (at, limit) = (first.offset / 1000, limit / 1000);
    let message = format_args!(
        "{keys} {is} {at} KB into the page, and only {limit} KB {are_read}. Move {it} to the top of the head."
    );
    Some(finding(level, "tags_too_deep", message, fix))
}

fn lacks(view: &View<'_>, mended: &Mended) -> Vec<Finding> {
    let consumer = view.consumer;
    let needs = [
        (
            consumer.title,
            Level::Error,
            "title_missing",
            "The page has no title in a tag that is read.",
            "og:title",
        ),
        (
            consumer.image,
            Level::Warning,
            "image_missing",
            "The page names no picture at an http or https address. 1200×630 suits every app.",
            "og:image",
        ),
        (
            consumer.description,
            Level::Warning,
            "description_missing",
            "The page has no description in a tag that is read.",
            "og:description",
        ),
    ];
    let has_picture =
        view.judge(view.wanted(consumer.image)).err() != Some(vec![PictureFault::Missing]);
    let is_lacking =
        |keys, key| if key == "og:image" { !has_picture } else { view.wanted(keys).is_none() };
    let lacking =
        needs.into_iter().filter(|&(keys, .., key)| !keys.is_empty() && is_lacking(keys, key));
    lacking
        .map(|(_, level, code, message, key)| finding(level, code, message, mended.line(key)))
        .collect()
}

/// A tag that stands too deep is judged too, since it will count once it has been moved.
fn picture(view: &View<'_>, tags: &Tags<'_>, mended: &Mended) -> Vec<Finding> {
    let Some(tag) = view.wanted(view.consumer.image) else { return Vec::new() };
    let fix = || {
        mended.line(if tag.key.to_ascii_lowercase().starts_with("og:") {
            "og:image"
        } else {
            "twitter:image"
        })
    };
    let mut findings = Vec::new();
    match view.judge(Some(tag)) {
        Ok(shown) if let Some((width, height)) = shown.size.filter(|_| shown.is_thumbnail()) => {
            let message = format_args!(
                "The picture is {width}×{height}, so it is drawn small or blurred. From {}×{} it fills the card, and 1200×630 suits every app.",
                LARGE_SIZE.0, LARGE_SIZE.1
            );
            findings.push(finding(Level::Warning, "image_thumbnail", message, fix()));
        }
        Ok(_) => {}
        Err(faults) => {
            let named = faults.into_iter().filter_map(|fault| of_picture(view, fault));
            findings
                .extend(named.map(|(code, message)| finding(Level::Error, code, message, fix())));
        }
    }
    if matches!(view.consumer.large, Large::OnRequest(..)) && !view.is_asked_for_large() {
        // A page that names another kind of card may mean it.
        let level =
            if tags.named("twitter:card").next().is_some() { Level::Note } else { Level::Warning };
        let message =
            "The picture is drawn as a thumbnail, since twitter:card is not summary_large_image.";
        findings.push(finding(level, "card_small", message, mended.line("twitter:card")));
    }
    findings
}

/// Its code and its message, unless the page names no picture.
pub(super) fn of_picture(view: &View<'_>, fault: PictureFault) -> Option<(&'static str, String)> {
    let rules = &view.consumer.picture;
    Some(match fault {
        PictureFault::Missing => return None,
        PictureFault::Relative => (
            "image_relative",
            format!("{} is a relative address.", view.wanted(view.consumer.image)?.key),
        ),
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
    })
}

/// Each app cuts at another length, so no one text mends these.
fn cuts(view: &View<'_>) -> impl Iterator<Item = Finding> {
    let consumer = view.consumer;
    let texts = [
        ("title", consumer.title, consumer.title_limit),
        ("description", consumer.description, consumer.description_limit),
    ];
    texts.into_iter().filter_map(|(what, keys, limit)| {
        limit?.cut(&view.text(keys)?)?;
        let length = match limit? {
            Limit::Chars(count) => format!("{count} characters"),
            Limit::Bytes(count) => format!("{count} bytes"),
        };
        let message = format_args!("The {what} will be cut at {length}.");
        Some(finding(Level::Note, "text_cut", message, None))
    })
}

fn of_the_page(record: &Record, tags: &Tags<'_>, mended: &Mended) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut warn =
        |code, message: String, fix| findings.push(finding(Level::Warning, code, message, fix));

    if let Some(declared) = tags.image("og:image")
        && let Some((width, height)) =
            record.picture(&declared.url).and_then(|picture| picture.size)
        && (declared.width.is_some_and(|own| own != width)
            || declared.height.is_some_and(|own| own != height))
    {
        warn(
            "image_size_wrong",
            format!(
                "The picture is {width}×{height}, which is not the size that the page declares."
            ),
            mended.lines(|key| key.starts_with("og:image:")),
        );
    }
    for key in ["rel=canonical", "og:url"] {
        if let Some(tag) = tags.named(key).next()
            && let Some(url) = tags.url(&tag.value).filter(|url| is_elsewhere(url, record))
        {
            warn(
                "canonical_elsewhere",
                format!("{key} points to {url}, whose card an app may show instead."),
                mended.line(key),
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
    for key in texts {
        if let Some(tag) = tags.named(key).next()
            && htmlize::unescape_attribute(&tag.value) != tag.value
        {
            warn(
                "double_escaped",
                format!("{} is escaped twice, so its entities will show.", tag.key),
                mended.line(key),
            );
        }
    }
    if let Some(charset) = tags.named("charset").next()
        && tags.all.iter().any(|tag| {
            !tag.value.is_ascii() && (tag.offset < charset.offset || charset.offset > CHARSET_BYTES)
        })
    {
        let message = "The charset is declared late, so an app may garble the text. Put it first in the head.";
        warn("charset_late", message.to_owned(), mended.line("charset"));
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
