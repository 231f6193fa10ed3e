use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::json;
use sitely_e2e::deployment::Deployment;
use sitely_e2e::named;
use sitely_e2e::origin::Reply;

use crate::product;

pub const TESTS: crate::Shared = named![
    cookies_last_for_one_redirect_chain,
    a_304_renews_the_row,
    a_transient_failure_is_retried,
    robots_txt_is_obeyed_on_every_hop,
    robots_txt_failures_follow_the_rfc,
    crawl_delay_lowers_the_rate,
    the_guard_refuses_private_targets,
    follow_ups_pass_the_gate_and_stay_within_the_origins,
];

fn robots(text: &str) -> Reply {
    Reply::status(200).header("content-type", "text/plain").body(text)
}

fn cookies_last_for_one_redirect_chain(service: &Deployment) {
    let url = "https://cookie.lab.test/p/1";
    let set = Reply::redirect(url)
        .header("set-cookie", "a=1; Path=/; Expires=Fri, 01 Jan 2100 00:00:00 GMT")
        .header("set-cookie", "b=2; Secure");
    let set = set
        .header("set-cookie", "elsewhere=3; Path=/other")
        .header("set-cookie", "foreign=4; Domain=other.test");
    service.origin.serve_with(url, move |visit| {
        if visit.headers.contains_key("cookie") { product("Admitted") } else { set.clone() }
    });
    for _ in 0..2 {
        assert_eq!(service.extract(url, "&fresh=true").data()["product"]["name"], "Admitted");
    }
    let sent: Vec<_> = service
        .origin
        .visits(url)
        .iter()
        .map(|visit| visit.headers.get("cookie").cloned().unwrap_or_default())
        .collect();
    assert_eq!(sent, ["", "a=1; b=2", "", "a=1; b=2"]);
}

fn a_304_renews_the_row(service: &Deployment) {
    let (url, modified) = ("https://conditional.lab.test/p/1", "Fri, 02 Jan 2026 03:04:05 GMT");
    service
        .origin
        .serve(url, product("Same").header("etag", "\"v1\"").header("last-modified", modified));
    let first = service.extract(url, "");
    service.origin.serve(url, Reply::status(304));
    let renewed = service.extract(url, "&fresh=true");
    assert_eq!(renewed.data(), first.data());
    assert!(renewed.json["extractedAt"].as_str() > first.json["extractedAt"].as_str());
    assert_eq!(service.extract(url, "").json["extractedAt"], renewed.json["extractedAt"]);
    let headers = &service.origin.visits(url)[1].headers;
    assert_eq!(
        (headers["if-none-match"].as_str(), headers["if-modified-since"].as_str()),
        ("\"v1\"", modified)
    );

    service.origin.serve("https://conditional.lab.test/p/2", Reply::status(304));
    service.extract("https://conditional.lab.test/p/2", "").assert_failure(
        "error",
        "bad_response",
        "304",
    );
}

fn a_transient_failure_is_retried(service: &Deployment) {
    let (url, count) = ("https://retried.lab.test/p/1", AtomicUsize::new(0));
    service.origin.serve_with(url, move |_| {
        if count.fetch_add(1, Ordering::Relaxed) < 2 {
            Reply::status(503)
        } else {
            product("Third")
        }
    });
    assert_eq!(service.extract(url, "").data()["product"]["name"], "Third");
    let visits = service.origin.visits(url);
    assert!(visits[2].started - visits[1].started >= Duration::from_millis(750));
}

fn robots_txt_is_obeyed_on_every_hop(service: &Deployment) {
    let url = |path: &str| format!("https://robots.lab.test/{path}");
    let rules = "\u{feff}User-agent: *\r\nDisallow: /\r\n\r\nUser-agent: Sitely\r\nDisallow: /p/secret\r\nAllow: /p/secret-not$\r\nDisallow: /*?print\r\n";
    service.origin.serve(&url("robots.txt"), robots(rules));
    for path in ["p/secret", "p/%73ecret-too", "p/1?print=1"] {
        service.extract(&url(path), "").assert_failure(
            "forbidden_by_robots",
            "forbidden_by_robots",
            "robots.txt",
        );
    }
    service.origin.serve(&url("p/secret-not"), product("Open"));
    service.extract(&url("p/secret-not"), "").data();
    service.origin.serve("https://to-robots.lab.test/p/1", Reply::redirect(&url("p/secret")));
    service.extract("https://to-robots.lab.test/p/1", "").assert_failure(
        "forbidden_by_robots",
        "forbidden_by_robots",
        "/p/secret",
    );
    assert_eq!(service.origin.visits(&url("")).len(), 2, "robots.txt once, and the one page");

    // Not even stale data is served against it.
    service.origin.serve(&url("p/secret-not"), Reply::redirect("/p/secret"));
    service.extract(&url("p/secret-not"), "&fresh=true").assert_failure(
        "forbidden_by_robots",
        "forbidden_by_robots",
        "robots.txt",
    );
}

