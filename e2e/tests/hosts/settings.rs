use sitely_e2e::deployment::{Deployment, build};
use sitely_e2e::named;
use xtask::Host;

use crate::product;

pub const TESTS: crate::Separate =
    named![keys_and_rows_outlive_a_restart_with_other_settings, a_bad_setting_is_named];

fn keys_and_rows_outlive_a_restart_with_other_settings(host: Host) {
    let mut service = Deployment::start(host, &[]);
    let url = "https://restart.lab.test/p/1";
    service.origin.serve(url, product("Kept"));
    assert!(!service.extract(url, "").cached());

    service.restart(&[
        ("SIGNUP", "open"),
        ("FETCH_USER_AGENT", "tests/1"),
        ("FETCH_MAX_BYTES", "50"),
        ("CACHE_STALE_GRACE_MS", "0"),
    ]);
    assert!(service.extract(url, "").cached());
    assert_eq!(
        service.send("POST", "/v1/auth/signup", &[], r#"{"email": "open@example.com"}"#).status,
        201
    );
    service.extract(url, "&fresh=true").assert_error(200, "response_too_large", "50 bytes");
    assert_eq!(service.origin.visits(url)[1].headers["user-agent"], "tests/1");
}

/// The native server can refuse to start. The others can only refuse each request.
fn a_bad_setting_is_named(host: Host) {
    if host == Host::Native {
        let output = xtask::shell::command(build(host))
            .args(["serve", "--port", "0"])
            .env("FETCH_TIMEOUT_MS", "soon")
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(2));
        return assert!(String::from_utf8_lossy(&output.stderr).contains("FETCH_TIMEOUT_MS"));
    }
    let service = Deployment::start_keyless(host, &[("FETCH_TIMEOUT_MS", "soon")]);
    service.get("/healthz").assert_error(500, "misconfigured", "FETCH_TIMEOUT_MS");
}
