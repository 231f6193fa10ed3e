//! The `scraper` counterparts of the packages that read mostly markup.

use std::error::Error;

use regex::Regex;
use scraper::{ElementRef, Html, Selector};
use serde_json::{Value, json};
use sitely_workloads::Page;
use url::Url;

use crate::values::{attr, compiled, first, lines, link, number, part, text, texts};

macro_rules! css {
    ($text:literal) => {
        compiled!(Selector, $text)
    };
}
macro_rules! regex {
    ($text:literal) => {
        compiled!(Regex, $text)
    };
}

pub(crate) fn read(page: &Page<'_>) -> Result<String, Box<dyn Error>> {
    let scraper = match page.package {
        "arxiv" => arxiv,
        "hackernews" => hackernews,
        "mdn" => mdn,
        "stackexchange" => stackexchange,
        "toscrape" => toscrape,
        "wikipedia" => wikipedia,
        other => return Err(format!("there is no scraper for {other}").into()),
    };
    let document = Html::parse_document(str::from_utf8(page.bytes)?);
    Ok(scraper(document.root_element(), &page.url.parse()?)
        .ok_or("it is another page")?
        .to_string())
}

fn with(mut object: Value, mut more: Value) -> Value {
    object
        .as_object_mut()
        .into_iter()
        .zip(more.as_object_mut())
        .for_each(|(own, more)| own.append(more));
    object
}

fn canonical(page: ElementRef<'_>, url: &Url) -> Option<String> {
    link(attr(page, css!("link[rel=canonical]"), "href").or(Some("")), url)
}

fn arxiv(page: ElementRef<'_>, url: &Url) -> Option<Value> {
    let id = part(attr(page, css!("meta[name=citation_arxiv_id]"), "content"), regex!("[^v]+"))?;
    let (history, subjects) =
        (text(page, css!(".submission-history")), text(page, css!("td.subjects"))?);
    Some(json!({"paper": {
        "id": id,
        "url": format!("https://arxiv.org/abs/{id}"),
        "title": lines(first(page, css!("h1.title"))?, Some(css!(".descriptor"))),
        "latestVersion": number(part(history.as_ref(), regex!(r"(?s).*\[v(\d+)\]"))),
        "comments": text(page, css!("td.comments")),
        "journalReference": text(page, css!("td.jref")),
        "html": link(attr(page, css!("#latexml-download-link"), "href"), url),
        "license": link(attr(page, css!(".abs-license a"), "href"), url),
        "version": number(part(attr(page, css!("meta[property='og:url']"), "content"), regex!(r"v(\d+)$"))),
        "authors": texts(page, css!("#abs .authors a:not([href^='javascript:'])")),
        "abstract": attr(page, css!("meta[name=citation_abstract]"), "content"),
        "subjects": subjects.split("; ").collect::<Value>(),
        "categories": subjects.split("; ").map(|own| part(Some(own), regex!(r"\(([^()]+)\)$"))).collect::<Value>(),
        "submittedAt": part(history.as_ref(), regex!(r"\[v1\] (\w+, \d+ \w+ \d{4} [\d:]+ \w+)")),
        "revisedAt": part(history.as_ref(), regex!(r"(?s)\[v1\].*\[v\d+\] (\w+, \d+ \w+ \d{4} [\d:]+ \w+)")),
        "doi": attr(page, css!("meta[name=citation_doi]"), "content"),
        "arxivDoi": part(text(page, css!(".arxivdoi a")), regex!(r"10\.48550/\S+")),
        "pdf": link(attr(page, css!("a.download-pdf"), "href"), url),
    }}))
}

fn hackernews(page: ElementRef<'_>, url: &Url) -> Option<Value> {
    let byline = |row| json!({"author": text(row, css!(".hnuser")), "time": attr(row, css!(".age"), "title").and_then(|own| own.split(' ').next())});
    let words = |row| lines(first(row, css!(".toptext, .commtext"))?, Some(css!(".reply")));
    let story = |heading, details| {
        let label = texts(details, css!(".subline > a[href^='item?']")).pop();
        let own = json!({
            "title": text(heading, css!(".titleline > a")),
            "url": link(attr(heading, css!(".titleline > a"), "href"), url),
            "points": number(text(details, css!(".score"))),
            "commentCount": label.map(|label| number(Some(label)).unwrap_or_default()),
        });
        with(own, byline(details))
    };
    let Some(item) = first(page, css!(".fatitem")) else {
        let rows = page.select(css!("tr.athing")).zip(page.select(css!("tr.athing + tr")));
        let stories = rows.map(|(row, details)| {
            with(
                json!({"id": number(row.attr("id")), "rank": number(text(row, css!(".rank")))}),
                story(row, details),
            )
        });
        return Some(json!({"stories": stories.collect::<Value>()}));
    };
    let comments = page.select(css!("tr.comtr")).map(|row| {
        with(json!({"id": number(row.attr("id")), "depth": number(attr(row, css!("td.ind"), "indent")), "text": words(row)}), byline(row))
    });
    let own = json!({"id": number(attr(item, css!("tr.athing"), "id")), "text": words(item)});
    Some(json!({"item": with(own, story(item, item)), "comments": comments.collect::<Value>()}))
}

