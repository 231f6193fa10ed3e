//! Today's build, started on a copy of the files that format 1's release left on the same host.
//!
//! The release wrote what must not expire in the year 2100, and what must be due in the past, so these tests
//! run on the real clock. `tests/record` says what is in the state.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use libtest_mimic::Trial;
use serde_json::{Value, json};
use sha2::Sha256;
use sitely_e2e::deployment::{ADMIN_SECRET, Answer, Deployment};
use sitely_e2e::origin::Reply;
use sitely_e2e::released::{self, WEBHOOK, WEBHOOK_SECRET};
use sitely_e2e::sitemap::walk;
use sitely_e2e::{HOSTS, named, obstacle, trial};
use xtask::Host;
use xtask::shell::{command, run};

use crate::{product, titled};

#[path = "../../../edge/service/tests/service/upgrade/comparison.rs"]
mod comparison;

const EVERYWHERE: crate::Separate =
    named![format_1_gives_the_answers_that_it_gave, format_1_has_its_overdue_work_done];
/// The native server keeps its hot cache and its accounts in memory.
const ON_WASM_HOSTS: crate::Separate = named![format_1_has_its_hot_cache_and_accounts];

pub fn trials() -> impl Iterator<Item = Trial> {
    HOSTS.into_iter().flat_map(|host| {
        let tests = EVERYWHERE.iter().chain(if host == Host::Native { &[] } else { ON_WASM_HOSTS });
        tests.map(move |&(name, test)| {
            trial(format!("{}::upgrade::{name}", host.name()), obstacle(host), move || test(host))
        })
    })
}

