//! Crawls and maps.

use serde_json::{Value, json};
use sitely_e2e::deployment::Deployment;
use sitely_e2e::origin::{Origin, Reply};
use sitely_e2e::sitemap::xml;

use super::{article, texts};
use crate::product;

const REAL: [&str; 10] = [
    "",
    "about",
    "calendar/2026/01",
    "docs/",
    "docs/deep",
    "docs/guide?a=1&b=2",
    "loop/",
    "moved",
    "orphan",
    "quiet",
];

/// It has the pages in [`REAL`], and many ways to find more.
fn serve_maze(origin: &Origin, host: &str) {
    let at = |path: &str| format!("https://{host}/{path}");
    let home = [
        "/about?utm_source=x#team",
        &format!("http://www.{host}/about/"),
        "/index.html",
        "/docs/",
        "/old",
        "/also-old",
        "/away",
        "/loop/",
        "/calendar/2026/01",
        "/quiet",
        "/logo.png",
        "/download",
        "/round",
        "https://elsewhere.test/",
        "mailto:a@b.test",
        "/unfollowed' rel='nofollow",
    ];
    let feed = "<link rel=alternate type=application/rss+xml href=/feed>";
    for (path, reply) in [
        ("", article("Home", &home)),
        (
            "about",
            article(
                &format!("About</title>{feed}<title>"),
                &["/", "/about?from=footer", "/about?PHPSESSID=1"],
            ),
        ),
        (
            "about?from=footer",
            article(
                &format!("About</title>{feed}<title>"),
                &["/", "/about?from=footer", "/about?PHPSESSID=2"],
            ),
        ),
        ("docs/", article("Docs", &["guide?a=1&b=2", "guide?b=2&a=1", "../docs"])),
        ("docs/guide?a=1&b=2", article("Guide", &["deep"])),
        ("docs/deep", article("Deep", &["/"])),
        ("old", Reply::redirect("/about")),
        ("also-old", Reply::redirect("/moved")),
        ("moved", article("Moved", &[])),
        ("away", Reply::redirect("https://elsewhere.test/")),
        ("round", Reply::redirect("/about-face")),
        ("about-face", Reply::redirect("/round")),
        ("quiet", article("Quiet", &["/unfollowed"]).header("x-robots-tag", "nofollow")),
        ("download", Reply::status(200).header("content-type", "application/zip").body("PK")),
        ("orphan", article("Orphan", &[])),
        (
            "sitemap.xml",
            Reply::html(xml(
                "urlset",
                "url",
                [at("orphan"), at("about/"), "https://elsewhere.test/a".to_owned()],
            )),
        ),
    ] {
        origin.serve(&at(path), reply);
    }
    origin.serve_under(&at("loop/"), article("Loop", &["again/"]));
    origin.serve_under_with(&at("calendar/"), |visit| {
        let numbers: Vec<i32> =
            visit.url.rsplit('/').take(2).map(|part| part.parse().unwrap()).collect();
        let month = |by: i32| {
            let month = numbers[1] * 12 + numbers[0] - 1 + by;
            format!("/calendar/{}/{:02}", month / 12, month % 12 + 1)
        };
        article(&format!("Events in {}-{}", numbers[1], numbers[0]), &[&month(-1), &month(1), "/"])
    });
}

fn paths(urls: Vec<&str>) -> Vec<&str> {
    let mut paths: Vec<_> =
        urls.into_iter().map(|url| url.splitn(4, '/').nth(3).unwrap()).collect();
    paths.sort();
    paths
}

pub fn a_crawl_reads_exactly_the_real_pages(service: &Deployment) {
    serve_maze(&service.origin, "maze.test");
    service.origin.serve("https://old-maze.test/", Reply::redirect("https://maze.test/"));
    let results = service
        .member()
        .run_job(&json!({"reading": "content", "crawl": {"url": "old-maze.test", "limit": 500}}));
    assert_eq!(paths(texts(&results, "/url")), REAL);
    assert_eq!(texts(&results, "/status"), ["success"; REAL.len()]);

    let visits = service.origin.visits("https://maze.test/");
    let mut others = paths(visits.iter().map(|visit| &*visit.url).collect());
    REAL.iter()
        .for_each(|real| _ = others.remove(others.iter().position(|path| path == real).unwrap()));
    let calendar = ["2025/10", "2025/11", "2025/12", "2026/02", "2026/03", "2026/04"]
        .map(|month| format!("calendar/{month}"))
        .join(" ");
    assert_eq!(
        others.join(" "),
        format!(
            "about-face about?from=footer also-old away {calendar} download loop/again/ old robots.txt round sitemap.xml"
        ),
        "what had to be fetched to be ruled out, and no real page twice"
    );
    assert!(service.origin.visits("https://elsewhere.test").is_empty());
}

