//! What has to be unexpired when a test opens it. The release writes it on a clock set far ahead, so that even
//! an open breaker's 30 seconds lie in every test's future. A test cannot fetch from these sites: their gates'
//! next tokens are as far off.

use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};
use sitely_e2e::deployment::{Deployment, Member};
use sitely_e2e::origin::Reply;
use sitely_e2e::packages::review;

use crate::release::{Release, upload};

pub const TIME: &str = "2100-01-01 12:00";
pub const USAGE: &str = "/v1/usage?from=2100-01-01&to=2100-01-01";

/// Returns the keys and secrets that were shown once.
pub fn write(service: &mut Deployment, release: &Release) -> Value {
    service.key = service.sign_up();
    let operator = service.member();
    let team = service.tenant(&json!({
        "id": "team",
        "hostnames": ["api.team.test"],
        "sites": ["shop"],
        "public": true,
        "corsOrigins": ["https://app.team.test"],
        "rateLimitPerMinute": 5000,
    }));
    service.tenant(&json!({"id": "deleted"}));
    assert_eq!(service.admin("DELETE", "/v1/admin/tenants/deleted", "").status, 204);

    package_with_history(&team, release);
    cache_rows(&operator, release);
    records(service);
    failing_host(&operator, release);
    let signed = json!({"path": "/v1/extract?url=shop.test/p/hot", "expiresIn": 3600});
    let signed = team.call("POST", "/v1/auth/sign", &signed.to_string()).field("url");
    let removed_key = removed_key(&team);
    assert_ne!(team.get(USAGE).ok()["totals"]["requests"], 0);
    let (uncollected_key, exhausted_key) = (uncollected_usage(&team), exhausted_budget(service));

    // Last, since the native server would sweep it after a minute.
    operator.extract("shop.test/p/gone", "").assert_failure("error", "not_found", "404");
    // A Durable Object stores an account three seconds after it changes.
    sleep(Duration::from_secs(5));
    json!({
        "operatorKey": operator.key,
        "teamKey": team.key,
        "teamSecret": team.secret,
        "removedKey": removed_key,
        "uncollectedKey": uncollected_key,
        "exhaustedKey": exhausted_key,
        "signedUrl": signed.strip_prefix("https://sitely.test").unwrap(),
    })
}

/// A tenant's own package: rolled back to a reviewed version, and with a cached page.
fn package_with_history(team: &Member<'_>, release: &Release) {
    for version in ["1.0.0", "1.1.0"] {
        upload(team, "articles", &release.template(version));
    }
    review(team, "articles/1.0.0", &json!({"status": "verified", "identityBucket": "gray"})).ok();
    review(team, "articles/1.0.0", &json!({"active": true})).ok();
    review(team, "articles/1.1.0", &json!({"status": "removed", "reason": "A mistake"})).ok();
    let url = "https://example.com/articles/tides";
    let page = "<article class=post><h1>Tides</h1><time datetime=2020-02-03></time></article>";
    team.service.origin.serve(url, Reply::html(page));
    team.extract(url, "").data();
}

/// Pages with their drift samples, the site's robots.txt, and a report.
fn cache_rows(operator: &Member<'_>, release: &Release) {
    let origin = &operator.service.origin;
    release.install_shop(operator, "shop", "fields.price = { css = '.price', presence = 0.5 }");
    origin
        .serve("https://shop.test/robots.txt", Reply::html("User-agent: *\nDisallow: /p/private"));
    for (id, page) in [
        ("hot", "<main><h1>Kettle</h1><p class=price>12</main>"),
        ("cold", "<main><h1>Pan</h1></main>"),
    ] {
        let url = format!("https://shop.test/p/{id}");
        origin.serve(&url, Reply::html(page).header("etag", &format!("\"{id}\"")));
        operator.extract(&url, "").data();
    }
    let report = json!({"url": "shop.test/p/cold", "field": "price", "note": "It has one"});
    assert_eq!(operator.call("POST", "/v1/sites/shop/reports", &report.to_string()).status, 202);
}

fn records(service: &Deployment) {
    for name in ["hot", "cold", "copy"] {
        let url = format!("https://cards.test/{name}");
        let canonical = if name == "copy" { "original" } else { name };
        let page = format!(
            "<!doctype html><title>The {name} card</title><link rel=canonical href=/{canonical}>
            <meta name=description content='About it'><meta name=author content='A. Writer'>"
        );
        service.origin.serve(&url, Reply::html(page));
        service.record(&url).ok();
    }
}

/// Its breaker is open, and its lane for records is paused.
fn failing_host(operator: &Member<'_>, release: &Release) {
    let service = operator.service;
    release.install_shop(operator, "failing", "");
    service.origin.serve("https://failing.test/", Reply::status(429).header("retry-after", "3600"));
    service.record("https://failing.test/");
    service.origin.serve("https://failing.test/p/1", Reply::status(403));
    let is_open =
        || operator.extract("failing.test/p/1", "").json["error"]["kind"] == "circuit_open";
    assert!((0..10).any(|_| is_open()));
}

/// Also leaves a labelled key.
fn removed_key(team: &Member<'_>) -> String {
    let [_, removed] = ["Laptop", "Lost"]
        .map(|label| team.call("POST", "/v1/auth/keys", &json!({"label": label}).to_string()));
    let holder = Member { key: removed.field("apiKey"), ..team.clone() };
    holder.extract("shop.test/p/hot", "").data();
    let path = format!("/v1/auth/keys/{}", removed.field("keyId"));
    assert_eq!(team.call("DELETE", &path, "").status, 204);
    holder.key
}

/// Three hits and an error, which nobody asks the usage of.
fn uncollected_usage(team: &Member<'_>) -> String {
    let consumer = Member::sign_up(team.service, team.prefix.clone(), team.secret.clone());
    for _ in 0..3 {
        assert!(consumer.extract("shop.test/p/hot", "").cached());
    }
    assert_eq!(consumer.extract("shop.test/p/hot", "&maxAge=never").status, 400);
    consumer.key
}

fn exhausted_budget(service: &Deployment) -> String {
    let consumer = service.tenant(&json!({"id": "frugal", "rateLimitPerMinute": 1}));
    assert_eq!([(); 2].map(|()| consumer.get("/v1/schemas").status), [200, 429]);
    consumer.key
}
