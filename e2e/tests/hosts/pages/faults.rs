//! The cards' pages when something is wrong, in Chromium.

use sitely_e2e::browser::Browser;
use sitely_e2e::deployment::Deployment;
use sitely_e2e::named;
use sitely_e2e::origin::Reply;

use crate::titled;

pub const IN_CHROMIUM: crate::Shared = named![
    all_advice_comes_at_once_and_mending_shows,
    a_picture_that_cannot_be_had_is_not_drawn,
    an_unreadable_link_gets_a_cause_and_a_next_step,
    a_good_record_outlasts_a_failure_and_a_challenge,
    addresses_are_taken_listed_and_shown_as_people_expect,
];

fn check(service: &Deployment, browser: &Browser, typed: &str) {
    browser.open(&format!("{}/c/sites/add", service.url()));
    browser
        .evaluate(&format!("document.querySelector('#url').value = {}", serde_json::json!(typed)));
    browser.follow(".paste button");
}

fn read_again(browser: &Browser) {
    browser.follow(".heading button");
}

fn count(browser: &Browser, selector: &str) -> u64 {
    browser.evaluate(&format!("document.querySelectorAll(`{selector}`).length")).as_u64().unwrap()
}

fn all_advice_comes_at_once_and_mending_shows(service: &Deployment) {
    let (browser, url, picture) =
        (Browser::start(&service.origin), "https://faulty.test/a", "https://faulty.test/card.gif");
    let tags = "<meta property=og:title content='Salt &amp;amp; tide'><meta property=og:image content=/card.gif><link rel=canonical href=/other>";
    service.origin.serve(url, titled("Salt", tags));
    service.origin.serve(picture, Reply::gif(210, 210));
    check(service, &browser, url);
    let advice = browser.text("#advice");
    for fault in [
        "escaped twice",
        "relative address",
        "no description",
        "210×210",
        "rel=canonical points to",
    ] {
        assert!(advice.contains(fault), "{fault}: {advice}");
    }
    assert_eq!(count(&browser, "#advice pre"), 1);

    let mended = browser
        .text("#mended pre")
        .replace("https://…/card.png", picture)
        .replace('…', "About salt");
    service.origin.serve(url, Reply::html(mended));
    read_again(&browser);
    assert!(browser.text("#advice").contains("210×210"));
    service.origin.serve(picture, Reply::gif(1200, 630));
    for _ in 0..2 {
        read_again(&browser);
        assert!(
            browser.text("#changes").contains("mended")
                && browser.text("#changes ins") == "1200×630"
        );
    }
    assert!(
        browser.text("#advice").contains("Nothing to mend")
            && browser.text("#changes").contains("Nothing more")
    );
}

fn a_picture_that_cannot_be_had_is_not_drawn(service: &Deployment) {
    let browser = Browser::start(&service.origin);
    service.origin.serve("https://failing.pictures.test/a.png", Reply::status(500));
    service.origin.serve_under("https://dead.pictures.test/", Reply::status(530));
    for (number, (picture, reason)) in [
        ("http://localhost:3000/a.png", "not on the public web"),
        ("https://dead.pictures.test/a.png", "cannot be reached"),
        ("https://failing.pictures.test/a.png", "500"),
    ]
    .into_iter()
    .enumerate()
    {
        let url = format!("https://pictures.test/{number}");
        service.origin.serve(&url, titled("Tides", &format!("<meta property=og:title content=Tides><meta property=og:image content={picture}>")));
        check(service, &browser, &url);
        assert_eq!(count(&browser, "#cards .picture"), 0, "{picture}");
        assert!(browser.text("#slack .fault").contains(reason), "{}", browser.text("#slack"));
    }
    browser.check_layouts("no-picture");
}

