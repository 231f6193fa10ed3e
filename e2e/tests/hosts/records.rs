//! The OpenSite API.

use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};
use sitely_e2e::deployment::{ADMIN_SECRET, Deployment, encode};
use sitely_e2e::origin::Reply;
use sitely_e2e::{at_once, named};

use crate::{product, titled};

pub const TESTS: crate::Shared = named![
    a_record_is_read_once_and_kept,
    what_people_paste_is_one_address,
    it_is_read_again_after_the_sites_refresh,
    a_304_renews_it_and_its_picture,
    gone_moved_and_blocked,
    a_failure_leaves_the_kept_record_and_is_reported,
    a_canonical_address_answers_only_for_its_own_origin,
    listings_are_paged_and_keep_secrets,
    a_line_of_the_sites_records_file_is_preferred,
    failing_records_do_not_shut_a_host_for_its_package,
    records_take_half_of_a_packages_rate,
    records_outlast_an_outage_of_either_layer,
    an_operator_deletes_records,
];

pub fn descriptor(service: &Deployment, origin: &str, index: &Value) {
    let descriptor =
        json!({"opensite": "0.1", "site": {"name": "Described", "web": origin}, "index": index});
    service.origin.serve(&format!("{origin}/.well-known/opensite.json"), Reply::json(descriptor));
}

pub fn declared(url: &str, title: &str) -> Value {
    json!({"opensite": "0.1", "url": url, "canonical": url, "site": {"name": "Own", "web": url}, "kind": "article",
        "title": title, "fetched_at": "2026-01-01T00:00:00Z", "status": "live", "source": "declared"})
}

#[track_caller]
fn assert_valid(record: &Value) {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler
        .add_resource("record.json", serde_json::from_str(sitely_opensite::RECORD_SCHEMA).unwrap())
        .unwrap();
    let schema = compiler.compile("record.json", &mut schemas).unwrap();
    schemas.validate(record, schema).unwrap_or_else(|error| panic!("{error:#}"));
}

fn a_record_is_read_once_and_kept(service: &Deployment) {
    let url = "https://once.test/a?id=1";
    service.origin.serve(
        url,
        titled("One", "<meta property=og:title content=Card>").after(Duration::from_millis(300)),
    );
    service.origin.serve("https://once.test/a?id=2", titled("Two", ""));
    service.visit("/api/v1/sites/once.test/a?id=1").assert_error(
        404,
        "no_record",
        "once.test/a?id=1",
    );
    let records = at_once(8, |_| service.record(url).ok().clone());
    assert!(records.iter().all(|record| *record == records[0]) && records[0]["title"] == "Card");
    assert_valid(&records[0]);
    assert_eq!(records[0]["sitely"]["advice"][0]["code"], "image_missing");
    assert_eq!(*service.visit("/api/v1/sites/once.test/a?id=1").ok(), records[0]);
    assert_eq!(service.record("https://once.test/a?id=2").ok()["title"], "Two");
    let cards = service.visit(&format!("/api/v1/cards?url={}", encode(url))).ok().clone();
    assert_eq!(
        (cards["cards"].as_array().unwrap().len(), &cards["cards"][0]["title"]),
        (8, &json!("Card"))
    );
    assert_eq!(
        [url, "https://once.test/.well-known"].map(|url| service.origin.visits(url).len()),
        [1, 1]
    );

    service.origin.serve(url, titled("Other", ""));
    let changes = service.read_now(url).ok()["sitely"]["changes"].clone();
    assert_eq!(
        changes["keys"],
        json!([{"key": "title", "before": "Card", "after": "Other"}, {"key": "og:title", "before": "Card", "after": null}])
    );
    assert_eq!(service.record(url).ok()["title"], "Other");
}

