use sitely_e2e::deployment::Deployment;
use sitely_e2e::named;
use sitely_e2e::origin::Reply;

use crate::{product, product_html};

pub const TESTS: crate::Shared = named![
    bad_requests_name_their_cause,
    unmatched_urls_are_not_guessed_at,
    bad_responses_name_their_cause_and_are_not_cached
];

fn bad_requests_name_their_cause(service: &Deployment) {
    let url = "https://requests.lab.test/p/1";
    for (url, options, kind, mentions) in [
        ("", "", "invalid_url", "no host"),
        ("not a url", "", "invalid_url", "not a url"),
        ("https://", "", "invalid_url", "empty host"),
        ("https://exa mple.com/", "", "invalid_url", "exa mple"),
        ("ftp://requests.lab.test/p/1", "", "invalid_url", "http and https"),
        ("https://user:pass@requests.lab.test/p/1", "", "invalid_url", "password"),
        (url, "&maxAge=soon", "invalid_option", "soon"),
        (url, "&maxAge=15", "invalid_option", "maxAge"),
        (url, "&maxAge=-5m", "invalid_option", "maxAge"),
        (url, "&maxAge=99999999999999999999d", "invalid_option", "maxAge"),
        (url, "&fresh=perhaps", "invalid_option", "fresh"),
        (url, "&fresh=true&fresh=false", "invalid_option", "twice"),
        (url, "&maxage=1m", "invalid_option", "maxage"),
        (url, "&resources=product,reviews", "unknown_resource", "reviews"),
        (url, "&locale=en", "invalid_locale", "it has none"),
        ("https://en.wikipedia.org/wiki/X", "&locale=xx%0D%0A", "invalid_locale", "xx"),
        (url, &format!("&locale={}", "x".repeat(8192)), "url_too_long", "8192"),
    ] {
        service.extract(url, options).assert_error(400, kind, mentions);
    }
    service.get("/v1/extract").assert_error(400, "invalid_url", "missing");
    service.get("/v1/sites/requests.lab.test/reviews").assert_error(
        404,
        "unknown_resource",
        "product, stock",
    );
    for (params, mentions) in [
        ("", "`id` is missing"),
        ("id=1&size=2", "size"),
        ("id=a/b", "does not match"),
        ("id=..", "lead away"),
    ] {
        service.get(&format!("/v1/sites/requests.lab.test/product?{params}")).assert_error(
            400,
            "invalid_params",
            mentions,
        );
    }
    assert!(service.origin.visits("https://requests.lab.test").is_empty());
}

fn unmatched_urls_are_not_guessed_at(service: &Deployment) {
    service.extract("https://unknown.test/p/1", "").assert_failure(
        "no_matching_site",
        "no_matching_site",
        "unknown.test",
    );
    service.get("/v1/sites/unknown.test/product?id=1").assert_failure(
        "no_matching_site",
        "no_matching_site",
        "unknown.test",
    );
    service.extract("https://port.lab.test:8443/p/1", "").assert_failure(
        "no_matching_site",
        "no_matching_site",
        "8443",
    );
    service.extract("https://pages.lab.test/about", "").assert_failure(
        "no_matching_site",
        "no_matching_page",
        "/p/:id, /headline",
    );
}

fn bad_responses_name_their_cause_and_are_not_cached(service: &Deployment) {
    let pdf = b"%PDF-1.7\n\xe2\xe3\xcf\xd3\0\x01 stream".to_vec();
    let endless = format!("{}{}", product_html("Huge"), " ".repeat(8 << 20));
    let cases = [
        (
            Reply::html(pdf.clone()).header("content-type", "application/pdf"),
            "error",
            "unsupported_content_type",
            "application/pdf",
        ),
        (Reply::html(pdf), "error", "unexpected_page", "%PDF"),
        (Reply::html(""), "error", "empty_body", "empty"),
        (
            Reply::html("<main><h1>No price</h1>"),
            "error",
            "missing_data",
            "`product.price` is missing: `.price` matched nothing",
        ),
        (
            Reply::html("<main><h1>x</h1><p class=price>free"),
            "error",
            "malformed_data",
            "\"free\" is not a number",
        ),
        (Reply::html(format!("<main>{}", "<div>".repeat(600))), "error", "limit_exceeded", "512"),
        (
            Reply::html(product_html("x") + &"<p class=tag>x".repeat(10_000)),
            "error",
            "limit_exceeded",
            "10000 items",
        ),
        (product(&"long ".repeat(310_000)), "error", "limit_exceeded", "1500000"),
        (Reply::html(endless), "error", "response_too_large", "8388608"),
        (
            Reply::html("not gzip at all").header("content-encoding", "gzip"),
            "error",
            "bad_response",
            "decompress",
        ),
        (Reply::status(403), "blocked", "blocked", "403"),
        (Reply::status(400), "error", "bad_response", "400"),
    ];
    for (index, (reply, status, kind, mentions)) in cases.into_iter().enumerate() {
        let url = format!("https://response{index}.lab.test/p/1");
        service.origin.serve(&url, reply);
        service.extract(&url, "").assert_failure(status, kind, mentions);
        service.origin.serve(&url, product("Mended"));
        assert!(!service.extract(&url, "").cached(), "{kind}");
    }
    assert!(!service.log().contains("panicked"));
}
