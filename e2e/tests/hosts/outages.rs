//! What the service does while one of its backends fails.

use sitely_e2e::deployment::{ADMIN_SECRET, Answer, Deployment, encode};
use sitely_e2e::named;
use sitely_e2e::packages::{install, shop};

use crate::{product, titled};

pub const TESTS: crate::Shared = named![
    without_the_hot_cache_the_database_serves,
    without_the_database_it_still_answers,
    without_the_gate_nothing_is_fetched,
    a_key_that_cannot_be_checked_gets_503,
    a_purge_that_failed_can_be_repeated,
    a_deletion_of_records_that_failed_can_be_repeated,
];

fn extract_without(service: &Deployment, faults: &str, url: &str, options: &str) -> Answer {
    let headers = [("x-sitely-fault", faults), ("x-admin-secret", ADMIN_SECRET)];
    service.call("GET", &format!("/v1/extract?url={}{options}", encode(url)), &headers, "")
}

fn without_the_hot_cache_the_database_serves(service: &Deployment) {
    let url = "https://no-hot.lab.test/p/1";
    service.origin.serve(url, product("Cold"));
    assert_eq!(
        [(); 2].map(|()| extract_without(service, "hot_cache", url, "").cached()),
        [false, true]
    );
    assert_eq!(service.origin.visits(url).len(), 1);
}

fn without_the_database_it_still_answers(service: &Deployment) {
    let url = "https://no-database.lab.test/p/1";
    service.origin.serve(url, product("Hot"));
    assert_eq!(service.get("/v1/schemas").status, 200, "from here on the gate knows the key");
    let live = extract_without(service, "database", url, "");
    assert!(!live.cached());
    let warning = service.logged(live.header("x-request-id"), "warn");
    assert!(warning["message"].as_str().unwrap().starts_with("the database failed"));
    assert!(
        extract_without(service, "database", url, "").cached(),
        "a hit needs no database at all"
    );
    assert!(!extract_without(service, "database, hot_cache", url, "").cached());
}

fn without_the_gate_nothing_is_fetched(service: &Deployment) {
    let (kept, new) = ("https://no-gate.lab.test/p/1", "https://no-gate.lab.test/p/2");
    service.origin.serve(kept, product("Kept"));
    service.extract(kept, "").data();
    assert!(extract_without(service, "gate", kept, "").cached());
    let stale = extract_without(service, "gate", kept, "&fresh=true");
    stale.assert_error(200, "gate_unavailable", "gate");
    assert_eq!(stale.json["status"], "stale");
    extract_without(service, "gate", new, "").assert_failure("error", "gate_unavailable", "gate");
    assert_eq!(service.origin.visits("https://no-gate.lab.test/p").len(), 1);
}

fn a_key_that_cannot_be_checked_gets_503(service: &Deployment) {
    extract_without(service, "gate, database", "https://unchecked.lab.test/p/1", "").assert_error(
        503,
        "storage_unavailable",
        "storage",
    );
    let headers = [
        ("x-sitely-fault", "database"),
        ("x-admin-secret", ADMIN_SECRET),
        ("authorization", &format!("Bearer {}", service.sign_up())),
    ];
    service.send("GET", "/v1/sites", &headers, "").assert_error(
        503,
        "storage_unavailable",
        "storage",
    );
}

fn a_purge_that_failed_can_be_repeated(service: &Deployment) {
    let (url, purge) = ("https://repeated.test/p/1", "/v1/admin/cache?site=repeated");
    install(&service.member(), &shop("repeated", "1.0.0", ""));
    service.origin.serve(url, product("Old"));
    assert_eq!([(); 2].map(|()| service.extract(url, "").cached()), [false, true]);
    let headers = [("x-sitely-fault", "hot_cache"), ("x-admin-secret", ADMIN_SECRET)];
    assert_eq!(service.call("DELETE", purge, &headers, "").status, 503);
    assert_eq!(service.admin("DELETE", purge, "").ok()["deleted"], 1);
    assert!(!service.extract(url, "").cached());
}

fn a_deletion_of_records_that_failed_can_be_repeated(service: &Deployment) {
    let (url, delete) = ("https://redeleted.test/", "/v1/admin/records?site=redeleted.test");
    let title = || service.record(url).ok()["title"].clone();
    service.origin.serve(url, titled("Old", ""));
    assert_eq!([title(), title()], ["Old"; 2]);
    service.origin.serve(url, titled("New", ""));
    let headers = [("x-sitely-fault", "hot_cache"), ("x-admin-secret", ADMIN_SECRET)];
    assert_eq!(service.call("DELETE", delete, &headers, "").status, 503);
    assert_eq!(service.admin("DELETE", delete, "").ok()["deleted"], 1);
    assert_eq!(title(), "New");
}
