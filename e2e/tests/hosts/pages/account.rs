//! What someone who has signed in can do, in Chromium.

use std::process::Command;

use serde_json::json;
use sitely_e2e::browser::Browser;
use sitely_e2e::deployment::Deployment;
use sitely_e2e::named;
use sitely_e2e::origin::Reply;
use sitely_e2e::packages::{install, shop};
use xtask::shell::{command, output};
use xtask::toolchain::Toolchain;

use super::sessions::signed_in;
use crate::{product, product_html, titled};

pub const IN_CHROMIUM: crate::Shared = named![
    try_each_reading_and_copy_its_request,
    start_follow_and_download_a_job,
    watch_a_page_and_see_what_changed,
    manage_keys_and_see_usage,
];

fn go_to(browser: &Browser, page: &str) {
    browser.follow(&format!(".account a[href$='/c/{page}']"));
}

fn try_each_reading_and_copy_its_request(service: &Deployment) {
    let member = service.tenant(&json!({"id": "trying"}));
    install(&member, &shop("tried", "1.0.0", ""));
    service.origin.serve(
        "https://tried.test/p/1",
        Reply::html(product_html("Kettle &lt;b&gt;") + "<title>Kettle</title>"),
    );
    let browser = signed_in(&member);
    for (reading, shows) in [
        ("record", r#""title": "Kettle""#),
        ("content", "# Kettle"),
        ("extract", r#""name": "Kettle <b>""#),
    ] {
        browser.fill("[name=url]", "tried.test/p/1");
        browser.click(&format!("[value={reading}]"));
        browser.follow("main button");
        assert!(browser.text("#result").contains(shows), "{}", browser.text("#result"));
    }
    browser.check_layouts("try");
    let node = Toolchain::default().with_node().unwrap().command("node").unwrap();
    let runners: [(&str, Command, &[&str]); 3] = [
        ("curl", command("sh"), &["-c"]),
        ("typescript", node, &["--input-type=module", "-e"]),
        ("python", command("python3"), &["-c"]),
    ];
    for (language, mut runner, flags) in runners {
        let code =
            browser.evaluate(&format!("document.querySelector('#{language} pre').textContent"));
        let printed = output(
            runner
                .args(flags)
                .arg(code.as_str().unwrap())
                .env("SITELY_KEY", &member.key)
                .env("no_proxy", "*"),
        );
        assert!(printed.is_some_and(|text| text.contains("success")), "{language}");
    }
    browser.fill("[name=url]", "unpackaged.test/p/1");
    browser.follow("main button");
    assert!(browser.text(".alert").contains("needs a site package"));
}

fn start_follow_and_download_a_job(service: &Deployment) {
    service.origin.serve_under("https://pasted.test/p", titled("Pasted", "<main><p>Some words"));
    let (member, folder) = (service.member(), tempfile::tempdir().unwrap());
    let browser = signed_in(&member);
    go_to(&browser, "jobs");
    browser.follow("main button");
    assert!(browser.text(".alert").contains("paste some URLs"));
    browser.fill("textarea", "pasted.test/p1\n\nnot a url\nhttps://pasted.test/p2");
    browser.follow("main button");
    let id = member.get("/v1/jobs").ok()["jobs"][0]["id"].as_str().unwrap().to_owned();
    service.work_until(|| member.get(&format!("/v1/jobs/{id}")).ok()["status"] == "done");
    // The page has to get there by itself.
    browser.text("#job .done");
    assert!(
        browser.text("#job").contains("2 read and 1 failed, of 3")
            && browser.text("#results").contains("not a url")
    );
    browser.check_layouts("job");

    let cookie = format!("sitely_session={}", browser.cookies()[0]["value"].as_str().unwrap());
    let link = browser.evaluate("document.querySelector('a[href$=csv]').getAttribute('href')");
    let file = service.send("GET", link.as_str().unwrap(), &[("cookie", &cookie)], "");
    assert!(file.header("content-disposition").starts_with("attachment"));
    assert_eq!(file.text().matches("Some words").count(), 2, "{}", file.text());

    let rows: String =
        (0..200).map(|number| format!("Page {number};https://pasted.test/p{number}\r\n")).collect();
    let path = folder.path().join("Links.CSV");
    std::fs::write(&path, format!("\u{feff}name;url\r\n{rows}")).unwrap();
    go_to(&browser, "jobs");
    browser.check_layouts("jobs");
    browser.fill("[type=file]", path.to_str().unwrap());
    browser.follow("main button");
    browser.follow("a[href$='paused=1']");
    assert_eq!(browser.text("h1"), "A list of 200 URLs");
    browser.follow("[action$=cancel] button");
    browser.text("#job .cancelled");
    browser.click(".confirm summary");
    browser.follow(".danger");
    assert_eq!(browser.evaluate("document.querySelectorAll('#jobs li').length"), 1);
}

fn watch_a_page_and_see_what_changed(service: &Deployment) {
    let (member, url) = (service.tenant(&json!({"id": "watching"})), "https://eyed.test/p/1");
    install(&member, &shop("eyed", "1.0.0", ""));
    service.origin.serve(url, product("Kettle"));
    let browser = signed_in(&member);
    go_to(&browser, "watches");
    browser.fill("[name=url]", url);
    browser.click("[value=extract]");
    browser.follow("main button");
    assert!(browser.text("#changes").contains("Nothing"));
    service.origin.serve(url, product("Steel kettle"));
    browser.follow("[action$=check] button");
    assert_eq!(
        ["dt", "del", "ins"].map(|part| browser.text(&format!("#changes {part}"))),
        ["item.name", "Kettle", "Steel kettle"]
    );
    browser.check_layouts("watch");
    go_to(&browser, "watches");
    browser.check_layouts("watches");
    browser.follow("#watches a");
    browser.click(".confirm summary");
    browser.follow(".danger");
    assert!(browser.text("#watches").contains("none yet"));
}

fn manage_keys_and_see_usage(service: &Deployment) {
    let member = service.member();
    service.origin.serve("https://counted.test/", titled("Counted", "<p>Some words"));
    (0..5).for_each(|_| _ = member.get("/v1/content?url=counted.test").data());
    member.get("/v1/content?url=");
    let browser = signed_in(&member);
    go_to(&browser, "usage");
    assert_eq!(
        browser.evaluate("[...document.querySelectorAll('#totals dd')].map(own => +own.innerText)"),
        json!([6, 4, 1, 1])
    );
    assert_eq!(
        browser.evaluate("Math.round(document.querySelector('rect.hits').height.baseVal.value)"),
        67
    );
    browser.check_layouts("usage");

    go_to(&browser, "keys");
    browser.fill("[name=label]", "<b>staging</b>");
    browser.follow(".fields button");
    let bearer = format!("Bearer {}", browser.text("#new-key pre"));
    let status = || service.send("GET", "/v1/auth/keys", &[("authorization", &bearer)], "").status;
    assert!(status() == 200 && browser.text("#keys").contains("<b>staging</b>"));
    browser.check_layouts("keys");
    for _ in 0..2 {
        browser.click("#keys li:last-child summary");
        browser.follow("#keys li:last-child .danger");
        assert_eq!(status(), 401);
    }
    browser.text("#signin");
}
