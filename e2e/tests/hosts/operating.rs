//! Scheduled work, the log, and what only an operator's configuration can do.

use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};
use sitely_e2e::deployment::{ADMIN_SECRET, Deployment};
use sitely_e2e::named;
use sitely_e2e::origin::Reply;
use xtask::Host;

use crate::product;

pub const TESTS: crate::Separate =
    named![expired_rows_are_swept_and_requests_are_logged, walks_keep_to_their_time_and_their_key];

fn expired_rows_are_swept_and_requests_are_logged(host: Host) {
    let mut service = Deployment::start(host, &[("CACHE_STALE_GRACE_MS", "0")]);
    let sweep = |service: &Deployment| {
        service.call("POST", "/v1/admin/maintenance", &[("x-admin-secret", ADMIN_SECRET)], "").json
    };
    let leave_an_expired_row = |service: &Deployment| {
        service.origin.serve("https://swept.narrow.test/p/1", product("Brief"));
        assert!(!service.extract("https://swept.narrow.test/p/1", "").cached());
        sleep(Duration::from_millis(1100));
    };
    let lasting = "https://kept.lab.test/p/1?token=a-secret-in-the-url";
    service.origin.serve(lasting, product("Lasting"));
    let answer = service.extract(lasting, "");
    leave_an_expired_row(&service);
    service.call("POST", "/v1/admin/maintenance", &[], "").assert_error(
        403,
        "invalid_admin_secret",
        "X-Admin-Secret",
    );
    let swept = sweep(&service);
    // KV expires its entries by itself.
    let hot_entries = if host == Host::Worker { Value::Null } else { json!(1) };
    assert_eq!(
        (&swept["cacheRows"], &swept["hotEntries"], &swept["more"]),
        (&json!(1), &hot_entries, &json!(false))
    );
    assert!(service.extract(lasting, "").cached());

    let line = service.logged(answer.header("x-request-id"), "info");
    let expected = json!({"route": "GET /v1/extract", "status": 200, "outcome": "success", "site": "kept.lab.test", "cached": false});
    assert!(
        expected.as_object().unwrap().iter().all(|(name, value)| line[name] == *value)
            && line["keyId"].is_string(),
        "{line}"
    );
    let own_lines: String =
        service.log().lines().filter(|line| line.contains("requestId")).collect();
    assert_eq!(own_lines.matches(answer.header("x-request-id")).count(), 1);
    assert!(
        [service.key.as_str(), ADMIN_SECRET, "a-secret-in-the-url"]
            .iter()
            .all(|secret| !own_lines.contains(secret))
    );

    leave_an_expired_row(&service);
    match host {
        Host::Worker => {
            assert_eq!(service.send("GET", "/cdn-cgi/handler/scheduled", &[], "").status, 200)
        }
        // Its timer fires at the start too.
        Host::Native => service.restart(&[]),
        // Spin has no schedule. What it alone needs is its runtime configuration.
        Host::Spin => return the_runtime_configuration_blocks_loopback(service),
    }
    sleep(Duration::from_millis(500));
    assert_eq!(sweep(&service)["cacheRows"], 0, "the schedule has swept already");
}

/// The only address that is tried is the suite's own origin.
fn the_runtime_configuration_blocks_loopback(mut service: Deployment) {
    service.launch.arguments = vec!["--runtime-config-file=spin-runtime.toml".to_owned()];
    service.restart(&[]);
    service.extract("https://blocked.lab.test/p/1", "").assert_failure(
        "error",
        "url_refused",
        "private",
    );
    assert!(service.origin.visits("https://blocked.lab.test").is_empty());
}

fn walks_keep_to_their_time_and_their_key(host: Host) {
    let mut service = Deployment::start(host, &[("REQUEST_TIMEOUT_MS", "5000")]);
    let url = |number: usize| format!("https://timed.lab.test/list/{number}");
    for number in 1..=20 {
        let page = Reply::html(format!(
            "<h1>List</h1><ul><li>{number}</ul><a href={}>next</a>",
            number + 1
        ));
        service.origin.serve(&url(number), page.after(Duration::from_millis(600)));
    }
    let pagination = service.extract(&url(1), "&paginate=true").json["pagination"].take();
    assert_eq!(
        (&pagination["stoppedBy"], &pagination["hasMore"]),
        (&json!("time"), &json!(true)),
        "{pagination}"
    );
    let resume = format!("&cursor={}", pagination["cursor"].as_str().unwrap());
    let next = (pagination["pagesReturned"].as_u64().unwrap() + 1).to_string();
    assert_eq!(service.extract(&url(1), &resume).data()["entries"], json!([next]));

    service.restart(&[("SIGNING_SECRET", "a new signing secret")]);
    service.extract(&url(1), &resume).assert_failure("error", "invalid_cursor", "signing key");
    assert!(service.extract(&url(1), "").cached(), "the API key still works");
}