fn robots_txt_failures_follow_the_rfc(service: &Deployment) {
    let oversized = format!("User-agent: *\n{}Disallow: /\n", "# padding\n".repeat(52_000));
    service.origin.serve("https://files.test/robots.txt", robots("User-agent: *\nDisallow: /"));
    let cases = [
        (Reply::status(403), None),
        (Reply::redirect("/robots.txt"), None),
        (robots(&oversized), None),
        (
            Reply::redirect("https://files.test/robots.txt"),
            Some(("forbidden_by_robots", "forbidden_by_robots")),
        ),
        (
            robots("User-agent: sitely\nCrawl-delay: 1\nUser-agent: other\nDisallow: /"),
            Some(("forbidden_by_robots", "forbidden_by_robots")),
        ),
        (Reply::status(500).body("<h1>Oops"), Some(("error", "robots_unreachable"))),
    ];
    for (index, (reply, failure)) in cases.into_iter().enumerate() {
        let url = format!("https://rfc{index}.lab.test/p/1");
        service.origin.serve(&format!("https://rfc{index}.lab.test/robots.txt"), reply);
        service.origin.serve(&url, product("Allowed"));
        let answer = service.extract(&url, "");
        failure.map_or_else(
            || _ = answer.data(),
            |(status, kind)| answer.assert_failure(status, kind, "robots.txt"),
        );
        assert_eq!(service.origin.visits(&url).len(), usize::from(failure.is_none()));
    }
}

fn crawl_delay_lowers_the_rate(service: &Deployment) {
    service
        .origin
        .serve("https://delay.lab.test/robots.txt", robots("User-agent: *\nCrawl-delay: 60"));
    service.extract("https://delay.lab.test/p/1", "").assert_failure("error", "not_found", "404");
    let refused = service.extract("https://delay.lab.test/p/2", "");
    refused.assert_failure("rate_limited", "rate_limited", "delay.lab.test");
    assert!((55..=60).contains(&refused.header("retry-after").parse().unwrap()));
}

/// Every request goes to the suite's own origin, whatever the guard decides.
fn the_guard_refuses_private_targets(service: &Deployment) {
    service.tenant(&serde_json::json!({"id": "own-name", "hostnames": ["own-name.test"]}));
    service.record("own-name.test/page").assert_error(400, "url_refused", "own address");
    for url in ["https://127.0.0.2/p/1", "https://0x7f.2/p/1", "https://db.internal/p/1"] {
        service.extract(url, "").assert_failure("error", "url_refused", "private");
    }
    for (index, target) in [
        "https://127.0.0.2/p/1",
        "http://[::ffff:127.0.0.2]/",
        "https://a:b@guard.narrow.test/p/1",
        "ftp://guard.narrow.test/",
    ]
    .iter()
    .enumerate()
    {
        service
            .origin
            .serve(&format!("https://guard.narrow.test/p/{index}"), Reply::redirect(target));
        service.extract(&format!("https://guard.narrow.test/p/{index}"), "").assert_failure(
            "error",
            "url_refused",
            "not fetched",
        );
    }
    service.origin.serve(
        "https://side.narrow.test/robots.txt",
        Reply::redirect("https://db.internal/robots.txt"),
    );
    service.extract("https://side.narrow.test/p/1", "").assert_failure(
        "error",
        "url_refused",
        "db.internal",
    );
    for refused in ["https://127.", "http://[", "https://db.internal", "https://a:b@", "ftp:"] {
        assert!(service.origin.visits(refused).is_empty(), "{refused}");
    }
}

fn follow_ups_pass_the_gate_and_stay_within_the_origins(service: &Deployment) {
    let url = |path: &str| format!("https://follow.narrow.test/{path}");
    let likes =
        Reply::status(200).header("content-type", "application/json").body(r#"{"count": 7}"#);
    service.origin.serve(&url("robots.txt"), robots("User-agent: *\nDisallow: /private"));
    service.origin.serve(&url("user/a"), Reply::html("<p class=bio>Writes tests"));
    for (id, author, reason) in [
        (1, "/user/a", None),
        (2, "/user/gone", Some("404")),
        (3, "/private", Some("robots.txt")),
        (4, "//away.test/a", Some("origins")),
    ] {
        service.origin.serve(
            &url(&format!("post/{id}")),
            Reply::html(format!("<h1>Post</h1><a href={author}>by</a>")),
        );
        service.origin.serve(&url(&format!("api/likes?post={id}")), likes.clone());
        let answer = service.extract(&url(&format!("post/{id}")), "&explain=true");
        assert_eq!(
            (&answer.data()["post"]["likes"], answer.data()["post"]["bio"].as_str()),
            (&json!(7), reason.xor(Some("Writes tests")))
        );
        assert!(
            reason.is_none_or(|reason| answer.json["explain"]["post.bio"]["reason"]
                .as_str()
                .unwrap()
                .contains(reason)),
            "{}",
            answer.json
        );
    }
    assert!(
        service.origin.visits("https://away.test").is_empty()
            && service.origin.visits(&url("private")).is_empty()
    );
    service.origin.serve(&url("post/5"), Reply::html("<h1>Post</h1><a href=/user/a>by</a>"));
    service.extract(&url("post/5"), "").assert_failure(
        "error",
        "malformed_data",
        "/api/likes?post=5",
    );
}
