//! What a session's cookie opens, and what it does not.

use serde_json::json;
use sitely_e2e::browser::{Browser, ENTER};
use sitely_e2e::deployment::{Answer, Deployment, Member, encode};
use sitely_e2e::named;
use sitely_e2e::origin::Reply;

pub const TESTS: crate::Shared =
    named![a_cookie_opens_its_own_tenants_pages_and_no_more, signing_in_leads_only_to_a_page_here];
pub const IN_CHROMIUM: crate::Shared =
    named![sign_in_and_out_by_keyboard, another_sites_form_does_nothing];

/// A browser that has signed in as this member.
pub fn signed_in(member: &Member<'_>) -> Browser {
    let browser = Browser::start(&member.service.origin);
    browser.open(&format!("{}{}/c/signin", member.service.url(), member.prefix));
    browser.fill("[name=key]", &member.key);
    browser.follow("#signin button");
    browser
}

fn sign_in(member: &Member<'_>, headers: &[(&str, &str)], next: &str) -> Answer {
    let form =
        format!("key={}&next={}", encode(&format!(" Bearer \"{}\"\n", member.key)), encode(next));
    member.service.send("POST", &format!("{}/c/signin", member.prefix), headers, &form)
}

fn a_cookie_opens_its_own_tenants_pages_and_no_more(service: &Deployment) {
    let [one, other] = ["cookie-one", "cookie-other"].map(|id| service.tenant(&json!({"id": id})));
    let set = sign_in(&one, &[], "").header("set-cookie").to_owned();
    assert!(
        set.ends_with("; Path=/t/cookie-one; Max-Age=2592000; HttpOnly; SameSite=Lax")
            && !set.contains(&one.key),
        "{set}"
    );
    // As behind a proxy. `wrangler dev` would put its own scheme back on its own host.
    let over_https =
        sign_in(&one, &[("origin", "https://proxy.test"), ("sec-fetch-site", "same-origin")], "");
    assert!(over_https.header("set-cookie").ends_with("; Secure"));

    let cookie = set.split(';').next().unwrap();
    let with = |cookie: &str, method, path: &str| {
        service.send(method, path, &[("cookie", cookie)], "").status
    };
    for page in
        ["/", "/c/keys", "/c/jobs", "/c/watches", "/c/usage", "/c/try", "/c/sites", "/directory"]
    {
        assert_eq!(
            [&one, &other].map(|own| with(cookie, "GET", &format!("{}{page}", own.prefix))),
            [200, 401],
            "{page}"
        );
    }
    for path in [
        "/c/keys",
        "/t/cookie-one/v1/auth/keys",
        "/t/cookie-one/api/v1/sites/a.test",
        "/t/cookie-one/openapi.json",
    ] {
        assert_eq!(with(cookie, "GET", path), 401, "{path}");
    }
    assert_eq!(with(cookie, "POST", "/t/cookie-one/c/signup"), 403, "signup is closed");
    assert_eq!(with(cookie, "POST", &format!("/t/cookie-one/c/keys/{}/remove", other.key_id)), 404);
    assert_eq!(sign_in(&Member { key: other.key.clone(), ..one.clone() }, &[], "").status, 401);

    let roots = sign_in(&service.member(), &[], "")
        .header("set-cookie")
        .split(';')
        .next()
        .unwrap()
        .to_owned();
    assert_eq!(with(&roots, "GET", "/t/cookie-one/c/keys"), 401);
    assert_eq!(with(&format!("{roots}; {cookie}"), "GET", "/t/cookie-one/c/keys"), 200);

    for from in [
        ("sec-fetch-site", "same-site"),
        ("sec-fetch-site", "cross-site"),
        ("origin", "http://a.test"),
        ("origin", "null"),
    ] {
        assert_eq!(
            service.send("POST", "/t/cookie-one/c/keys", &[("cookie", cookie), from], "").status,
            403
        );
        assert_eq!(sign_in(&one, &[from], "").header("set-cookie"), "");
    }
    assert_eq!(one.get("/v1/auth/keys").ok()["keys"].as_array().unwrap().len(), 1);
    assert_eq!(one.call("DELETE", &format!("/v1/auth/keys/{}", one.key_id), "").status, 204);
    assert_eq!(with(cookie, "GET", "/t/cookie-one/c/keys"), 401);
}

fn signing_in_leads_only_to_a_page_here(service: &Deployment) {
    let member = service.member();
    for (next, location) in [
        ("/c/jobs?cursor=a", "/c/jobs?cursor=a"),
        ("//a.test", "/c/try"),
        ("https://a.test", "/c/try"),
        ("/\\a.test", "/c/try"),
        ("/c/\r\na: b", "/c/try"),
    ] {
        assert_eq!(sign_in(&member, &[], next).header("location"), location);
    }
}

fn sign_in_and_out_by_keyboard(service: &Deployment) {
    let (member, browser) =
        (service.tenant(&json!({"id": "acme"})), Browser::start(&service.origin));
    browser.open(&format!("{}/t/acme/c/usage", service.url()));
    assert_eq!(browser.text("h1"), "Sign in to acme");
    browser.wait_for("document.activeElement.name == 'key'");
    browser.press(&format!("sitely_sk_wrong{ENTER}"));
    assert!(browser.text(".alert").contains("not a key here"));
    browser.check_layouts("signin");
    browser.fill("[name=key]", &format!("{}{ENTER}", member.key));
    browser.text("#totals");
    let cookie = &browser.cookies()[0];
    assert_eq!(
        json!([cookie["path"], cookie["httpOnly"], cookie["sameSite"]]),
        json!(["/t/acme", true, "Lax"])
    );
    browser.tab_to(".account button");
    browser.press(ENTER);
    browser.text("#signin");
    assert!(browser.cookies().is_empty());
}

fn another_sites_form_does_nothing(service: &Deployment) {
    let member = service.member();
    let browser = signed_in(&member);
    let form = Reply::html(format!(
        "<form method=post action='{}/c/keys'><button>Win a prize</button></form>",
        service.url()
    ));
    service.origin.serve("http://forger.test/", form);
    browser.open("http://forger.test/");
    browser.follow("button");
    assert!(browser.text(".alert").contains("sent from another site"));
    assert_eq!(member.get("/v1/auth/keys").ok()["keys"].as_array().unwrap().len(), 1);
}