pub fn limits_and_patterns_bound_a_crawl(service: &Deployment) {
    let member = service.member();
    let crawl = |host: &str, mut crawl: Value| {
        serve_maze(&service.origin, host);
        crawl["url"] = format!("{host}{}", crawl["url"].as_str().unwrap_or_default()).into();
        crawl["limit"] = crawl["limit"].as_u64().unwrap_or(100).into();
        let results = member.run_job(&json!({"reading": "record", "crawl": crawl}));
        paths(texts(&results, "/url")).join(" ")
    };
    assert_eq!(crawl("limited.test", json!({"limit": 3})), " about docs/");
    assert_eq!(
        service.origin.visits("https://limited.test").len(),
        3 + 3,
        "and robots.txt, the descriptor and the favicon"
    );
    assert_eq!(
        crawl("shallow.test", json!({"depth": 1, "sitemap": false, "exclude": ["/cal", "*o*"]})),
        " quiet"
    );
    assert_eq!(
        crawl("folder.test", json!({"url": "/docs/", "depth": 1})),
        "docs/ docs/guide?a=1&b=2"
    );
    assert_eq!(
        crawl("included.test", json!({"include": ["/docs/*", "/orph"], "exclude": "*deep$"})),
        "docs/ docs/guide?a=1&b=2 orphan"
    );
    let missing = member.run_job(&json!({"reading": "content", "crawl": {"url": "missing.test", "limit": 5, "include": "/a"}}));
    assert_eq!(texts(&missing, "/error/kind"), ["not_found"]);
}

pub fn a_packages_pages_are_kept(service: &Deployment) {
    let at = |path: &str| format!("https://crawled.lab.test/{path}");
    service.origin.serve(&at(""), article("Home", &["/about"]));
    service.origin.serve(&at("about"), article("About", &["/list/1"]));
    service
        .origin
        .serve_under_with(&at("p/"), |visit| product(visit.url.split('?').next().unwrap()));
    for page in 1..=3 {
        // The package's `next` is the first link, which a crawl would not follow by itself.
        let next = if page < 3 {
            format!("<a rel=nofollow href={}>Next</a>", page + 1)
        } else {
            String::new()
        };
        let list = format!(
            "<h1>List</h1>{next}<ul><li>{page}</ul><map><area href=/p/{page}><area href='/p/{page}?colour=red'></map>"
        );
        service.origin.serve(&at(&format!("list/{page}")), Reply::html(list));
    }
    let results = service
        .member()
        .run_job(&json!({"reading": "extract", "crawl": {"url": at(""), "limit": 50, "depth": 3}}));
    assert_eq!(paths(texts(&results, "/url")), ["list/1", "list/2", "list/3", "p/1", "p/2", "p/3"]);
    assert_eq!(texts(&results, "/status"), ["success"; 6]);
}

pub fn a_map_lists_a_sites_urls(service: &Deployment) {
    let member = service.member();
    serve_maze(&service.origin, "mapped.test");
    let feed = "<rss><channel><item><link>https://mapped.test/news</link></item></channel></rss>";
    service.origin.serve("https://mapped.test/feed", Reply::html(feed));
    let map = |body: Value| member.call("POST", "/v1/map", &body.to_string()).ok().clone();
    let urls = |map: &Value| paths(texts(map["urls"].as_array().unwrap(), "")).join(" ");
    let whole = map(json!({"url": "mapped.test/about", "pages": 50, "exclude": "/download"}));
    assert_eq!(
        (urls(&whole), &whole["hasMore"]),
        (REAL.join(" ").replace("moved", "moved news"), &json!(false))
    );
    let fetches = member.get("/v1/usage").ok()["totals"]["liveFetches"].as_u64().unwrap() as usize;
    assert_eq!(
        fetches,
        service.origin.visits("https://mapped.test").len() - 1,
        "all but robots.txt"
    );
    assert_eq!(urls(&map(json!({"url": "mapped.test", "pages": 1, "search": "ORPH"}))), "orphan");
    assert_eq!(map(json!({"url": "mapped.test", "limit": 2}))["hasMore"], true);
    member.call("POST", "/v1/map", r#"{"url": "unmapped.test"}"#).assert_error(
        502,
        "not_found",
        "404",
    );

    let call = |name: &str, arguments: Value| {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}});
        member.call("POST", "/mcp", &message.to_string()).ok()["result"].clone()
    };
    assert_eq!(
        urls(&call("map_site", json!({"url": "mapped.test/docs/"}))["structuredContent"]),
        "docs/ docs/deep docs/guide?a=1&b=2"
    );
    let (mut text, mut arguments) = (String::new(), json!({"url": "mapped.test/docs/"}));
    for _ in 0..5 {
        let answer =
            call("crawl_site", arguments)["content"][0]["text"].as_str().unwrap().to_owned();
        text += &answer;
        let Some((_, cursor)) = answer.split_once("cursor=") else { break };
        arguments = json!({"cursor": cursor});
    }
    assert!(
        text.starts_with("# Docs")
            && text.matches("Source: ").count() == 3
            && text.ends_with("3 of the 3 pages that it has found."),
        "{text}"
    );
}
