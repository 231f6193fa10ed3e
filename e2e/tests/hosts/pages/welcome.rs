//! What a newcomer and a site's owner meet, on a deployment with settings of its own.

use serde_json::json;
use sitely_e2e::browser::Browser;
use sitely_e2e::deployment::Deployment;
use sitely_e2e::named;
use sitely_e2e::origin::Reply;
use xtask::Host;

use crate::titled;

pub const IN_CHROMIUM: crate::Separate = named![a_newcomer_and_a_sites_owner_find_their_way];

fn a_newcomer_and_a_sites_owner_find_their_way(host: Host) {
    let settings = [
        ("SIGNUP", "open"),
        ("OPERATOR_NAME", "Tidewatch"),
        ("OPERATOR_CONTACT", "bots@tidewatch.test"),
        ("FETCH_USER_AGENT", "TideBot/2 (+https://tidewatch.test/bot)"),
        ("RATE_LIMIT_PER_IP_PER_MINUTE", "5"),
        ("RATE_LIMIT_PER_KEY_PER_MINUTE", "5"),
    ];
    let service = Deployment::start_keyless(host, &settings);
    let browser = Browser::start(&service.origin);
    browser.open(&format!("{}/bot", service.url()));
    assert!(
        browser.text("#who").contains("Tidewatch (bots@tidewatch.test)")
            && browser.text("#who").contains("TideBot/2")
    );
    browser.check_layouts("bot");
    // What the page tells an owner to publish has to work as it stands.
    for (site, path, section) in
        [("stopped", "robots.txt", "#stop"), ("unlisted", ".well-known/opensite.json", "#index")]
    {
        service.origin.serve(
            &format!("https://{site}.test/{path}"),
            Reply::status(200).body(browser.text(&format!("{section} pre"))),
        );
        service.origin.serve(&format!("https://{site}.test/page"), titled("Private", ""));
        assert_eq!(service.record(&format!("{site}.test/page")).ok()["status"], "blocked");
        assert!(service.origin.visits(&format!("https://{site}.test/page")).is_empty());
    }

    browser.follow("nav a[href$='/c/api']");
    let document = service.visit("/openapi.json").ok().clone();
    assert_eq!(browser.evaluate("document.querySelectorAll('dt a').length > 50"), json!(true));
    browser.check_layouts("reference");
    browser.follow("a[href$='/createJob']");
    assert!(browser.text("main").contains("Idempotency-Key"));
    browser.check_layouts("operation");
    browser.follow("a[href$='/Crawl']");
    let keys = document["components"]["schemas"]["Crawl"]["properties"].as_object().unwrap();
    assert!(keys.keys().all(|key| browser.text("dl").contains(key)));

    browser.follow(".brand");
    browser.fill("#key [name=email]", "newcomer@example.com");
    browser.follow("#key button");
    assert!(browser.text("#new-key pre").starts_with("sitely_sk_"));
    browser.follow(".more a");
    for _ in 0..10 {
        browser.follow(".account a[href$='/c/jobs']");
        assert_eq!(browser.text("h1"), "Jobs");
    }

    let views = (0..1000).take_while(|_| service.visit("/c/sites").status == 200).count();
    assert!((80..1000).contains(&views), "{views} views, of 100 a minute");
}