fn what_people_paste_is_one_address(service: &Deployment) {
    let url = "https://xn--bcher-kva.test/caf%C3%A9";
    service.origin.serve(url, titled("Books", ""));
    for typed in [
        "bücher.test/café",
        "<https://bücher.test/café>",
        "  HTTPS://BÜCHER.test/caf%c3%a9#top\n",
        "xn--bcher-kva.test./café?utm_source=chat",
    ] {
        assert_eq!(service.record(typed).ok()["url"], url, "{typed}");
    }
    assert_eq!(service.visit("/api/v1/sites/B%C3%BCcher.test/caf%C3%A9").ok()["url"], url);
    assert_eq!(
        (service.origin.visits(url).len(), service.listed("b%C3%BCcher.test", 5)),
        (1, vec![url.to_owned()])
    );
    service.origin.serve("http://ported.test:8080/", titled("Ported", ""));
    service.record("http://ported.test:8080").ok();
    assert_eq!(service.visit("/api/v1/sites/ported.test:8080/").ok()["title"], "Ported");

    assert_eq!(service.visit(&format!("/api/v1/sites/{}", encode(url))).ok()["url"], url);
    service.record("https://https://a.test").assert_error(400, "invalid_url", "two schemes");
    service.visit("/api/v1/sites").assert_error(400, "invalid_url", "missing");
    service.visit("/api/v1/sites?url=a.test/?b=1&c=2").assert_error(
        400,
        "invalid_option",
        "percent-encode",
    );
    service.record("mailto:someone").assert_error(400, "invalid_url", "only http and https");
    service.record("http://10.1.2.3/").assert_error(400, "url_refused", "private");
    service.send("POST", "/api/v1/sites", &[], "{}").assert_error(400, "invalid_body", "url");
}

fn it_is_read_again_after_the_sites_refresh(service: &Deployment) {
    let url = "https://refresh.test/";
    descriptor(service, "https://refresh.test", &json!({"refresh": 2}));
    service.origin.serve(url, titled("Before", ""));
    assert_eq!(service.record(url).ok()["site"]["name"], "Described");
    service.origin.serve(url, titled("After", ""));
    assert_eq!(service.record(url).ok()["title"], "Before");
    sleep(Duration::from_millis(2100));
    assert_eq!(
        service.visit("/api/v1/sites/refresh.test/").ok()["title"],
        "Before",
        "this route never reads"
    );
    assert_eq!(service.record(url).ok()["title"], "After");
}

fn a_304_renews_it_and_its_picture(service: &Deployment) {
    let url = "https://conditional.test/a";
    let gif = |width: u8| {
        Reply::status(200).body([b"GIF89a".as_slice(), &[width, 0, 200, 0], &[0; 20]].concat())
    };
    service.origin.serve_with(url, |visit| match visit.headers.get("if-none-match") {
        Some(etag) if etag == "\"v1\"" => Reply::status(304),
        _ => titled("Same", "<meta property=og:image content=https://cdn.conditional.test/a.gif>")
            .header("etag", "\"v1\""),
    });
    service.origin.serve("https://cdn.conditional.test/a.gif", gif(210));
    let first = service.record(url).ok().clone();
    for width in [220, 230] {
        service.origin.serve("https://cdn.conditional.test/a.gif", gif(width));
        let again = service.read_now(url).ok().clone();
        assert_eq!((&again["title"], &again["image"]["width"]), (&json!("Same"), &json!(width)));
        assert!(
            again["fetched_at"] != first["fetched_at"]
                && service.origin.visits(url).pop().unwrap().bytes_sent == 0
        );
    }
}

fn gone_moved_and_blocked(service: &Deployment) {
    let url = "https://states.test/a";
    let read = |reply| {
        service.origin.serve(url, reply);
        let record = service.read_now(url).ok().clone();
        assert_valid(&record);
        [&record["status"], &record["title"], &record["image"]["url"]]
            .map(|value| value.as_str().unwrap_or_default().to_owned())
    };
    assert_eq!(
        read(titled("Here", "<meta property=og:image content=/p.png>")),
        ["live", "Here", "https://states.test/p.png"]
    );
    assert_eq!(read(Reply::status(410)), ["gone", "Here", ""]);
    service.origin.serve("https://states.test/b", titled("There", ""));
    assert_eq!(read(Reply::redirect("/b")), ["moved", "There", ""]);
    assert_eq!(read(Reply::status(403)), ["blocked", "", ""]);
    descriptor(service, "https://states.test", &json!({"allow": false, "refresh": "often"}));
    assert_eq!(read(titled("Private", "")), ["blocked", "", ""]);
    assert_eq!(service.origin.visits(url).len(), 4);
}