fn an_unreadable_link_gets_a_cause_and_a_next_step(service: &Deployment) {
    let browser = Browser::start(&service.origin);
    service.origin.serve_under("https://dead.test/", Reply::status(530));
    service.origin.serve("https://looping.test/a", Reply::redirect("/a"));
    service.origin.serve(
        "https://closed.test/robots.txt",
        Reply::status(200).body("User-agent: *\nDisallow: /"),
    );
    for (url, cause, step) in [
        ("https://dead.test/", "The site cannot be reached", "Check the spelling"),
        ("looping.test/a", "never arrives", "Look for a loop"),
        ("localhost:3000/a", "not a public one", "tunnel"),
        ("closed.test/a", "asks robots not to read", "Allow: /"),
    ] {
        check(service, &browser, url);
        let alert = browser.text(".alert");
        assert!(
            alert.contains(cause) && alert.contains(step) && !alert.contains("FETCH_"),
            "{alert}"
        );
        assert_eq!(alert.contains("robots"), url.contains("closed"), "{alert}");
    }
    browser.check_layouts("blocked");
    let script = format!(
        "<script>{}</script><meta property=og:title content=Late>",
        "void 0;".repeat(400_000)
    );
    service.origin.serve("https://scripted.test/", titled("Early", &script));
    check(service, &browser, "scripted.test");
    let advice = browser.text("#advice");
    assert!(advice.contains("past 2 MiB") && !advice.contains("names no picture"), "{advice}");
}

fn a_good_record_outlasts_a_failure_and_a_challenge(service: &Deployment) {
    let browser = Browser::start(&service.origin);
    for (site, reply, says, stays) in [
        ("teapot", Reply::status(418), "answered 418", true),
        (
            "challenging",
            Reply::status(403).header("cf-mitigated", "challenge"),
            "proof of a human",
            true,
        ),
        ("deleted", Reply::status(410), "no page at this address", false),
        ("refusing", Reply::status(403), "The site refused", false),
    ] {
        let url = format!("https://{site}.kept.test/a");
        service.origin.serve(&url, titled("Good", ""));
        check(service, &browser, &url);
        service.origin.serve(&url, reply);
        read_again(&browser);
        assert!(browser.text(".alert").contains(says), "{}", browser.text(".alert"));
        assert_eq!(
            [count(&browser, ".alert.kept"), count(&browser, "#cards")],
            [u64::from(stays); 2],
            "{site}"
        );
    }
    let url = "https://teapot.kept.test/a";
    browser.open(&format!("{}/c/sites/teapot.kept.test/a", service.url()));
    browser.check_layouts("kept");
    service.origin.serve(url, titled("Good", ""));
    read_again(&browser);
    assert_eq!(count(&browser, ".alert"), 0);
}

fn addresses_are_taken_listed_and_shown_as_people_expect(service: &Deployment) {
    let (browser, title) = (Browser::start(&service.origin), "iPhone הטלפון החדש הגיע לישראל!");
    let tags =
        "<meta charset=utf-8><link rel=canonical href='https://xn--mnchen-3ya.test/caf%c3%a9'>";
    service.origin.serve_under("https://xn--mnchen-3ya.test/caf", titled(title, tags));
    for typed in [
        "\u{200e}münchen.test/café?ref=secret\u{200b} ",
        "\u{a0}https://münchen.test/café?si=secret\u{202c}",
    ] {
        check(service, &browser, typed);
        assert!(browser.text(".address").starts_with("https://münchen.test/café?"));
    }
    assert!(!browser.text("#advice").contains("canonical points"));
    assert_eq!(
        browser.evaluate("getComputedStyle(document.querySelector('#google .title')).direction"),
        "rtl"
    );
    browser.open(&format!("{}/c/sites/münchen.test/", service.url()));
    assert_eq!([browser.text("h1"), browser.text(".records .path")], ["münchen.test", "/café"]);
    assert_eq!(service.listed("xn--mnchen-3ya.test", 1), ["https://xn--mnchen-3ya.test/caf%C3%A9"]);
    browser.follow(".records a");
    assert_eq!(browser.text("h1"), title);
    assert_eq!(browser.evaluate("document.body.innerHTML.includes('secret')"), false);

    service.origin.serve_under("https://plain.test/", Reply::status(530));
    service.origin.serve("http://plain.test/", titled("Plain", ""));
    check(service, &browser, "plain.test");
    assert_eq!(browser.text("h1"), "Plain");
    browser.open(&format!("{}/c/sites/plain.test/", service.url()));
    browser.follow("#json p a");
    assert!(browser.text("body").contains(r#""url":"http://plain.test/""#));
}
