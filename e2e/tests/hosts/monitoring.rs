//! The metrics, and `sitely doctor`.

use serde_json::json;
use sitely_e2e::deployment::{ADMIN_SECRET, Deployment, build};
use sitely_e2e::named;
use sitely_e2e::origin::Reply;
use sitely_e2e::timing::wait_until;
use xtask::Host;
use xtask::server::free_port;
use xtask::shell::command;

use crate::{product, titled};

pub const TESTS: crate::Separate =
    named![metrics_count_what_happened, the_doctor_says_what_to_mend];

fn metrics_count_what_happened(host: Host) {
    let service = Deployment::start(host, &[]);
    service.origin.serve("https://counted.lab.test/p/1", product("Counted"));
    service.origin.serve_under("https://blocking.lab.test/p/", Reply::status(403));
    (0..3).for_each(|_| _ = service.extract("counted.lab.test/p/1", "").data());
    (0..4).for_each(|id| drop(service.extract(&format!("blocking.lab.test/p/{id}"), "")));

    // Each site's robots.txt is a fetch too.
    for (series, expected) in [
        (r#"requests_total{outcome="blocked"}"#, 4.0),
        ("cache_hits_total", 2.0),
        ("live_fetches_total", 5.0),
        ("fetch_seconds_count", 7.0),
        (r#"fetch_seconds_bucket{le="+Inf"}"#, 7.0),
        ("open_breakers", 1.0),
    ] {
        assert_eq!(service.metric(series), expected, "{series}");
    }
    assert!((1000.0..5000.0).contains(&service.metric(r#"stored_bytes{store="cache"}"#)));
    service.admin("DELETE", "/v1/admin/hosts/blocking.lab.test", "").ok();
    assert_eq!(service.metric("open_breakers"), 0.0);

    let answer = service.admin("GET", "/v1/admin/metrics", "");
    assert!(answer.header("content-type").starts_with("text/plain; version=0.0.4"));
    let tenant = service.tenant(&json!({"id": "curious"}));
    tenant.admin("GET", "/v1/admin/metrics", "").assert_error(
        403,
        "invalid_admin_secret",
        "operator",
    );
}

/// Whether it passed, and all that it printed.
fn doctor(url: &str, secret: &str) -> (bool, String) {
    let mut doctor = command(build(Host::Native));
    doctor.args([
        "doctor",
        "--to",
        url,
        "--admin-secret",
        secret,
        "--fetch",
        "https://checked.test/",
    ]);
    let output = doctor.env_remove("SITELY_KEY").output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn assert_fails((passed, text): (bool, String), mentions: &[&str]) {
    assert!(!passed && mentions.iter().all(|part| text.contains(part)), "{text}");
}

fn the_doctor_says_what_to_mend(host: Host) {
    let mut service = Deployment::start(host, &[]);
    assert_fails(doctor(service.url(), "wrong"), &["X-Admin-Secret"]);
    let found = doctor(service.url(), ADMIN_SECRET);
    assert_eq!(
        found.1.contains("FAILED schedule: it has never run"),
        host != Host::Native,
        "{}",
        found.1
    );
    assert_fails(
        found,
        &["ok     database writes", "ok     gate", "FAILED fetch", "404", "Set PUBLIC_URL"],
    );

    let (port, old_url) = (free_port(None).unwrap(), service.url().to_owned());
    service.launch.port = Some(port);
    service.restart(&[("PUBLIC_URL", &format!("http://127.0.0.1:{port}"))]);
    assert_fails(doctor(&old_url, ADMIN_SECRET), &[&old_url]);
    service.origin.serve("https://checked.test/", titled("Checked", ""));
    service.admin("POST", "/v1/admin/maintenance", "").ok();
    wait_until(|| service.metric("schedule_last_run_timestamp_seconds") > 0.0);
    let (passed, text) = doctor(service.url(), ADMIN_SECRET);
    assert!(passed && text.contains("ok     public address"), "{text}");
}
