//! Checking a link, as HTTP and in Chromium.

use sitely_e2e::browser::{Browser, ENTER};
use sitely_e2e::deployment::{Answer, Deployment, encode};
use sitely_e2e::named;
use sitely_e2e::origin::Reply;

use crate::titled;

pub const TESTS: crate::Shared =
    named![the_form_leads_to_the_record_or_says_why_not, the_deployment_describes_itself];
pub const IN_CHROMIUM: crate::Shared =
    named![paste_see_change_and_read_again, a_pages_text_stays_text];

fn paste(service: &Deployment, text: &str) -> Answer {
    service.send("POST", "/c/sites/add", &[], &format!("url={}", encode(text)))
}

fn the_form_leads_to_the_record_or_says_why_not(service: &Deployment) {
    for (url, title) in [
        ("https://form.test/a?b=1", "Secure"),
        ("http://form.test/a?b=1", "Plain"),
        ("https://form.test/", "Home"),
    ] {
        service.origin.serve(url, titled(title, ""));
    }
    for (typed, location, title) in [
        (" Form.TEST/a?b=1#part ", "/c/sites/form.test/a?b=1", "Secure"),
        ("http://form.test/a?b=1", "/c/sites/http:form.test/a?b=1", "Plain"),
        ("form.test", "/c/sites/form.test/", "Home"),
    ] {
        let answer = paste(service, typed);
        assert_eq!((answer.status, answer.header("location")), (303, location));
        assert!(service.visit(location).text().contains(&format!(">{title}</h1>")), "{location}");
    }
    service.origin.serve("https://broken.form.test/", Reply::status(418));
    for (typed, status, says) in [
        ("", 400, "Paste the address"),
        ("ftp://form.test/a", 400, "only http and https"),
        ("just some words", 400, "no host name"),
        ("http://10.0.0.1/", 400, "private or local"),
        ("broken.form.test", 502, "answered 418"),
    ] {
        let answer = paste(service, typed);
        assert_eq!(answer.status, status, "{typed}");
        assert!(
            answer.text().contains(says) && answer.text().contains(&format!("value=\"{typed}\"")),
            "{}",
            answer.text()
        );
    }
    let unread = service.visit("/c/sites/form.test/unread");
    assert!(unread.status == 404 && unread.text().contains("value=\"https://form.test/unread\""));
    assert!(service.origin.visits("https://form.test/unread").is_empty());
}

fn the_deployment_describes_itself(service: &Deployment) {
    let descriptor = service.visit("/.well-known/opensite.json");
    assert_eq!(
        (&descriptor.ok()["site"]["web"], &descriptor.json["opensite"]),
        (&service.url().into(), &"0.1".into())
    );
    service.origin.serve("https://agent.test/", titled("Agent", ""));
    service.record("agent.test").ok();
    let agent = &service.origin.visits("https://agent.test/").pop().unwrap().headers["user-agent"];
    let policy = agent
        .split_once("(+")
        .unwrap()
        .1
        .trim_end_matches(')')
        .strip_prefix(service.url())
        .unwrap();
    assert!(service.visit(policy).text().contains("User-agent: sitely"));
    let home = service.visit("/");
    assert!(
        home.text().contains("href=\"/c/sites\"") && home.text().contains("/api/v1/sites?url=")
    );
    assert!(home.header("content-security-policy").starts_with("default-src 'none';"));
}

