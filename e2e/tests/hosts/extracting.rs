use std::io::Write;
use std::time::Duration;

use flate2::write::GzEncoder;
use serde_json::json;
use sitely_e2e::deployment::Deployment;
use sitely_e2e::named;
use sitely_e2e::origin::{Delivery, Reply};

use crate::{product, product_html};

pub const TESTS: crate::Shared = named![
    answers_with_typed_data,
    builds_the_url_of_a_resource,
    checks_the_major_version,
    filters_resources,
    explains_each_field,
    switches_locale,
    follows_redirects_within_the_origins,
    decodes_charsets_and_compression,
    stops_downloading_once_the_fields_are_settled,
    runs_the_sites_own_checks,
];

fn answers_with_typed_data(service: &Deployment) {
    let url = "https://typed.lab.test/p/1";
    service.origin.serve(url, product("Kettle &amp;amp; lid"));
    let answer = service.extract(url, "");
    assert_eq!(
        answer.data(),
        &json!({"product": {"name": "Kettle &amp; lid", "price": 1299.5}, "stock": {"tags": ["new", "steel"]}})
    );
    assert_eq!(answer.json["site"], json!({"domain": "typed.lab.test", "name": "Lab"}));
    assert!(answer.json["extractedAt"].as_str().unwrap().ends_with('Z'));
    let headers = &service.origin.visits(url)[0].headers;
    assert!(
        headers["user-agent"].starts_with("sitely/") && headers["user-agent"].contains("(+http://"),
        "{headers:?}"
    );
    assert!(!headers.contains_key("authorization"));
}

fn builds_the_url_of_a_resource(service: &Deployment) {
    let url = "https://built.lab.test/p/caf%C3%A9%20100%25%3F";
    service.origin.serve(url, product("Built"));
    let answer = service.get("/v1/sites/built.lab.test/product?id=caf%C3%A9+100%25%3F");
    assert_eq!(answer.data(), &json!({"product": {"name": "Built", "price": 1299.5}}));
    assert!(service.extract(url, "").cached(), "both routes share one row");
}

fn checks_the_major_version(service: &Deployment) {
    service.origin.serve("https://version.lab.test/p/1", product("Pinned"));
    let pinned = |version| {
        service.call(
            "GET",
            "/v1/sites/version.lab.test/product?id=1",
            &[("x-sitely-site-version", version)],
            "",
        )
    };
    assert_eq!(pinned("2.0.0").data()["product"]["name"], "Pinned");
    pinned("1.9.0").assert_error(409, "version_mismatch", "2.1.0");
    pinned("latest").assert_error(400, "invalid_version", "latest");
}

fn filters_resources(service: &Deployment) {
    let url = "https://filter.lab.test/p/1";
    service.origin.serve(url, product("Filtered"));
    assert_eq!(
        service.extract(url, "&resources=stock").data(),
        &json!({"stock": {"tags": ["new", "steel"]}})
    );
    let other = service.extract(url, "&resources=product");
    assert!(
        other.cached() && other.data().get("stock").is_none(),
        "everything is cached; the filter only shapes the answer"
    );
    assert_eq!(
        service
            .get("/v1/sites/filter.lab.test/stock?id=1&resources=product")
            .data()
            .as_object()
            .unwrap()
            .len(),
        2
    );
}

fn explains_each_field(service: &Deployment) {
    let url = "https://explain.lab.test/p/1";
    service.origin.serve(url, product("Explained"));
    assert!(service.extract(url, "").json.get("explain").is_none());
    let answer = service.extract(url, "&explain=true");
    assert!(answer.cached());
    assert_eq!(answer.json["explain"]["product.name"]["source"], "`h1`");
    assert_eq!(answer.json["explain"]["product.colour"]["reason"], "`.colour` matched nothing");
}

