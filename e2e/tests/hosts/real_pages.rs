//! The shipped packages on saved real pages. The expected values are model-labelled from each page's HTML.

use serde_json::{Value, json};
use sitely_e2e::deployment::{Answer, Deployment};
use sitely_e2e::origin::Reply;
use sitely_e2e::{corpus, named};

pub const TESTS: crate::Shared =
    named![wikipedia_articles, half_an_article_is_an_error, hacker_news_pages, toscrape_pages];

/// Several pages share a URL, so each is asked for afresh.
pub fn extract(service: &Deployment, page: &corpus::Page) -> Answer {
    service
        .origin
        .serve(sitely_site::parse_url(&page.url).unwrap().as_str(), Reply::html(page.bytes()));
    service.extract(&page.url, "&fresh=true&acceptStale=false")
}

/// `expected` maps JSON pointers to values.
#[track_caller]
pub fn assert_values(page: &corpus::Page, data: &Value, expected: &Value) {
    for (pointer, value) in expected.as_object().unwrap() {
        assert_eq!(
            data.pointer(pointer).unwrap_or(&Value::Null),
            value,
            "{pointer} of {}",
            page.file
        );
    }
}

fn wikipedia_articles(service: &Deployment) {
    let samples = json!({
        "de-berlin": {
            "/title": "Berlin", "/pageId": 2552494, "/revisionId": 257421862, "/lastModified": "2025-06-27T17:53:00Z",
            "/infobox/rows/0": {"label": "Sprache", "value": "Deutsch"}, "/sections/1/title": "Lage", "/sections/1/level": 3,
        },
        "en-crohns-disease": {"/title": "Crohn's disease", "/pageId": 63522, "/infobox/rows/1/value": "Gastroenterology"},
        "en-hip-13044-b": {"/title": "HIP 13044", "/image": null, "/categories/0": "F-type giants", "/categories/6": null},
        "en-rust-2026": {"/revisionId": 1346393842, "/lastModified": "2026-03-31T15:54:21Z", "/infobox/rows/0/label": "Paradigms"},
        "en-sinthgunt": {"/infobox": null, "/categories": ["Germanic goddesses"], "/sections/0/anchor": "Etymology"},
        "en-time-loop-films-browser-saved": {"/title": "List of films featuring time loops", "/lastModified": "2024-04-02T13:18:40Z"},
        "he-tel-aviv": {"/title": "תל אביב-יפו", "/language": "he", "/pageId": 7779, "/sections/0/title": "שם העיר"},
        "old-en-tsne": {"/pageId": 39758474, "/sections/0": {"title": "Details", "level": 2, "anchor": "Details"}},
        "zh-china": {"/title": "中國", "/revisionId": 87771822, "/categories/0": "中国"},
    });
    let mut sampled = 0;
    for page in corpus::pages("sites", "wikipedia/") {
        let answer = extract(service, &page);
        let article = &answer.data()["article"];
        let summary = article["summary"].as_str().unwrap();
        assert!(
            summary.chars().count() > 40 && !summary.contains("[1]") && !summary.contains(".mw-"),
            "{}: {summary}",
            page.file
        );
        assert!(
            article["sections"][0].is_object()
                && article["categories"][0].is_string()
                && article["lastModified"].is_string()
        );
        assert_eq!(service.extract(&page.url, "").data(), answer.data());
        if let Some(expected) =
            samples.get(page.file.trim_start_matches("wikipedia/").trim_end_matches(".html.gz"))
        {
            assert_values(&page, article, expected);
            sampled += 1;
        }
    }
    assert_eq!(sampled, samples.as_object().unwrap().len());
}

fn half_an_article_is_an_error(service: &Deployment) {
    let (url, bytes) = (
        "https://nl.wikipedia.org/wiki/Half",
        corpus::pages("sites", "wikipedia/en-sinthgunt")[0].bytes(),
    );
    service.origin.serve(url, Reply::html(&bytes[..bytes.len() * 3 / 4]));
    service.extract(url, "").assert_failure("error", "incomplete_page", "cut off");
}

fn hacker_news_pages(service: &Deployment) {
    let samples = [
        (
            "list-2025",
            json!({"/stories/1/points": 823, "/stories/1/commentCount": 694, "/stories/29/rank": 30, "/stories/30": null}),
        ),
        (
            "list-2026",
            json!({
                "/stories/0/id": 47907879, "/stories/0/points": 284, "/stories/0/commentCount": 145, "/stories/0/time": "2026-04-26T06:24:42Z",
                "/stories/0/url": "https://techtrenches.dev/p/the-west-forgot-how-to-make-things", "/stories/29/rank": 30,
            }),
        ),
        (
            "item-39232976",
            json!({
                "/item/title": "Pkl, a Programming Language for Configuration", "/item/points": 930, "/item/commentCount": 564,
                "/comments/0/id": 39242012, "/comments/0/depth": 0, "/comments/2/depth": 2, "/comments/565/id": 39240228, "/comments/566": null,
            }),
        ),
    ];
    for (name, expected) in samples {
        let page = &corpus::pages("sites", &format!("hackernews/{name}"))[0];
        assert_values(page, extract(service, page).data(), &expected);
    }
    extract(service, &corpus::pages("sites", "hackernews/old-item")[0]).assert_failure(
        "error",
        "unexpected_page",
        ".fatitem",
    );
}

fn toscrape_pages(service: &Deployment) {
    let pages = corpus::pages("sites", "toscrape/");
    pages.iter().for_each(|page| service.origin.serve(&page.url, Reply::html(page.bytes())));
    // The corpus ends after the second page of quotes.
    let walk = service.get("/v1/sites/quotes.toscrape.com/quotes?n=1&paginate=true");
    let expected = json!({
        "/quotes/0/author": "Albert Einstein", "/quotes/10/author": "Marilyn Monroe", "/quotes/10/tags/1": "heartbreak",
        "/quotes/10/authorUrl": "https://quotes.toscrape.com/author/Marilyn-Monroe", "/quotes/20": null,
    });
    assert_values(&pages[0], walk.data(), &expected);
    assert_eq!(
        (&walk.json["pagination"]["pagesReturned"], &walk.json["pagination"]["error"]["kind"]),
        (&json!(2), &json!("not_found"))
    );

    let listing = service.extract("https://books.toscrape.com/", "");
    assert_eq!(
        (&listing.json["pagination"]["totalPages"], &listing.json["pagination"]["totalItems"]),
        (&json!(50), &json!(1000))
    );
    let first = &listing.data()["books"][0];
    let book = service.extract(first["url"].as_str().unwrap(), "");
    let shared = json!({"/title": "A Light in the Attic", "/price": 51.77, "/currency": "GBP", "/rating": 3});
    [first, &book.data()["book"]]
        .into_iter()
        .for_each(|data| assert_values(&pages[0], data, &shared));
    assert_values(
        &pages[0],
        &book.data()["book"],
        &json!({"/upc": "a897fe39b1053632", "/stock": 22, "/category": "Poetry"}),
    );
}
