//! Which part of a page is its content.

use serde_json::json;
use sitely_api::ContentScope;
use sitely_content::ContentError;

use crate::{PROSE, article, page, read, read_as, read_with};

#[track_caller]
fn assert_content(html: &str, with: &[&str], without: &[&str]) {
    let content = read(html);
    let markdown = content["markdown"].as_str().unwrap();
    let frame = ["Home", "cookies", "Most read", "Regatta", "rights reserved"];
    assert!(
        with.iter().all(|text| markdown.contains(text)),
        "not all of {with:?} are in\n{markdown}"
    );
    assert!(
        !without.iter().chain(&frame).any(|text| markdown.contains(text)),
        "too much is in\n{markdown}"
    );
}

#[test]
fn an_article_is_its_title_and_its_body() {
    let content = read(&article("", ""));
    assert_eq!(content["markdown"], format!("# Harbour reopens\n\n{}", PROSE.join("\n\n")));
    assert_eq!(
        (&content["text"], &content["title"]),
        (&json!(PROSE.join("\n\n")), &json!("Harbour reopens"))
    );
    assert_eq!(content["links"][0], json!({"url": "https://quay.test/Home", "text": "Home"}));
}

#[test]
fn a_heading_is_not_lost_to_the_title() {
    let main = format!("<h1>Installing on Windows</h1><p>{}", PROSE.join("<p>"));
    let content = read(&page("<title>Acme handbook</title>", &main));
    assert_eq!(content["title"], "Acme handbook");
    assert_eq!(content["markdown"], format!("# Installing on Windows\n\n{}", PROSE.join("\n\n")));
    let main = format!("<h1>Array</h1><p>{}<h2>Array()</h2><p>{}", PROSE[0], PROSE[1]);
    assert_content(&page("<title>Array</title>", &main), &["# Array\n", "## Array()"], &[]);
}

#[test]
fn an_article_goes_without_its_comments() {
    let comment = "<li class=comment><b class=comment-author>Ann</b><p>I have lived on the quay for thirty years, and nobody asked us about any of this.</p><a href=#reply>Reply</a>";
    let comments = format!(
        "</article><section id=comments><h2>3 comments</h2><ol class=comment-list>{}</ol></section>",
        comment.repeat(3)
    );
    assert_content(&article("", "").replace("</article>", &comments), &PROSE, &["thirty years"]);
}

#[test]
fn a_forum_keeps_its_replies() {
    let post = |text: &str| {
        format!(
            "<div class='post message'><div class=post-user><a href=/members/1>ann</a></div><div class='post-body message-content'><p>{text}</div><a class=reply href=/reply>Reply</a></div>"
        )
    };
    let thread = format!(
        "<h1>Ferry times?</h1><div class='thread topic posts'>{}</div>",
        PROSE.map(post).concat()
    );
    assert_content(&page("<title>Ferry times? - Forum</title>", &thread), &PROSE, &[]);
}

#[test]
fn the_structure_within_the_content_is_whole() {
    let main = format!(
        "<article><h1>Tides</h1><p>{}<h2>Set up</h2><ul><li>One<ul><li>Two</ul><li><a href=/three>Three</a></ul><pre><code class=language-sh>tides --port</code></pre>
        <figure><img data-src=/chart.png alt=Chart><figcaption>A month of tides</figcaption></figure><blockquote><p>Time waits.</blockquote><p>{}<h2>Table</h2>
        <table><tr><th>Port<th>High<tr><td>Ayr<td>3.1</table><p>See <a href=../more>the almanac</a>.<p>Short end.</article>",
        PROSE[0], PROSE[1]
    );
    let parts = [
        "## Set up",
        "- One\n  - Two\n- [Three](https://quay.test/three)",
        "```sh\ntides --port\n```",
        "![Chart](https://quay.test/chart.png)",
        "> Time waits.",
        "## Table",
        "| Ayr | 3.1 |",
        "See [the almanac]",
        "Short end.",
    ];
    assert_content(&page("<title>Tides</title>", &main), &parts, &[]);
}

#[test]
fn a_page_with_little_text_has_that() {
    for (html, text) in [
        ("<p>Hello", "Hello"),
        ("<title>T</title><h1>T</h1><p>Back soon.</p><script>count()</script>", "Back soon."),
        (&page("", "<h1>Hours</h1><p>We open at nine.</p>"), "We open at nine."),
    ] {
        assert_eq!(read(html)["text"], text);
    }
}

#[test]
fn scope_and_selectors_decide_instead() {
    let html = article("", "<p class=note>Aside");
    let all = read_with(&html, |options| {
        (options.scope, options.exclude) = (ContentScope::All, Some(".note, nav".to_owned()))
    });
    let text = all["text"].as_str().unwrap();
    assert!(
        text.contains("rights reserved")
            && text.contains(PROSE[2])
            && !text.contains("Aside")
            && !text.contains("Home")
    );
    let chosen = read_with(&html, |options| {
        (options.include, options.exclude) =
            (Some("aside li".to_owned()), Some("li:first-child".to_owned()))
    });
    assert_eq!(chosen["text"], "- New bakery opens\n- Regatta results");
}

#[test]
fn a_page_that_scripts_fill_says_so() {
    let outcome = |html: &str| read_as("https://app.test/", "text/html", html.as_bytes(), |_| {});
    for body in [
        "<div id=root></div>",
        "<noscript>Enable JavaScript</noscript><div id=app>Loading…</div>",
        "<nav><a href=/>Home</a></nav><app-root></app-root>",
    ] {
        assert_eq!(
            outcome(&format!("<title>App</title>{body}<script src=app.js></script>")),
            Err(ContentError::NeedsScripts)
        );
    }
    for body in
        ["<div id=wrapper>Back soon</div>".to_owned(), "<p><a href=/a>A file</a>".repeat(12)]
    {
        assert!(outcome(&format!("{body}<script src=count.js></script>")).is_ok(), "{body}");
    }
    let fallback = format!(
        "<div id=app></div><noscript><article><p>{}</article></noscript><script src=app.js></script>",
        PROSE.join("<p>").repeat(5)
    );
    assert!(outcome(&fallback).unwrap()["text"].as_str().unwrap().contains(PROSE[1]));
}