fn mdn(page: ElementRef<'_>, url: &Url) -> Option<Value> {
    let content = first(page, css!("main#content"))?;
    let sections =
        content.select(css!("section.content-section[aria-labelledby]")).filter_map(|section| {
            let heading = first(section, css!("h2, h3"))?;
            Some(json!({
                "title": lines(heading, None),
                "level": number(Some(heading.value().name())),
                "anchor": section.attr("aria-labelledby"),
                "text": lines(section, Some(css!("h2.heading, h3.heading, .example-header"))),
            }))
        });
    let crumbs = page.select(css!("[typeof=BreadcrumbList] a[property=item]"));
    let translations: Vec<Value> = serde_json::from_str(
        attr(page, css!("mdn-language-switcher"), "translations").unwrap_or("[]"),
    )
    .ok()?;
    Some(json!({"document": {
        "title": text(content, css!("h1")),
        "url": canonical(page, url),
        "language": page.attr("lang"),
        "lastModified": attr(content, css!(".article-footer time"), "datetime"),
        "summary": text(content, css!(".layout__header > .content-section > p")),
        "breadcrumbs": crumbs.map(|own| json!({"title": lines(own, None), "url": link(own.attr("href"), url)})).collect::<Value>(),
        "baseline": first(content, css!(".baseline-indicator.high")).map(|_| "widely"),
        "deprecated": first(content, css!(".layout__header .notecard.deprecated")).is_some(),
        "experimental": first(content, css!(".layout__header .notecard.experimental")).is_some(),
        "sections": sections.collect::<Value>(),
        "sourceUrl": attr(content, css!(".article-footer a[href*='/blob/']"), "href"),
        "locales": translations.iter().map(|own| own["locale"].clone()).collect::<Value>(),
    }}))
}

fn stackexchange(page: ElementRef<'_>, url: &Url) -> Option<Value> {
    let post = |root: ElementRef<'_>| {
        let body = first(root, css!(".js-post-body"));
        let user = first(
            root,
            css!(".post-signature:not(:has(a[href$='/revisions'], .community-wiki)) .user-details"),
        );
        let author = |user| {
            json!({
                "name": text(user, css!("[itemprop=name]")).or_else(|| text(user, css!("a"))),
                "url": link(attr(user, css!("a[href*='/users/']"), "href"), url),
            })
        };
        json!({
            "body": body.and_then(|own| lines(own, Some(css!(".js-post-notice")))),
            "bodyHtml": body.map(|own| own.inner_html()),
            "score": number(attr(root, css!(".js-vote-count"), "data-value").or(root.attr("data-score"))),
            "communityWiki": first(root, css!(".community-wiki")).is_some(),
            "editedAt": attr(root, css!(".user-action-time a[href$='/revisions'] [title]"), "title"),
            "author": user.map(author),
        })
    };
    let (question, heading) =
        (first(page, css!("#question"))?, text(page, css!("#question-header h1"))?);
    let title = regex!(r" \[(?:closed|duplicate|on hold|fechada|duplicada|pendente)\]$")
        .replace(&heading, "");
    let views = page
        .select(css!("#question-header + div > [title]"))
        .find_map(|own| part(own.attr("title"), regex!(r"^\D+(\d[\d.,]*)")));
    let own = json!({
        "id": number(question.attr("data-questionid")),
        "url": canonical(page, url),
        "title": title,
        "tags": texts(question, css!(".post-taglist a.post-tag")),
        "askedAt": attr(page, css!("time[itemprop=dateCreated]"), "datetime"),
        "activeAt": attr(page, css!("a[href$='?lastactivity']"), "title"),
        "views": number(views.map(|own| own.replace('.', ""))),
        "answerCount": number(attr(page, css!("#answers-header [data-answercount]"), "data-answercount")),
        "closed": title != heading,
        "duplicateOf": question.select(css!(".js-post-notice a[dir][href*='/questions/']")).map(|own| link(own.attr("href"), url)).collect::<Value>(),
    });
    let answers = page.select(css!(".answer[data-answerid]")).map(|answer| {
        let time = attr(answer, css!("time[itemprop=dateCreated]"), "datetime").or_else(|| attr(answer, css!(".user-action-time > .relativetime"), "title"));
        with(json!({"id": number(answer.attr("data-answerid")), "accepted": css!(".accepted-answer").matches(&answer), "answeredAt": time}), post(answer))
    });
    Some(json!({"question": with(own, post(question)), "answers": answers.collect::<Value>()}))
}

