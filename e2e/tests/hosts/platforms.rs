//! A platform's package, on a host that is not among its origins.

use serde_json::json;
use sitely_e2e::deployment::Deployment;
use sitely_e2e::named;
use sitely_e2e::origin::Reply;

pub const TESTS: crate::Shared = named![
    it_reads_any_host_only_when_it_is_named,
    a_tenant_binds_a_host_for_itself,
    a_feed_is_told_apart_by_its_body,
    a_stranger_cannot_make_it_drift_or_go_inward
];

fn product(name: &str) -> Reply {
    Reply::html(format!("<body class=single-product><h1 class=product_title>{name}</h1>"))
}

fn it_reads_any_host_only_when_it_is_named(service: &Deployment) {
    let (member, url) = (service.member(), "https://named-shop.test/product/stool");
    service.origin.serve(url, Reply::redirect("https://www.named-shop.test/product/stool"));
    service.origin.serve("https://www.named-shop.test/product/stool", product("Stool"));
    service.origin.serve("https://named-shop.test/about", Reply::html("<h1>About</h1>"));
    assert_eq!(member.extract(url, "&package=woocommerce").data()["product"]["name"], "Stool");
    assert_eq!(member.extract(url, "").status, 404, "nothing is guessed, even after that");
    member.extract("named-shop.test/about", "&package=woocommerce").assert_failure(
        "error",
        "unexpected_page",
        "single-product",
    );
    member.extract(url, "&package=wikipedia").assert_error(
        400,
        "invalid_option",
        "only its own origins",
    );
    member.extract(url, "&package=magento").assert_error(404, "no_matching_site", "magento");

    let entries = json!([{"url": url, "package": "woocommerce"}, {"url": url, "options": {"package": "woocommerce"}}, {"url": url}]);
    let batch = member.call("POST", "/v1/extract", &json!({"requests": entries}).to_string());
    assert_eq!(
        [0, 1, 2].map(|index| batch.ok()["results"][index]["status"].clone()),
        ["success", "success", "no_matching_site"]
    );
    let mut job =
        json!({"reading": "extract", "options": {"package": "woocommerce"}, "urls": [url]});
    assert_eq!(member.run_job(&job)[0]["data"]["product"]["name"], "Stool");
    job["options"]["package"] = "wikipedia".into();
    member.call("POST", "/v1/jobs", &job.to_string()).assert_error(
        400,
        "invalid_option",
        "wikipedia",
    );

    let gate = service.admin("GET", "/v1/admin/hosts/named-shop.test", "");
    assert!(
        gate.ok()["records"]["recentCalls"].as_u64() > Some(0),
        "it is a stranger's read: {gate:?}"
    );
}

fn a_tenant_binds_a_host_for_itself(service: &Deployment) {
    let [binder, other] = ["binder", "unbound"].map(|id| service.tenant(&json!({"id": id})));
    let (url, route) =
        ("https://bound-shop.test/product/bench", "/v1/admin/bindings/Bound-Shop.test");
    service.origin.serve(url, product("Bench"));
    binder.admin("PUT", route, r#"{"package": "lab"}"#).assert_error(
        400,
        "invalid_option",
        "platform",
    );
    let binding = json!({"host": "bound-shop.test", "package": "woocommerce"});
    assert_eq!(binder.admin("PUT", route, r#"{"package": "woocommerce"}"#).ok(), &binding);
    assert_eq!(binder.admin("GET", "/v1/admin/bindings", "").ok()["bindings"], json!([binding]));
    assert_eq!(binder.extract(url, "").data()["product"]["name"], "Bench");
    assert!(binder.get("/v1/sites/bound-shop.test/product?path=product/bench").cached());
    assert_eq!([other.extract(url, "").status, service.extract(url, "").status], [404, 404]);
    assert_eq!(
        [binder.admin("DELETE", route, "").status, binder.extract(url, "").status],
        [204, 404]
    );
    binder.admin("DELETE", route, "").assert_error(404, "unknown_binding", "bound-shop.test");
}

fn a_feed_is_told_apart_by_its_body(service: &Deployment) {
    for (path, format, content_type, body) in [
        (
            "",
            "rss",
            "text/html",
            "<rss><channel><title>T</title><item><title>One</title></item></channel></rss>",
        ),
        (
            "a.json?x=1",
            "atom",
            "application/json",
            "<feed xmlns='http://www.w3.org/2005/Atom'><title>T</title><entry><title>One</title></entry></feed>",
        ),
        (
            "b/feed.xml",
            "json",
            "application/xml",
            "\u{feff} {\"version\": \"https://jsonfeed.org/version/1\", \"title\": \"T\", \"items\": [{\"title\": \"One\"}]}",
        ),
    ] {
        let url = format!("https://{format}-feed.test/{path}");
        service
            .origin
            .serve(&url, Reply::status(200).header("content-type", content_type).body(body));
        let data = service.extract(&url, "&package=feed").data().clone();
        assert_eq!(
            [&data["feed"]["format"], &data["feed"]["title"], &data["entries"][0]["title"]],
            [format, "T", "One"]
        );
    }
    service.origin.serve("https://json-feed.test/api", Reply::json(json!({"items": []})));
    service.extract("json-feed.test/api", "&package=feed").assert_failure(
        "error",
        "unexpected_page",
        "feed",
    );
}

fn a_stranger_cannot_make_it_drift_or_go_inward(service: &Deployment) {
    for number in 0..20 {
        let url = format!("https://no-shop{number}.test/products/a");
        service.origin.serve(&url, Reply::html("<h1>No shop</h1>"));
        service.extract(&url, "&package=shopify").assert_failure(
            "error",
            "unexpected_page",
            "product",
        );
    }
    assert_eq!(service.get("/v1/sites/shopify").ok()["status"], "unverified");
    service.origin.serve("https://inward-feed.test/", Reply::redirect("http://feed.internal/"));
    for url in ["inward-feed.test", "http://feed.internal/"] {
        service.extract(url, "&package=feed").assert_failure("error", "url_refused", "private");
    }
}