fn paste_see_change_and_read_again(service: &Deployment) {
    let browser = Browser::start(&service.origin);
    browser.screen(1200, 630, "light");
    browser.open(&format!(
        "data:image/svg+xml,{}",
        encode(include_str!("lighthouse.svg")).replace('+', "%20")
    ));
    let picture = Reply::status(200).header("content-type", "image/png").body(browser.picture());
    service.origin.serve("http://tidewatch.test/card.png", picture);
    browser.screen(1280, 800, "light");
    let publish = |title: &str, height: u32| {
        let tags = format!(
            r#"<meta property=og:site_name content=Tidewatch><meta property=og:type content=article><meta property=og:title content="{title}">
            <meta property=og:description content="A winter with the crew who still climb 214 steps each dusk, and what they hear in the fog.">
            <meta property=og:image content=http://tidewatch.test/card.png><meta property=og:image:width content=1200>
            <meta property=og:image:height content={height}><meta name=twitter:card content=summary_large_image><meta name=author content="Tidewatch staff">"#
        );
        service.origin.serve(
            "http://tidewatch.test/stories/last-keepers",
            titled(&format!("{title} | Tidewatch"), &tags),
        );
    };
    publish("The last lighthouse keepers", 600);

    browser.open(service.url());
    browser.check_layouts("home");
    browser.tab_to("nav a[href$='/add']");
    browser.press(ENTER);
    browser.wait_for("document.activeElement.name == 'url'");
    browser.press(&format!(" http://Tidewatch.test/stories/last-keepers#top {ENTER}"));
    for app in ["x", "slack", "imessage", "discord", "linkedin", "whatsapp", "facebook", "google"] {
        assert!(
            browser.text(&format!("#{app} .title")).starts_with("The last lighthouse keepers"),
            "{app}"
        );
    }
    browser.wait_for("document.querySelector('#x .large img').naturalWidth == 1200");
    assert!(
        browser.text("#mended").contains(r#"og:image:height" content="630""#)
            && browser.text("#tags").contains("twitter:card")
    );
    browser.check_layouts("record");

    publish("Keepers of the north light", 630);
    browser.tab_to(".heading button");
    browser.press(ENTER);
    assert_eq!(
        [browser.text("#changes del"), browser.text("#changes ins")],
        ["The last lighthouse keepers", "Keepers of the north light"]
    );
    assert_eq!(browser.text("#slack .title"), "Keepers of the north light");
    assert!(!browser.text("#advice").contains("og:image:height"));
    browser.check_layouts("changed");

    browser.open(&format!("{}/c/sites", service.url()));
    assert!(browser.text("main").contains("Keepers of the north light"));
    browser.check_layouts("index");
    let complaints = browser.complaints();
    assert!(
        !complaints.iter().any(|line| line.contains("Content Security Policy")),
        "{complaints:?}"
    );
}

fn a_pages_text_stays_text(service: &Deployment) {
    let text = "\"'></title></pre><b id=injected>bold</b><script>document.title='ran'</script>";
    let escaped = text.replace('"', "&quot;").replace('<', "&lt;");
    let metas = ["og:title", "og:description", "og:site_name", "author", "keywords", &escaped]
        .map(|key| format!("<meta name=\"{key}\" content=\"{escaped}\">"));
    let links = "<meta property=og:image content='javascript:alert(1)'><link rel=canonical href='javascript:alert(2)'>\
        <meta name=twitter:image content='http://192.168.0.1/a.png'><meta name=twitter:card content=summary>";
    let long = format!("<meta name=long content={}>", "w".repeat(3000));
    service.origin.serve(
        "https://hostile.test/%22%3E%3Cb%3E?q=%27",
        titled(&escaped, &format!("{}{links}{long}", metas.concat())),
    );
    service.origin.serve("https://hostile.test/listed", titled(&escaped, links));
    service.record("hostile.test/listed").ok();
    let record = paste(service, "hostile.test/\"><b>?q='").header("location").to_owned();

    let browser = Browser::start(&service.origin);
    for path in ["/c/sites/hostile.test", &format!("/c/sites/add?url={}", encode(text)), &record] {
        browser.open(&format!("{}{path}", service.url()));
        assert_eq!(
            browser.evaluate(&format!(
                "(document.body.innerText + document.querySelector('#url')?.value).includes({})",
                serde_json::json!(text)
            )),
            true,
            "{path}"
        );
        assert_eq!(
            browser.evaluate("document.querySelectorAll('#injected, script, b').length"),
            0,
            "{path}"
        );
        let addresses = browser.evaluate("[...document.querySelectorAll('[href], [src]')].map(element => element.href ?? element.src)");
        let is_safe = |address: &str| address.starts_with("http") && !address.contains("192.168");
        assert!(
            addresses.as_array().unwrap().iter().all(|address| is_safe(address.as_str().unwrap())),
            "{addresses}"
        );
    }
    browser.check_layouts("hostile");
}
