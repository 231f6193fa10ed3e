//! The package directory, in Chromium.

use serde_json::json;
use sitely_e2e::browser::{Browser, ENTER};
use sitely_e2e::deployment::Deployment;
use sitely_e2e::named;
use sitely_e2e::origin::Reply;

use crate::product;
use sitely_e2e::packages::{install, review, shop};

pub const IN_CHROMIUM: crate::Shared = named![the_directory_shows_packages_and_their_text_as_text];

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