fn toscrape(page: ElementRef<'_>, url: &Url) -> Option<Value> {
    let offer = |product| {
        let stars = attr(product, css!(".star-rating"), "class").unwrap_or_default();
        let rating = ["Zero", "One", "Two", "Three", "Four", "Five"]
            .iter()
            .position(|name| stars.ends_with(name));
        json!({"price": number(text(product, css!(".price_color"))), "currency": "GBP", "rating": rating})
    };
    if url.host_str()?.starts_with("quotes.") {
        let quotes = page.select(css!(".quote")).map(|own| {
            json!({
                "text": text(own, css!(".text")).as_ref().map(|text| text.trim_matches(['“', '”'])),
                "author": text(own, css!(".author")),
                "authorUrl": link(attr(own, css!("a[href*='/author/']"), "href"), url),
                "tags": texts(own, css!("a.tag")),
            })
        });
        return Some(json!({"quotes": quotes.collect::<Value>()}));
    }
    let Some(main) = first(page, css!(".product_main")) else {
        let books = page.select(css!("article.product_pod")).map(|own| {
            let book = json!({
                "title": attr(own, css!("h3 a"), "title"),
                "url": link(attr(own, css!("h3 a"), "href"), url),
                "image": link(attr(own, css!("img"), "src"), url),
                "inStock": first(own, css!(".instock")).is_some(),
            });
            with(book, offer(own))
        });
        return Some(json!({"books": books.collect::<Value>()}));
    };
    let facts = texts(page, css!("article td"));
    let book = json!({
        "title": text(main, css!("h1")),
        "upc": facts.first(),
        "category": text(page, css!(".breadcrumb > li:nth-child(3) > a")),
        "description": text(page, css!("#product_description + p")).as_ref().map(|own| own.trim_end_matches(" ...more")),
        "image": link(attr(page, css!("#product_gallery img"), "src"), url),
        "stock": number(text(main, css!(".availability"))),
        "reviewCount": number(facts.last()),
    });
    Some(json!({"book": with(book, offer(main))}))
}

fn wikipedia(page: ElementRef<'_>, url: &Url) -> Option<Value> {
    let unwanted = Some(css!(
        "sup.reference, .noprint, .mw-editsection, #coordinates, .mwe-math-mathml-a11y, style, [style*='display:none']"
    ));
    let row = |row: ElementRef<'_>| {
        let [label, value] = row.child_elements().collect::<Vec<_>>()[..] else { return None };
        let is_pair = value.value().name() == "td"
            && (label.value().name() == "th" || first(label, css!("div, figure, p, ul")).is_none());
        is_pair.then(|| {
            Some(json!({"label": lines(label, unwanted)?, "value": lines(value, unwanted)?}))
        })?
    };
    let content = first(page, css!("#mw-content-text"))?;
    let infobox = first(content, css!(".infobox, .infobox_v2, .infobox_v3, .sinottico")).map(|own| {
        json!({"title": text(own, css!("caption, .infobox-above, th[colspan]")), "rows": own.select(css!("tr")).filter_map(row).collect::<Value>()})
    });
    let sections =
        content.select(css!(".mw-heading > :is(h2, h3, h4, h5, h6), .mw-headline")).map(|own| {
            let level = own
                .ancestors()
                .take(1)
                .chain([*own])
                .find_map(|node| number(Some(node.value().as_element()?.name())));
            json!({"title": lines(own, unwanted), "level": level, "anchor": own.attr("id")})
        });
    let script = |selector, words| {
        page.select(selector).filter_map(|own| own.text().next()).find(|own| own.contains(words))
    };
    let config = script(css!("head script"), "wgArticleId");
    let about: Value = serde_json::from_str(
        script(css!("script[type='application/ld+json']"), "Article").unwrap_or("null"),
    )
    .ok()?;
    let mut leads = content.select(css!(
        "#mw-content-text > div > p, #mw-content-text > div > section:first-of-type > p"
    ));
    Some(json!({"article": {
        "title": lines(first(page, css!("h1#firstHeading"))?, unwanted),
        "url": canonical(page, url),
        "language": page.attr("lang"),
        "summary": leads.find_map(|own| lines(own, unwanted)),
        "image": attr(page, css!("meta[property='og:image']"), "content"),
        "infobox": infobox,
        "sections": sections.collect::<Value>(),
        "categories": texts(page, css!("#mw-normal-catlinks li")),
        "pageId": number(part(config, regex!(r#""wgArticleId":\s*(\d+)"#))),
        "revisionId": number(part(config, regex!(r#""wgRevisionId":\s*(\d+)"#))),
        "lastModified": about["dateModified"],
    }}))
}