fn switches_locale(service: &Deployment) {
    let page = |title: &str| {
        Reply::html(format!(
            "<html><body class=ns-0><h1 id=firstHeading>{title}</h1><div id=mw-content-text><p class=mw-parser-output></div></html>"
        ))
    };
    service.origin.serve("https://fi.wikipedia.org/wiki/Sauna", page("finnish"));
    service.origin.serve("https://sv.wikipedia.org/wiki/Sauna", page("swedish"));
    assert_eq!(
        service.extract("http://fi.m.wikipedia.org/wiki/Sauna", "").data()["article"]["title"],
        "finnish"
    );
    let swedish = service.get("/v1/sites/fi.wikipedia.org/article?title=Sauna&locale=sv");
    assert_eq!(
        (&swedish.data()["article"]["title"], &swedish.json["site"]["domain"]),
        (&json!("swedish"), &json!("sv.wikipedia.org"))
    );
    assert!(service.extract("https://fi.wikipedia.org/wiki/Sauna", "&locale=SV").cached());
}

fn follows_redirects_within_the_origins(service: &Deployment) {
    service.origin.serve("https://moved.lab.test/p/old", Reply::redirect("new#top"));
    service.origin.serve("https://moved.lab.test/p/new", product("Moved"));
    assert_eq!(
        service.extract("https://moved.lab.test/p/old", "").data()["product"]["name"],
        "Moved"
    );
    service
        .origin
        .serve("https://moved.lab.test/p/away", Reply::redirect("https://elsewhere.test/p/1"));
    service.extract("https://moved.lab.test/p/away", "").assert_failure(
        "error",
        "outside_origins",
        "elsewhere.test",
    );
    assert!(service.origin.visits("https://elsewhere.test").is_empty());
}

fn decodes_charsets_and_compression(service: &Deployment) {
    let legacy = |head: &str| {
        [head.as_bytes(), b"<main><h1>\xcf\xf0\xe8\xe2\xe5\xf2</h1><p class=price>1"].concat()
    };
    let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::default());
    gzip.write_all(product_html("Привет").as_bytes()).unwrap();
    // Brotli's header for one stored block, the bytes themselves, and an empty last block.
    let plain = product_html("Привет");
    let brotli =
        [&(((plain.len() as u32 - 1) << 4) | 1 << 20).to_le_bytes()[..3], plain.as_bytes(), &[3]]
            .concat();
    let utf16: Vec<u8> =
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let replies = [
        Reply::html(legacy("<meta charset=utf-8>"))
            .header("content-type", "text/html; charset=windows-1251"),
        Reply::html(legacy("<meta charset=windows-1251>")).header("content-type", "text/html"),
        Reply::html(utf16),
        Reply::html(gzip.finish().unwrap()).header("content-encoding", "gzip"),
        Reply::html(brotli).header("content-encoding", "br"),
        product("Привет").delivered(Delivery::Paced(3, Duration::from_millis(1))),
    ];
    for (id, reply) in replies.into_iter().enumerate() {
        let url = format!("https://decode.lab.test/p/{id}");
        service.origin.serve(&url, reply);
        assert_eq!(service.extract(&url, "").data()["product"]["name"], "Привет", "reply {id}");
    }
}

fn stops_downloading_once_the_fields_are_settled(service: &Deployment) {
    let url = "https://early.lab.test/headline";
    // What follows the fields nests far deeper than the limit, and is no error.
    let page = format!(
        "<title>Big</title><h1>News</h1><p>First words</p>{}",
        "<div>filler ".repeat(440_000)
    );
    assert!(page.len() > 5 << 20);
    service.origin.serve(
        url,
        Reply::html(page).delivered(Delivery::Paced(32 << 10, Duration::from_millis(50))),
    );
    assert_eq!(
        service.extract(url, "").data(),
        &json!({"headline": {"title": "Big", "lead": "First words"}})
    );
    let ended = (0..100).find_map(|_| {
        std::thread::sleep(Duration::from_millis(50));
        service.origin.visits(url).pop().filter(|visit| visit.ended.is_some())
    });
    let sent = ended.expect("the download goes on").bytes_sent;
    assert!(sent < 1 << 20, "{sent} bytes were downloaded");
}

fn runs_the_sites_own_checks(service: &Deployment) {
    let url = "https://checked.lab.test/p/1";
    service.origin.serve(url, Reply::html("<p>Slow down, please"));
    let answer = service.extract(url, "");
    answer.assert_failure("rate_limited", "rate_limited", "Slow down");
    assert_eq!(answer.header("retry-after"), "7");
}
