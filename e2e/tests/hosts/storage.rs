//! A database that is locked, cannot be written, or fails now and then.
//!
//! Natively and on Spin the first two are done to the real file. D1 has none, so on Workers they are injected.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::time::Duration;

use rusqlite::Connection;
use serde_json::json;
use sitely_e2e::deployment::{ADMIN_SECRET, Answer, Deployment};
use sitely_e2e::timing::{timed, wait_until};
use sitely_e2e::{at_once, named};
use xtask::Host;

use crate::{product, titled};

pub const TESTS: crate::Separate = named![
    a_locked_database_holds_nothing_up_for_long,
    a_read_only_database_serves_and_says_so,
    passing_faults_fail_nothing_and_count_nothing_twice,
];

const CACHED: &str = "/v1/extract?url=stored.lab.test/p/cached";

fn with_a_cached_page(host: Host) -> Deployment {
    let service = Deployment::start(host, &[("STORAGE_TIMEOUT_MS", "1500")]);
    service.origin.serve_under("https://stored.lab.test/p/", product("Stored"));
    assert_eq!([(); 2].map(|()| service.get(CACHED).cached()), [false, true]);
    service
}

fn call_with(service: &Deployment, fault: &str, method: &str, path: &str, body: &str) -> Answer {
    service.call(method, path, &[("x-sitely-fault", fault), ("x-admin-secret", ADMIN_SECRET)], body)
}

fn a_locked_database_holds_nothing_up_for_long(host: Host) {
    let service = with_a_cached_page(host);
    let get = |path: &str| {
        call_with(&service, if host == Host::Worker { "locked" } else { "" }, "GET", path, "")
    };
    let lock = (host != Host::Worker).then(|| Connection::open(service.database_file()).unwrap());
    lock.iter().for_each(|lock| lock.execute_batch("BEGIN EXCLUSIVE").unwrap());

    let (misses, took) =
        timed(|| at_once(12, |id| get(&format!("/v1/extract?url=stored.lab.test/p/{id}"))));
    assert!(took < Duration::from_secs(15), "the misses took {took:?}");
    for miss in misses {
        // Spin's gate is in the database.
        match host {
            Host::Spin => miss.assert_failure("error", "gate_unavailable", "gate"),
            _ => _ = miss.data(),
        }
    }
    let (hit, took) = timed(|| get(CACHED));
    assert!(
        hit.cached() && took < Duration::from_secs(if host == Host::Spin { 8 } else { 1 }),
        "a hit took {took:?}"
    );
    let (health, took) = timed(|| get("/healthz"));
    assert!(took < Duration::from_secs(5), "the health check took {took:?}");
    assert_degraded(&health);

    drop(lock);
    wait_until(|| service.visit("/healthz").status == 200);
    service.extract("stored.lab.test/p/afterwards", "").data();
}

fn a_read_only_database_serves_and_says_so(host: Host) {
    let mut service = with_a_cached_page(host);
    service.origin.serve("https://unsaved.test/", titled("Unsaved", ""));
    // The gate has never seen this one.
    service.key = service.sign_up();
    if host != Host::Worker {
        service.stop();
        Connection::open(service.database_file())
            .unwrap()
            .execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
            .unwrap();
        // SQLite only reads a file whose write version it does not know. File modes would not stop root.
        let mut file = File::options().write(true).open(service.database_file()).unwrap();
        file.seek(SeekFrom::Start(18)).and_then(|_| file.write_all(&[3])).unwrap();
    }
    service.restart(&[]);
    let call = |method, path, body| {
        call_with(&service, if host == Host::Worker { "read_only" } else { "" }, method, path, body)
    };

    assert!(call("GET", CACHED, "").cached());
    wait_until(|| call("GET", "/healthz", "").status != 200);
    assert_degraded(&call("GET", "/healthz", ""));
    let unsaved = call("POST", "/api/v1/sites", r#"{"url": "unsaved.test"}"#);
    unsaved.assert_error(
        503,
        if host == Host::Spin { "gate_unavailable" } else { "storage_unavailable" },
        "",
    );
    call("POST", "/v1/auth/keys", "{}").assert_error(503, "storage_unavailable", "");
}

#[track_caller]
fn assert_degraded(health: &Answer) {
    assert_eq!((health.status, &health.json["status"]), (503, &json!("degraded")), "{health:?}");
    assert!(
        health.json["failing"].as_array().unwrap().contains(&json!("database_writes")),
        "{health:?}"
    );
}

fn passing_faults_fail_nothing_and_count_nothing_twice(host: Host) {
    const CALLERS: usize = 4;
    const PAGES: usize = 25;
    let service = Deployment::start(host, &[]);
    let flaky = |method, path: &str, body: &str| call_with(&service, "flaky", method, path, body);
    at_once(CALLERS, |caller| {
        service
            .origin
            .serve_under(&format!("https://flaky{caller}.lab.test/p/"), product("Steady"));
        for id in 0..PAGES {
            let path = format!("/v1/extract?url=flaky{caller}.lab.test/p/{id}");
            assert_eq!([(); 2].map(|()| flaky("GET", &path, "").cached()), [false, true]);
            flaky("GET", &format!("/api/v1/sites?url=flaky{caller}.lab.test/p/{id}"), "").ok();
            // Asking collects the counts, so that their move to the database meets faults too.
            flaky("GET", "/v1/usage", "").ok();
        }
    });
    let pages = CALLERS * PAGES;
    assert_eq!(
        service
            .origin
            .visits("https://flaky")
            .iter()
            .filter(|visit| visit.url.contains("/p/"))
            .count(),
        2 * pages
    );

    // The last corrections follow their answers.
    std::thread::sleep(Duration::from_secs(1));
    let totals = service.get("/v1/usage").json["totals"].take();
    assert_eq!(
        totals,
        json!({"requests": 4 * pages + 1, "cacheHits": pages, "liveFetches": 2 * pages, "errors": 0})
    );
}
