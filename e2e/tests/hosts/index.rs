//! Who may use the index, and how much it keeps.

use std::thread::sleep;
use std::time::Duration;

use sitely_e2e::deployment::Deployment;
use sitely_e2e::named;
use xtask::Host;

use crate::titled;

pub const TESTS: crate::Separate =
    named![access_is_by_address_or_by_key, it_keeps_within_its_size_and_retention];

fn access_is_by_address_or_by_key(host: Host) {
    let settings = [("RATE_LIMIT_PER_IP_PER_MINUTE", "3"), ("CLIENT_IP_HEADER", "x-forwarded-for")];
    let mut service = Deployment::start(host, &settings);
    let path = "/api/v1/sites/any.test";
    let from = |address: &str| {
        service.send("GET", path, &[("x-forwarded-for", &format!("8.8.8.8, {address}"))], "")
    };
    let statuses = [
        "2001:db8::1",
        "2001:db8::2",
        "2001:db8::3",
        "2001:db8::4",
        "2001:db8:0:1::1",
        "192.0.2.1",
    ]
    .map(|address| from(address).status);
    assert_eq!(statuses, [200, 200, 200, 429, 200, 200]);
    // Without the proxy's header the peer counts, whatever it claims to be.
    let claiming = |number: u8| {
        service.send("GET", path, &[("spin-client-addr", &format!("192.0.2.{number}:1"))], "")
    };
    assert_eq!([2, 3, 4].map(|number| claiming(number).status), [200; 3]);
    let refused = claiming(5);
    refused.assert_error(429, "rate_limited", "RATE_LIMIT_PER_IP_PER_MINUTE");
    assert!(refused.header("retry-after").parse::<u32>().unwrap() <= 20);
    assert_eq!(service.visit("/c/sites").status, 200, "views have a budget of their own");
    assert!(
        service
            .send("POST", "/c/sites/add", &[], "url=a.test")
            .text()
            .contains("limit of 3 requests")
    );
    assert_eq!(
        [service.get(path).status, service.visit("/").status, service.visit("/healthz").status],
        [200; 3]
    );

    // Without a gateway, only Spin's runtime configuration could keep reads off the local network.
    let via = if host == Host::Spin { String::new() } else { service.origin.via.clone() };
    service.restart(&[("OPENSITE_ACCESS", "key"), ("FETCH_VIA", &via)]);
    service.visit(path).assert_error(401, "missing_api_key", "Authorization");
    assert_eq!(
        [
            service.visit("/c/sites").status,
            service.get("/c/sites").status,
            service.get(path).status
        ],
        [401, 200, 200]
    );
    if host == Host::Spin {
        let own = format!("/api/v1/sites?url=http://{}/", service.origin.address);
        service.get(&own).assert_error(503, "private_networks_open", "--runtime-config-file");
    }
}

fn it_keeps_within_its_size_and_retention(host: Host) {
    let mut service = Deployment::start(host, &[("OPENSITE_MAX_BYTES", "100000")]);
    let url = |number: usize| format!("https://full.lab.test/{number}");
    let read = |number, filler: usize| {
        service.origin.serve(
            &url(number),
            titled("Filler", &format!("<meta name=filler content={}>", "x".repeat(filler))),
        );
        service.read_now(&url(number)).ok();
    };
    // A record holds its filler once, and about 3 KB besides.
    (0..6).for_each(|number| read(number, 20_000));
    assert_eq!(service.listed("full.lab.test", 50), [5, 4, 3, 2].map(url));
    (0..4).for_each(|_| read(5, 20_000));
    assert_eq!(
        service.listed("full.lab.test", 50),
        [5, 4, 3, 2].map(url),
        "a reading that replaces another takes no more room"
    );
    read(6, 65_000);
    assert_eq!(service.listed("full.lab.test", 50), [6, 5].map(url));

    service.restart(&[("OPENSITE_RETENTION_MS", "1000")]);
    sleep(Duration::from_millis(1100));
    assert!(service.listed("full.lab.test", 50).is_empty());
    service.admin("POST", "/v1/admin/maintenance", "").ok();
    service.restart(&[("OPENSITE_RETENTION_MS", "")]);
    assert!(service.listed("full.lab.test", 50).is_empty(), "they were deleted, not only hidden");
}
