//! What goes wrong for one URL or one caller, and how far it spreads.

use std::time::Duration;

use serde_json::json;
use sitely_e2e::deployment::{Deployment, Member};
use sitely_e2e::named;
use sitely_e2e::origin::Reply;
use sitely_e2e::packages::{install, shop};

use crate::product;

pub const TESTS: crate::Shared = named![
    one_failing_url_fails_alone,
    failing_urls_open_the_breaker_for_their_tenant_until_a_good_one_fails_too,
    a_5xx_backs_off_its_url_and_the_operator_can_reset_the_host,
    what_a_tenants_package_draws_backs_off_no_one_else,
    ports_that_a_stranger_names_open_no_breaker,
    a_429_is_heard_in_every_lane,
    a_strangers_429_pauses_the_others_briefly,
    a_robots_txt_that_is_throttled_or_challenged_is_unreachable,
];

fn tenants<'s>(service: &'s Deployment, name: &str) -> [Member<'s>; 2] {
    ["careless", "careful"].map(|kind| service.tenant(&json!({"id": format!("{kind}-{name}")})))
}

fn one_failing_url_fails_alone(service: &Deployment) {
    let ([careless, careful], bad) = (tenants(service, "alone"), "https://alone.lab.test/p/bad");
    service.origin.serve_under("https://alone.lab.test/p/", product("Good"));
    service.origin.serve(bad, Reply::status(500));
    for id in 0..10 {
        careless.extract(bad, "").assert_failure("error", "transient", "alone.lab.test");
        careful.extract(&format!("alone.lab.test/p/{id}"), "").data();
    }
    careless.extract("alone.lab.test/p/own", "").data();
    assert!(service.origin.visits(bad).len() <= 7, "the URL itself is backed off");
}

fn failing_urls_open_the_breaker_for_their_tenant_until_a_good_one_fails_too(service: &Deployment) {
    let ([careless, careful], url) =
        (tenants(service, "breaker"), |id| format!("https://breaker.lab.test/p/{id}"));
    service.origin.serve_under(&url("good"), product("Good"));
    service.origin.serve_under(&url("bad"), Reply::status(500).header("retry-after", "60"));
    for id in ["bad1", "bad2", "bad3", "bad4"] {
        careless.extract(&url(id), "").assert_failure("error", "transient", "500");
    }
    careless.extract(&url("good1"), "").assert_failure("error", "circuit_open", "breaker.lab.test");
    careful.extract(&url("good1"), "").data();

    service.origin.serve_under(&url("good"), Reply::status(500).header("retry-after", "60"));
    assert_eq!(careful.extract(&url("good1"), "&fresh=true").json["status"], "stale");
    service.extract(&url("good2"), "").assert_failure("error", "circuit_open", "breaker.lab.test");
}

fn a_5xx_backs_off_its_url_and_the_operator_can_reset_the_host(service: &Deployment) {
    let (url, host) = ("https://closed.lab.test/p/1", "/v1/admin/hosts/closed.lab.test");
    service.origin.serve_under("https://closed.lab.test/p/", product("Open"));
    service.origin.serve(url, Reply::status(503).header("retry-after", "3600"));
    for _ in 0..2 {
        let answer = service.extract(url, "");
        answer.assert_failure("error", "transient", "closed.lab.test");
        assert!(answer.json["error"]["retryAfter"].as_u64().unwrap() > 3500);
    }
    assert_eq!(service.origin.visits(url).len(), 1);
    service.extract("closed.lab.test/p/2", "").data();

    service.origin.serve(url, product("Back"));
    let [tenant, _] = tenants(service, "reset");
    tenant.admin("DELETE", host, "").assert_error(403, "invalid_admin_secret", "operator");
    assert_eq!(service.admin("DELETE", host, "").ok()["breaker"], "closed");
    assert_eq!(service.extract(url, "").data()["product"]["name"], "Back");
}

fn what_a_tenants_package_draws_backs_off_no_one_else(service: &Deployment) {
    let ([careless, careful], url) = (tenants(service, "drawn"), "https://drawn.test/p/1");
    install(&careless, &shop("drawn", "1.0.0", ""));
    service.origin.serve(url, Reply::status(503).header("retry-after", "3600"));
    careless.extract(url, "").assert_failure("error", "transient", "503");
    service.origin.serve(url, product("Fine"));
    careful.get(&crate::content::path(url, "")).data();
}

fn ports_that_a_stranger_names_open_no_breaker(service: &Deployment) {
    service.origin.serve_under("https://ports.lab.test/p/", product("Good"));
    for origin in
        ["https://ports.lab.test:8080", "https://ports.lab.test:8443", "http://ports.lab.test"]
    {
        service.origin.serve_under(&format!("{origin}/"), Reply::status(500));
        service.record(&format!("{origin}/p/1"));
    }
    service.extract("ports.lab.test/p/1", "").data();
}

fn a_429_is_heard_in_every_lane(service: &Deployment) {
    let [careless, careful] = tenants(service, "heard");
    service.origin.serve_under("https://heard.lab.test/p/", product("Later"));
    service
        .origin
        .serve("https://heard.lab.test/p/1", Reply::status(429).header("retry-after", "600"));
    careless.extract("heard.lab.test/p/1", "").assert_failure(
        "rate_limited",
        "rate_limited",
        "429",
    );
    careful.extract("heard.lab.test/p/2", "").assert_failure(
        "rate_limited",
        "rate_limited",
        "heard",
    );
    service.record("heard.lab.test/p/3").assert_error(429, "rate_limited", "heard");
    assert_eq!(service.origin.visits("https://heard.lab.test/p/").len(), 1);

    service.admin("DELETE", "/v1/admin/hosts/heard.lab.test", "").ok();
    careful.extract("heard.lab.test/p/2", "").data();
}

fn a_strangers_429_pauses_the_others_briefly(service: &Deployment) {
    let (throttled, page) = ("https://briefly.lab.test/throttled", "https://briefly.lab.test/p/1");
    service.origin.serve(throttled, Reply::status(429).header("retry-after", "3600"));
    service.origin.serve(page, product("Soon"));
    service.record(throttled);
    service.extract(page, "").data();
    let pause =
        service.origin.visits(page)[0].started - service.origin.visits(throttled)[0].started;
    assert!((Duration::from_millis(9900)..Duration::from_secs(13)).contains(&pause), "{pause:?}");
    service.record("briefly.lab.test/other").assert_error(429, "rate_limited", "briefly");
}

fn a_robots_txt_that_is_throttled_or_challenged_is_unreachable(service: &Deployment) {
    let challenge = Reply::status(403).header("cf-mitigated", "challenge");
    for (name, reply) in [("throttled", Reply::status(429)), ("challenged", challenge)] {
        let (site, robots) = (format!("https://{name}-robots.lab.test"), "robots.txt");
        service.origin.serve(&format!("{site}/{robots}"), reply);
        service.extract(&format!("{site}/p/1"), "").assert_failure(
            "error",
            "robots_unreachable",
            robots,
        );
        (2..12).for_each(|id| _ = service.extract(&format!("{site}/p/{id}"), ""));
        assert!(service.origin.visits(&format!("{site}/{robots}")).len() <= 7);

        service
            .origin
            .serve(&format!("{site}/{robots}"), Reply::html("User-agent: *\nDisallow: /p/"));
        service.admin("DELETE", &format!("/v1/admin/hosts/{name}-robots.lab.test"), "").ok();
        assert_eq!(
            service.extract(&format!("{site}/p/1"), "").json["status"],
            "forbidden_by_robots"
        );
        assert!(service.origin.visits(&format!("{site}/p/")).is_empty());
    }
}
