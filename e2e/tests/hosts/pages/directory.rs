//! The package directory, in Chromium.

use serde_json::json;
use sitely_e2e::browser::{Browser, ENTER};
use sitely_e2e::deployment::Deployment;
use sitely_e2e::named;
use sitely_e2e::origin::Reply;

use super::sessions::signed_in;
use crate::product;
use sitely_e2e::packages::{install, review, shop};

pub const IN_CHROMIUM: crate::Shared = named![
    the_directory_shows_packages_and_their_text_as_text,
    a_package_is_found_and_its_request_works,
    drift_at_one_url_shows_at_a_glance
];

const HOSTILE: &str = "</title><b id=injected>bold</b><script>document.title=1</script>";

fn the_directory_shows_packages_and_their_text_as_text(service: &Deployment) {
    let operator = service.member();
    let fields = format!(
        "description = '{HOSTILE}'
        fields.price = {{ css = '.price', presence = 0.9 }}
        fields.colour = {{ css = '.colour', presence = 0.3 }}"
    );
    for version in ["1.0.0", "1.0.1"] {
        let named = format!("'Shown {HOSTILE}'\ndescription = '{HOSTILE}'");
        install(&operator, &shop("shown", version, &fields).replace("\"Shop\"", &named));
    }
    review(&operator, "shown/1.0.0", &json!({"status": "removed", "reason": HOSTILE})).ok();
    review(&operator, "shown/1.0.1", &json!({"status": "verified", "identityBucket": "reputable"}))
        .ok();
    for id in 0..4 {
        let url = format!("https://shown.test/p/{id}");
        let coloured = Reply::html("<main><h1>Pan</h1><p class=colour>Red</main>");
        service.origin.serve(&url, if id == 0 { coloured } else { product("Kettle") });
        service.extract(&url, "").data();
    }

    let browser = Browser::start(&service.origin);
    let is_text = || {
        assert!(browser.text("main").contains(HOSTILE));
        assert_eq!(browser.evaluate("document.querySelectorAll('#injected, script, b').length"), 0);
    };
    browser.open(&format!("{}/directory", service.url()));
    let link = "a[href$='/directory/shown']";
    assert!(
        ["verified", "reputable"]
            .iter()
            .all(|badge| browser.text(link).to_lowercase().contains(badge))
    );
    is_text();
    browser.check_layouts("directory");
    browser.tab_to(link);
    browser.press(ENTER);
    assert!(browser.text("#presence").contains("75% · declared 90%"));
    assert!(browser.text("#versions").contains(HOSTILE));
    is_text();
    browser.check_layouts("package");

    let request = browser.text("pre.copy");
    let path = request.split('\'').nth(1).unwrap().strip_prefix(service.url()).unwrap();
    service.origin.serve("https://shown.test/p/fixture", product("Copied"));
    assert_eq!(service.get(path).data()["item"]["name"], "Copied");
    browser.open(&format!("{}/directory/stackexchange", service.url()));
    browser.check_layouts("family");
}

fn a_package_is_found_and_its_request_works(service: &Deployment) {
    let (member, tiles) = (
        service.tenant(&json!({"id": "overriding"})),
        "[...document.querySelectorAll('.tile h2')].map(own => own.innerText)",
    );
    let browser = signed_in(&member);
    for search in ["HACKER news", "https://news.ycombinator.com/item?id=1"] {
        browser.follow("nav a[href$='/directory']");
        browser.fill("#q", search);
        browser.follow("[role=search] button");
        assert_eq!(browser.evaluate(tiles), json!(["Hacker News"]));
    }
    browser.click("#badges summary");
    assert!(browser.text("#badges").contains("A reviewer has checked"));
    browser.open(&format!("{}/t/overriding/directory/news.ycombinator.com", service.url()));
    assert_eq!(browser.text("h1"), "Hacker News");

    install(&service.member(), &shop("overridden", "1.0.0", ""));
    install(
        &member,
        &shop("own", "1.0.0", "")
            .replace("own.test", "overridden.test")
            .replace("resources.item", "resources.thing"),
    );
    browser.open(&format!("{}/t/overriding/directory/overridden", service.url()));
    let request = browser.text("pre.copy");
    service.origin.serve("https://overridden.test/p/fixture", product("Copied"));
    let path = request.split('\'').nth(1).unwrap().split_once("/t/overriding").unwrap().1;
    assert_eq!(member.get(path).data()["item"]["name"], "Copied");
}

fn drift_at_one_url_shows_at_a_glance(service: &Deployment) {
    let (member, url) = (service.tenant(&json!({"id": "drifting"})), "https://single.test/p/1");
    install(&member, &shop("single", "1.0.0", "fields.price = { css = '.price', presence = 0.9 }"));
    let is_suspected_after_reading = |_: &i32| {
        member.extract(url, "&fresh=true");
        member.get("/v1/sites/single").field("status") == "drift_suspected"
    };
    service.origin.serve(url, product("Kettle"));
    assert_eq!((0..3).find(is_suspected_after_reading), None);
    service.origin.serve(url, Reply::html("<main><h1>Pan</h1><p class=cost>12</main>"));
    assert!((1..20).find(is_suspected_after_reading).is_some_and(|readings| readings > 10));

    let browser = signed_in(&member);
    let page = format!("{}/t/drifting/directory/single", service.url());
    browser.open(&page);
    let alert = browser.text(".alert");
    assert!(
        ["item.price seems broken on single.test since 20", "1 of 1 sampled page", "--suggest"]
            .iter()
            .all(|part| alert.contains(part)),
        "{alert}"
    );
    service.origin.serve("https://single.test/p/2", product("Kettle"));
    service.origin.serve("https://single.test/p/3", Reply::html("<main><h2>No name</h2></main>"));
    ["2", "3"].iter().for_each(|id| _ = member.extract(&format!("single.test/p/{id}"), ""));
    browser.open(&page);
    assert!(browser.text(".alert .now").contains("1 of 2 sampled pages"));
    assert!(
        browser.text(".suspected").contains("item.price")
            && browser.text("#presence").contains("1 gave no data")
    );
    browser.check_layouts("drift");

    service.origin.serve(url, product("Kettle"));
    assert!(!(0..20).all(|reading| is_suspected_after_reading(&reading)), "it never lapses");
}
