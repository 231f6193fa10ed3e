//! Firecrawl's API, request by request. `client.rs` has the official clients.

use serde_json::json;
use sitely_e2e::deployment::Deployment;
use sitely_e2e::origin::Reply;

pub fn what_is_not_done_is_refused_by_name(service: &Deployment) {
    service.origin.serve(
        "https://refusing.test/robots.txt",
        Reply::html("User-agent: *\nDisallow: /private"),
    );
    service.origin.serve("https://refusing.test/odd", Reply::status(400));
    let url = "refusing.test";
    for (path, body, status, mentions) in [
        ("scrape", json!({"url": url, "actions": [{"type": "click"}]}), 400, "actions"),
        (
            "scrape",
            json!({"url": url, "headers": {"cookie": "a"}, "mobile": true}),
            400,
            r#""headers", "mobile""#,
        ),
        (
            "scrape",
            json!({"url": url, "formats": ["markdown", {"type": "json", "prompt": "x"}]}),
            400,
            "json",
        ),
        ("batch/scrape", json!({"urls": [url], "formats": ["screenshot"]}), 400, "screenshot"),
        ("batch/scrape", json!({"urls": [url, "no"], "ignoreInvalidURLs": false}), 400, "no"),
        ("crawl", json!({"url": url, "ignoreRobotsTxt": true}), 400, "ignoreRobotsTxt"),
        ("crawl", json!({"url": url, "prompt": "all of it"}), 400, "prompt"),
        ("crawl", json!({"url": url, "scrapeOptions": {"waitFor": 500}}), 400, "waitFor"),
        ("map", json!({"url": url, "location": {"country": "DE"}}), 400, "location"),
        ("scrape", json!({"url": "refusing.test/private"}), 403, "robots.txt"),
        ("scrape", json!({"url": "refusing.test/missing"}), 404, "404"),
        ("scrape", json!({"url": "refusing.test/odd"}), 500, "400"),
        ("search", json!({"query": "tides"}), 404, "/v2/search"),
    ] {
        let answer = service.call("POST", &format!("/v2/{path}"), &[], &body.to_string());
        assert!(
            answer.status == status
                && answer.json["success"] == false
                && answer.field("error").contains(mentions),
            "{answer:?}"
        );
    }
    assert_eq!(service.send("POST", "/v2/scrape", &[], "{}").field("code"), "missing_api_key");
}