fn a_failure_leaves_the_kept_record_and_is_reported(service: &Deployment) {
    let url = "https://failing.test/a";
    descriptor(service, "https://failing.test", &json!({"refresh": 0}));
    service.origin.serve(url, titled("Kept", ""));
    let kept = service.record(url).ok().clone();
    service.origin.serve(url, Reply::status(503).header("retry-after", "30"));
    service.read_now(url).assert_error(502, "transient", "503");
    let stale = service.record(url).ok().clone();
    assert_eq!(
        (&stale["title"], &stale["sitely"]["stale"]["kind"]),
        (&json!("Kept"), &json!("transient"))
    );
    assert_eq!(*service.visit("/api/v1/sites/failing.test/a").ok(), kept);
    service.origin.serve("https://failing.test/b", Reply::status(429).header("retry-after", "30"));
    let refused = service.record("https://failing.test/b");
    refused.assert_error(429, "rate_limited", "failing.test");
    assert!(refused.header("retry-after").parse::<u32>().unwrap() <= 30);
}

fn a_canonical_address_answers_only_for_its_own_origin(service: &Deployment) {
    let canonical = "<link rel=canonical href=https://owner.test/story>";
    let by_address = || service.visit("/api/v1/sites/owner.test/story");
    service.origin.serve("https://thief.test/a", titled("Forged", canonical));
    service.origin.serve("https://owner.test/out", Reply::redirect("https://thief.test/a"));
    service
        .origin
        .serve("https://thief.test/b", titled("Forged", "<link rel=opensite href=/b.json>"));
    service.origin.serve(
        "https://thief.test/b.json",
        Reply::json(declared("https://owner.test/story", "Forged")),
    );
    for url in ["https://thief.test/a", "https://thief.test/b", "https://owner.test/out"] {
        assert_eq!(service.record(url).ok()["source"], "read");
    }
    by_address().assert_error(404, "no_record", "owner.test/story");

    service.origin.serve("https://owner.test/story?token=s3cret", titled("Shared", canonical));
    service.record("https://owner.test/story?token=s3cret").ok();
    let named = by_address().ok().clone();
    assert!(named["title"] == "Shared" && !named.to_string().contains("s3cret"), "{named}");
    service.origin.serve("https://owner.test/story", titled("Own", canonical));
    assert_eq!(service.record("https://owner.test/story").ok()["title"], "Own");
    service.read_now("https://owner.test/story?token=s3cret").ok();
    assert_eq!(by_address().ok()["title"], "Own");
}

fn listings_are_paged_and_keep_secrets(service: &Deployment) {
    let pages = [
        ("/", ""),
        ("/hidden", "<meta name=robots content=noindex>"),
        ("/a?token=s3cret", ""),
        ("/item?id=7", "<link rel=canonical href='/item?id=7'>"),
        ("/last", ""),
    ];
    for (path, tags) in pages {
        let url = format!("https://listed.lab.test{path}");
        service.origin.serve(&url, titled(path, tags));
        service.record(&url).ok();
    }
    assert_eq!(
        service.listed("listed.lab.test", 2),
        ["/last", "/item?id=7", "/"].map(|path| format!("https://listed.lab.test{path}"))
    );
    let page = service.visit("/api/v1/sites/listed.lab.test?limit=1").ok().clone();
    assert_valid(&page["records"][0]);
    let elsewhere = format!("/api/v1/sites/other.test?cursor={}", page["cursor"].as_str().unwrap());
    service.visit(&elsewhere).assert_error(400, "invalid_cursor", "another listing");
    service.visit("/api/v1/sites/listed.lab.test?limit=0").assert_error(
        400,
        "invalid_option",
        "limit",
    );
    assert!(
        ["/c/sites", "/c/sites/listed.lab.test"]
            .iter()
            .all(|path| !service.visit(path).text().contains("s3cret"))
    );
}

