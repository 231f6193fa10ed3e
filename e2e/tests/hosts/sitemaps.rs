//! The sitemap walker. What takes hours is in the service's own tests, and 5,000 URLs in the soak run.

use serde_json::json;
use sitely_e2e::deployment::Deployment;
use sitely_e2e::named;
use sitely_e2e::origin::Reply;
use sitely_e2e::sitemap::{gzip, walk, xml};
use xtask::Host;

use crate::records::{declared, descriptor};
use crate::titled;

pub const TESTS: crate::Separate = named![sitemaps_and_records_files_are_walked_in_slices];

fn sitemaps_and_records_files_are_walked_in_slices(host: Host) {
    let mut service = Deployment::start(
        host,
        &[
            ("FETCH_DEFAULT_RPS", "20"),
            ("OPENSITE_WALK_FETCHES", "20"),
            ("SCHEDULE_MAX_SLICES", "1"),
        ],
    );
    let (origin, at) = (service.origin.clone(), |path: &str| format!("https://walked.test/{path}"));
    let pages: Vec<_> = (0..30).map(|number| at(&format!("page?a=1&n={number:02}"))).collect();
    let tags = "<meta property=og:image content=/card.png>";
    pages.iter().for_each(|url| origin.serve(url, titled("Walked", tags)));
    origin.serve(
        &at("robots.txt"),
        Reply::html("User-agent: *\nDisallow: /private\nSitemap: https://walked.test/index.xml"),
    );
    origin.serve(
        &at("index.xml"),
        Reply::html(xml(
            "sitemapindex",
            "sitemap",
            ["index.xml", "one.xml.gz", "missing.xml", "two.xml"].map(at),
        )),
    );
    origin.serve(
        &at("one.xml.gz"),
        Reply::status(200).body(gzip(&xml("urlset", "url", pages[..20].to_vec()))),
    );
    let others = [at("private"), at("broken"), "https://victim.test/a".to_owned()];
    origin
        .serve(&at("two.xml"), Reply::html(xml("urlset", "url", [&pages[15..], &others].concat())));
    origin.serve(&at("broken"), Reply::status(500));

    descriptor(&service, "https://own.test", &json!({"records": "/records.jsonl"}));
    let lines = ["https://own.test/a", "https://victim.test/b", "https://own.test/b?id=1"]
        .map(|url| declared(url, "Declared").to_string());
    origin.serve("https://own.test/records.jsonl", Reply::json(lines.join("\n")));
    descriptor(&service, "https://closed.test", &json!({"allow": false}));

    service.restart(&[("OPENSITE_WALK", "walked.test, https://own.test/ closed.test")]);
    if host == Host::Worker {
        assert_eq!(service.visit("/cdn-cgi/handler/scheduled").status, 200);
    } else {
        walk(&service, 1);
    }
    // The native server walks by itself, so its slices cannot be counted from outside.
    assert!(host == Host::Native || (5..=20).contains(&origin.visits("").len()));
    service.restart(&[]);
    assert_eq!(walk(&service, 30).last().unwrap()["more"], false);

    let mut listed = service.listed("walked.test", 7);
    listed.sort();
    assert_eq!(listed, pages);
    assert_eq!(origin.visits(&at("page")).len(), 30, "no page is read twice");
    assert_eq!(
        ["index.xml", "private", "broken"].map(|path| origin.visits(&at(path)).len()),
        [1, 0, 3]
    );
    assert_eq!(service.record(&pages[0]).ok()["title"], "Walked");
    assert_eq!(service.listed("own.test", 7).len(), 2);
    assert_eq!(service.record("own.test/a").ok()["source"], "declared");
    assert!(
        origin.visits("https://victim.test").is_empty()
            && service.listed("victim.test", 7).is_empty()
    );
    assert_eq!(
        ["https://own.test", "https://closed.test"].map(|site| origin.visits(site).len()),
        [3, 2]
    );
    origin.serve("https://own.test/a", titled("Read", ""));
    assert_eq!(
        service.visit("/api/v1/cards?url=own.test/a").ok()["cards"][1]["title"],
        "Read",
        "cards need the page's own tags"
    );
}
