//! Keys, signed URLs, CORS, usage, and the admin routes.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;
use sitely_e2e::deployment::{ADMIN_SECRET, Deployment, Member};
use sitely_e2e::origin::Reply;
use sitely_e2e::{at_once, named};
use xtask::Host;

use crate::product;

pub const TESTS: crate::Shared = named![
    a_consumer_manages_only_its_own_keys,
    a_signed_url_makes_one_call,
    usage_is_counted_by_key_and_day,
    the_cache_is_purged_by_url_or_site,
    a_hosts_state_is_shown,
];
pub const ALONE: crate::Separate = named![limits_forgeries_and_removal];

fn second_key<'s>(member: &Member<'s>, body: &str) -> Member<'s> {
    let made = member.call("POST", "/v1/auth/keys", body);
    Member { key: made.field("apiKey"), key_id: made.field("keyId"), ..member.clone() }
}

/// Changes one character near the end.
fn altered(token: &str) -> String {
    let at = token.len() - 10;
    format!(
        "{}{}{}",
        &token[..at],
        if &token[at..=at] == "A" { "B" } else { "A" },
        &token[at + 1..]
    )
}

fn a_consumer_manages_only_its_own_keys(service: &Deployment) {
    let (first, stranger) = (service.member(), service.member());
    let second = second_key(&first, r#"{"label": " <staging> "}"#);
    let keys = second.get("/v1/auth/keys").ok()["keys"].clone();
    let listed: Vec<_> = keys
        .as_array()
        .unwrap()
        .iter()
        .map(|key| json!([key["keyId"], key["label"], key["current"]]))
        .collect();
    assert_eq!(
        listed,
        [json!([first.key_id, null, false]), json!([second.key_id, "<staging>", true])]
    );
    assert!(!keys.to_string().contains("sitely_sk_"));
    first.call("POST", "/v1/auth/keys", r#"{"label": "a\nb"}"#).assert_error(
        400,
        "invalid_label",
        "one line",
    );

    let path = format!("/v1/auth/keys/{}", second.key_id);
    stranger.call("DELETE", &path, "").assert_error(404, "unknown_key", &second.key_id);
    assert_eq!(stranger.get("/v1/auth/keys").ok()["keys"].as_array().unwrap().len(), 1);
    assert_eq!(
        [second.get("/v1/sites").status, first.call("DELETE", &path, "").status],
        [200, 204]
    );
    assert_eq!(at_once(20, |_| second.get("/v1/sites").status), [401; 20]);
    assert_eq!([first.get("/v1/sites").status, first.call("DELETE", &path, "").status], [200, 404]);
}

fn a_signed_url_makes_one_call(service: &Deployment) {
    let (member, path) = (service.member(), "/v1/extract?url=signed.lab.test/p/é 1&explain=true");
    service.origin.serve("https://signed.lab.test/p/%C3%A9%201", product("Signed"));
    let signer = second_key(&member, "");
    let (url, brief) = (signer.sign(path, 60), signer.sign("/v1/sites/lab", 1));
    let answers = [service.visit(&url), service.visit(&url)];
    assert_eq!(answers.each_ref().map(|answer| answer.cached()), [false, true]);
    assert!(
        !answers[1].header("x-ratelimit-remaining").is_empty()
            && service.visit(&brief).status == 200
    );
    for forged in [
        url.replace("explain", "fresh"),
        url.replace("&explain=true", ""),
        format!("{url}&fresh=true"),
        url.replace("/extract", "/sites"),
        altered(&url),
    ] {
        service.visit(&forged).assert_error(401, "invalid_signature", "altered");
    }
    service.send("POST", &url, &[], r#"{"requests": []}"#).assert_error(
        401,
        "missing_api_key",
        "Bearer",
    );
    for (path, seconds, kind) in [
        ("/v1/auth/keys", 1, "invalid_path"),
        ("/v1/usage", 1, "invalid_path"),
        ("/v1/sites/../admin/tenants", 1, "invalid_path"),
        ("//a.test/v1/sites", 1, "invalid_path"),
        ("/v1/sites", 604_801, "invalid_expiry"),
    ] {
        member
            .call("POST", "/v1/auth/sign", &json!({"path": path, "expiresIn": seconds}).to_string())
            .assert_error(400, kind, "");
    }
    sleep(Duration::from_secs(2));
    service.visit(&brief).assert_error(401, "expired_signature", "expired");
    service.logged(answers[1].header("x-request-id"), "info");
    assert!(!service.log().contains(url.rsplit('=').next().unwrap()));
    member.call("DELETE", &format!("/v1/auth/keys/{}", signer.key_id), "");
    service.visit(&url).assert_error(401, "invalid_api_key", "not valid");
}

fn usage_is_counted_by_key_and_day(service: &Deployment) {
    let member = service.tenant(&json!({"id": "counted"}));
    let (removed, other) = (
        second_key(&member, ""),
        Member::sign_up(service, member.prefix.clone(), member.secret.clone()),
    );
    service.origin.serve("https://counted.lab.test/p/1", product("Counted"));
    for url in [
        "counted.lab.test/p/1",
        "counted.lab.test/p/1",
        "counted.lab.test/p/1",
        "counted.lab.test/p/missing",
        "no url",
    ] {
        removed.extract(url, "");
    }
    removed.call(
        "POST",
        "/v1/extract",
        r#"{"requests": [{"url": "counted.lab.test/p/1"}, {"url": "counted.lab.test/p/1"}, {}]}"#,
    );
    // What differs from a hit is told to the gate after the answer.
    sleep(Duration::from_millis(300));
    member.call("DELETE", &format!("/v1/auth/keys/{}", removed.key_id), "");
    other.get("/v1/sites");

    let own = member.get("/v1/usage").ok().clone();
    let row =
        own["usage"].as_array().unwrap().iter().find(|row| row["keyId"] == removed.key_id).unwrap();
    assert_eq!(
        ["requests", "cacheHits", "liveFetches", "errors"].map(|name| row[name].as_i64().unwrap()),
        [8, 4, 2, 3],
        "{own}"
    );
    assert_eq!((&own["totals"]["requests"], &row["day"]), (&json!(11), &own["to"]));
    assert_eq!(member.admin("GET", "/v1/usage", "").ok()["totals"]["requests"], 13);
    assert_eq!(member.get("/v1/usage?from=2020-01-01&to=2020-01-02").ok()["usage"], json!([]));
    member.get("/v1/usage?from=yesterday").assert_error(400, "invalid_option", "yesterday");
}

fn the_cache_is_purged_by_url_or_site(service: &Deployment) {
    let urls = ["a", "b"].map(|name| format!("https://quotes.toscrape.com/page/1/?{name}"));
    let page = r#"<div class=quote><span class=text>Q</span><small class=author>A</small><a href=/author/A>about</a></div></html>"#;
    urls.iter().for_each(|url| service.origin.serve(url, Reply::html(page)));
    let cached = || urls.each_ref().map(|url| service.extract(url, "").cached());
    assert_eq!([cached(), cached()], [[false; 2], [true; 2]]);
    assert_eq!(
        *service.admin("DELETE", "/v1/admin/cache?url=quotes.toscrape.com/page/1/?a", "").ok(),
        json!({"deleted": 1, "more": false})
    );
    assert_eq!(cached(), [false, true]);
    assert!(
        service.admin("DELETE", "/v1/admin/cache?site=toscrape", "").ok()["deleted"].as_u64()
            >= Some(2)
    );
    assert_eq!(cached(), [false; 2]);
    service.admin("DELETE", "/v1/admin/cache?site=nowhere.test", "").assert_error(
        404,
        "no_matching_site",
        "nowhere.test",
    );
}

fn a_hosts_state_is_shown(service: &Deployment) {
    let state = || service.admin("GET", "/v1/admin/hosts/Shown.lab.test", "").ok().clone();
    assert_eq!((&state()["breaker"], &state()["recentCalls"]), (&json!("closed"), &json!(0)));
    service.origin.serve_under("https://shown.lab.test/p/", Reply::status(403));
    (0..4).for_each(|id| drop(service.extract(&format!("shown.lab.test/p/{id}"), "")));
    assert!(state()["breaker"] == "open" && state()["openUntil"].is_string(), "{}", state());
}

fn limits_forgeries_and_removal(host: Host) {
    let mut service = Deployment::start(
        host,
        &[("RATE_LIMIT_PER_KEY_PER_MINUTE", "60"), ("CORS_ORIGINS", "https://App.test/")],
    );
    a_crowd_is_admitted_sixty_times(&service);
    forgeries_touch_no_storage(&service);
    a_preflight_is_free(&service);

    let member = service.member();
    let (key, kept) = (member.key.clone(), second_key(&member, "").key);
    assert_eq!(member.call("DELETE", &format!("/v1/auth/keys/{}", member.key_id), "").status, 204);
    service.restart(&[("ADMIN_SECRET", "")]);
    service.key = key;
    service.get("/v1/sites").assert_error(401, "invalid_api_key", "not valid");
    service.key = kept;
    for secret in ["", ADMIN_SECRET] {
        service.call("GET", "/v1/admin/tenants", &[("x-admin-secret", secret)], "").assert_error(
            403,
            "invalid_admin_secret",
            "ADMIN_SECRET",
        );
    }
}

fn a_crowd_is_admitted_sixty_times(service: &Deployment) {
    let (member, started) = (service.member(), Instant::now());
    let statuses = at_once(300, |_| member.get("/v1/schemas/none/sites").status);
    let (admitted, refill) = (
        statuses.iter().filter(|status| **status == 200).count(),
        started.elapsed().as_secs() as usize,
    );
    println!("{admitted} of 300 were admitted in {:.1?}", started.elapsed());
    assert!(
        (60..=60 + refill).contains(&admitted)
            && statuses.iter().all(|status| [200, 429].contains(status)),
        "{statuses:?}"
    );
}

fn forgeries_touch_no_storage(service: &Deployment) {
    fn objects(folder: &Path) -> usize {
        let paths =
            std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
        paths
            .map(|path| {
                objects(&path)
                    + usize::from(path.extension().is_some_and(|extension| extension == "sqlite"))
            })
            .sum()
    }
    service.origin.serve(
        "https://forged.lab.test/list/1",
        Reply::html("<h1>List</h1><ul><li>1</ul><a href=2>next</a>"),
    );
    let member = service.member();
    let (cursor, signed) = (
        member.extract("forged.lab.test/list/1", "").json["pagination"]["cursor"].take(),
        member.sign("/v1/sites", 60),
    );
    let before = objects(&service.state().join("v3/do"));
    // With these faults, any call to the gate or the database would answer 503 or leave a warning.
    let faults = [("x-admin-secret", ADMIN_SECRET), ("x-sitely-fault", "gate, database")];
    for forged in [altered(&member.key), format!("sitely_sk_{}", "A".repeat(55))] {
        let bearer = format!("Bearer {forged}");
        assert_eq!(
            service
                .send("GET", "/v1/sites", &[faults[0], faults[1], ("authorization", &bearer)], "")
                .status,
            401
        );
        assert_eq!(service.send("GET", "/v1/sites", &[("authorization", &bearer)], "").status, 401);
    }
    assert_eq!(
        [&faults[..], &[]]
            .map(|headers| service.send("GET", &altered(&signed), headers, "").status),
        [401; 2]
    );
    let resumed = member.extract(
        "forged.lab.test/list/1",
        &format!("&cursor={}", altered(cursor.as_str().unwrap())),
    );
    resumed.assert_failure("error", "invalid_cursor", "altered");
    service.logged(resumed.header("x-request-id"), "info");
    assert!(
        !service.log().contains("injected fault") && (before > 0) == (service.host == Host::Worker)
    );
    assert_eq!(objects(&service.state().join("v3/do")), before);
}

fn a_preflight_is_free(service: &Deployment) {
    let from = |origin, method| {
        service.send(
            method,
            "/v1/extract",
            &[("origin", origin), ("access-control-request-method", "POST")],
            "",
        )
    };
    for _ in 0..3 {
        let preflight = from("https://app.test", "OPTIONS");
        assert_eq!(
            (
                preflight.status,
                preflight.header("access-control-allow-origin"),
                preflight.header("x-ratelimit-limit")
            ),
            (204, "https://app.test", "")
        );
        assert!(
            preflight.header("access-control-allow-headers").contains("Authorization")
                && preflight.header("access-control-allow-methods").contains("POST")
        );
    }
    let refused = from("https://app.test", "GET");
    assert_eq!(
        (refused.status, refused.header("access-control-allow-origin"), refused.header("vary")),
        (401, "https://app.test", "Origin")
    );
    assert_eq!(from("https://other.test", "OPTIONS").header("access-control-allow-origin"), "");
}