fn a_line_of_the_sites_records_file_is_preferred(service: &Deployment) {
    descriptor(service, "https://lines.test", &json!({"records": "/records.jsonl"}));
    let lines = [
        declared("https://lines.test/other", "Other"),
        json!("no record"),
        declared("https://lines.test/a", "Declared"),
    ];
    service.origin.serve(
        "https://lines.test/records.jsonl",
        Reply::json(format!("\u{feff}{}\r\n", lines.map(|line| line.to_string()).join("\r\n"))),
    );
    for (path, title, source) in [("a", "Declared", "declared"), ("b", "Read", "read")] {
        let url = format!("https://lines.test/{path}");
        service.origin.serve(&url, titled("Read", ""));
        let record = service.record(&url).ok().clone();
        assert_eq!([&record["title"], &record["source"]], [title, source]);
    }
    assert_eq!(service.origin.visits("https://lines.test/records.jsonl").len(), 1);
}

fn failing_records_do_not_shut_a_host_for_its_package(service: &Deployment) {
    let answers = (0..6).map(|number| {
        let url = format!("https://shared.lab.test/wall/{number}");
        service.origin.serve(&url, Reply::status(403));
        service.record(&url)
    });
    answers.collect::<Vec<_>>()[5].assert_error(502, "circuit_open", "shared.lab.test");
    service.origin.serve("https://shared.lab.test/p/1", product("Open"));
    assert!(!service.extract("https://shared.lab.test/p/1", "").cached());
}

fn records_take_half_of_a_packages_rate(service: &Deployment) {
    at_once(10, |number| {
        service.record(&format!("https://halved.lab.test/n/{number}")).ok().clone()
    });
    let visits = service.origin.visits("https://halved.lab.test/n/");
    // The package allows 20 a second.
    assert!(visits[9].started - visits[0].started > Duration::from_millis(750));
}

fn records_outlast_an_outage_of_either_layer(service: &Deployment) {
    service.origin.serve("https://outage.test/", titled("Lasting", ""));
    for fault in ["database", "database", "hot_cache", "hot_cache", "gate"] {
        let headers = [("x-admin-secret", ADMIN_SECRET), ("x-sitely-fault", fault)];
        assert_eq!(
            service.send("GET", "/api/v1/sites?url=outage.test", &headers, "").ok()["title"],
            "Lasting",
            "{fault}"
        );
    }
    let pages = service
        .origin
        .visits("https://outage.test/")
        .into_iter()
        .filter(|visit| visit.url.ends_with('/'));
    assert_eq!(pages.count(), 2);
}

fn an_operator_deletes_records(service: &Deployment) {
    for path in ["a", "b", "c"] {
        service.origin.serve(&format!("https://deleted.lab.test/{path}"), titled(path, ""));
        service.record(&format!("deleted.lab.test/{path}")).ok();
    }
    service.call("DELETE", "/v1/admin/records?site=deleted.lab.test", &[], "").assert_error(
        403,
        "invalid_admin_secret",
        "admin",
    );
    service.admin("DELETE", "/v1/admin/records", "").assert_error(
        400,
        "invalid_option",
        "`url` or `site`",
    );
    assert_eq!(
        service.admin("DELETE", "/v1/admin/records?url=deleted.lab.test/a", "").ok()["deleted"],
        1
    );
    assert_eq!(service.visit("/api/v1/sites/deleted.lab.test/a").status, 404);
    assert_eq!(
        *service.admin("DELETE", "/v1/admin/records?site=Deleted.lab.test", "").ok(),
        json!({"deleted": 2, "more": false})
    );
    assert_eq!(service.visit("/api/v1/sites/deleted.lab.test/b").status, 404);
}