/// A stopped deployment with the release's files, and the release's `answers.json`.
fn restore(host: Host) -> (Deployment, Value) {
    let (folder, mut service) = (released::folder(1, host), Deployment::stopped(host));
    run(command("tar").arg("-xzmf").arg(folder.join("state.tar.gz")).current_dir(service.state()))
        .unwrap();
    let saved: Value =
        serde_json::from_str(&fs::read_to_string(folder.join("answers.json")).unwrap()).unwrap();
    released::configure(&mut service);
    service.key = text(&saved["lasting"]["operatorKey"]).to_owned();
    (service, saved)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// A GET for which these backends fail.
fn get_without(service: &Deployment, faults: &str, key: &str, path: &str) -> Answer {
    let bearer = format!("Bearer {key}");
    let headers =
        [("authorization", &*bearer), ("x-sitely-fault", faults), ("x-admin-secret", ADMIN_SECRET)];
    service.send("GET", path, &headers, "")
}

fn format_1_gives_the_answers_that_it_gave(host: Host) {
    let (mut service, saved) = restore(host);
    service.restart(&[]);
    the_database_serves_alone(&service);
    the_gate_still_holds(&service);
    for asked in saved["requests"].as_array().unwrap() {
        let answer = service.send("GET", text(&asked["path"]), &comparison::headers(asked), "");
        comparison::assert_answers(asked, answer.status, &answer.json);
    }
    let rival = json!({"id": "rival", "hostnames": ["api.team.test"]}).to_string();
    service.admin("POST", "/v1/admin/tenants", &rival).assert_error(409, "hostname_taken", "");
    for site in ["shop.test", "example.com", "cards.test", "failing.test"] {
        assert!(service.origin.visits(&format!("https://{site}")).is_empty(), "{site} was asked");
    }
}

fn the_database_serves_alone(service: &Deployment) {
    let get = |path| get_without(service, "hot_cache", &service.key, path);
    let page = get("/v1/extract?url=shop.test/p/cold");
    assert_eq!((page.cached(), page.data()), (true, &json!({"item": {"name": "Pan"}})));
    get("/v1/extract?url=shop.test/p/gone").assert_failure("error", "not_found", "404");
    assert_eq!(get("/v1/extract?url=shop.test/p/private").json["status"], "forbidden_by_robots");
    assert_eq!(get("/api/v1/sites?url=cards.test/cold").ok()["title"], "The cold card");
}

fn the_gate_still_holds(service: &Deployment) {
    let gate = service.admin("GET", "/v1/admin/hosts/failing.test", "");
    assert_eq!(gate.ok()["breaker"], "open");
    assert!(text(&gate.ok()["records"]["pausedUntil"]).starts_with("2100-01-01T13:0"));
    service.extract("failing.test/p/2", "").assert_failure("error", "circuit_open", "failing");
    service.record("failing.test/other").assert_error(502, "circuit_open", "failing");
}

fn format_1_has_its_hot_cache_and_accounts(host: Host) {
    let (mut service, saved) = restore(host);
    service.restart(&[]);
    let key = |name: &str| text(&saved["lasting"][name]);

    // As the first request, this passes only if the key's account remembers the key.
    let record =
        get_without(&service, "database", &service.key, "/api/v1/sites?url=cards.test/hot");
    assert_eq!(record.ok()["title"], "The hot card");
    let page = extract_without_database(&service, "shop.test/p/hot");
    assert_eq!(
        (page.cached(), page.data()),
        (true, &json!({"item": {"name": "Kettle", "price": "12"}}))
    );
    extract_without_database(&service, "shop.test/p/gone").assert_failure(
        "error",
        "not_found",
        "404",
    );
    let private = extract_without_database(&service, "shop.test/p/private");
    assert_eq!(private.json["status"], "forbidden_by_robots");
    assert!(service.origin.visits("").is_empty());

    let exhausted = get_without(&service, "", key("exhaustedKey"), "/t/frugal/v1/schemas");
    exhausted.assert_error(429, "rate_limited", "limit of 1 ");

    let path = "/t/team/v1/usage?from=2100-01-01&to=2100-01-01";
    let [collected, all, again] = ["gate", "", ""].map(|faults| {
        let totals = get_without(&service, faults, key("teamKey"), path).ok()["totals"].clone();
        ["requests", "cacheHits", "liveFetches", "errors"]
            .map(|name| totals[name].as_i64().unwrap())
    });
    let in_the_gate: Vec<_> = all.iter().zip(collected).map(|(all, part)| all - part).collect();
    assert_eq!(in_the_gate, [4, 3, 0, 1]);
    assert_eq!(again, all, "counts are collected once");
}

/// An uploaded definition comes from the database, once for each instance. Spin may start another at any time.
fn extract_without_database(service: &Deployment, url: &str) -> Answer {
    let mut attempts = (0..10).map(|_| {
        service.get("/v1/sites/shop").ok();
        get_without(service, "database", &service.key, &format!("/v1/extract?url={url}"))
    });
    attempts.find(|answer| answer.status != 503).expect("the database is needed")
}

fn format_1_has_its_overdue_work_done(host: Host) {
    let (mut service, saved) = restore(host);
    let (origin, overdue) = (service.origin.clone(), &saved["overdue"]);
    let unread: Vec<_> = overdue["unreadPages"].as_array().unwrap().iter().map(text).collect();
    unread.iter().for_each(|page| origin.serve(page, titled("Walked", "")));
    let fixture = "https://fading.test/p/fixture";
    origin.serve(fixture, product("Fixture"));
    origin.serve("https://fading.test/p/second", product("Second"));
    origin.serve(WEBHOOK, Reply::status(200));
    service.key = text(&overdue["key"]).to_owned();
    service.restart(&[released::WALK]);

    // The native server may be doing the work by itself.
    let is_done = || {
        walk(&service, 10);
        sleep(Duration::from_millis(200));
        let listed = service.listed("walked.test", 50);
        unread.iter().all(|page| listed.iter().any(|url| url == page))
            && [fixture, WEBHOOK].iter().all(|url| !origin.visits(url).is_empty())
    };
    assert!((0..20).any(|_| is_done()), "{:?}", origin.visits(""));
    assert_eq!(walk(&service, 10).last().unwrap()["more"], false);

    let mut read: Vec<_> =
        origin.visits("https://walked.test/page").into_iter().map(|visit| visit.url).collect();
    read.sort();
    assert_eq!(read, unread, "each page that was left is read once, and no other");
    assert!(origin.visits("https://walked.test/sitemap.xml").is_empty());
    assert_eq!(origin.visits(fixture).len(), 1, "the round is done once");

    let [call] = &origin.visits(WEBHOOK)[..] else { panic!("not one call of the webhook") };
    let (time, tag) = call.headers["x-sitely-signature"].split_once(",v1=").unwrap();
    let mac = Hmac::<Sha256>::new_from_slice(WEBHOOK_SECRET.as_bytes()).unwrap();
    mac.chain_update(format!("{}.{}", &time[2..], call.body))
        .verify_slice(&hex::decode(tag).unwrap())
        .unwrap();
    let event: Value = serde_json::from_str(&call.body).unwrap();
    assert_eq!(
        ["event", "package", "field", "signal"].map(|name| text(&event[name])),
        ["drift_suspected", "fading", "item.name", "field_error"]
    );

    let resumed =
        service.extract("fading.test/p/first", &format!("&cursor={}", text(&overdue["cursor"])));
    assert_eq!(resumed.data()["item"]["name"], "Second");
    assert_eq!(resumed.json["warnings"][0]["field"], "item.name");
    assert!(origin.visits("https://fading.test/p/first").is_empty());
}
