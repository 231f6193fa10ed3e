//! What hits and misses cost on Workers, counted inside workerd. docs/operating.md has the table.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use sitely_e2e::deployment::Deployment;
use sitely_e2e::origin::Reply;
use xtask::Host;

use crate::product_html;

/// Dollars for a million, on the paid plan.
const PRICES: [(&str, f64); 7] = [
    ("Worker requests", 0.30),
    ("KV reads", 0.50),
    ("KV writes", 5.00),
    ("Durable Object calls", 0.15),
    ("Durable Object rows written", 1.00),
    ("D1 rows read", 0.001),
    ("D1 rows written", 1.00),
];
/// As many as a page keeps drift samples, so that the first lot fills those.
const PAGES: usize = 200;

pub fn a_million_misses_cost_under_ten_dollars() {
    let mut service = Deployment::stopped(Host::Worker);
    let entry = service.state().join("meter.js");
    let worker = serde_json::json!(service.launch.build).to_string();
    fs::write(&entry, include_str!("meter.js").replace("\"WORKER\"", &worker)).unwrap();
    service.launch.build = entry;
    service.restart(&[]);
    service.key = service.sign_up();
    // It has every field, since a page that is suspected of drift is sampled at each miss.
    let page = product_html("Billed") + "<p class=colour>red";
    service.origin.serve_under("https://billed.lab.test/p/", Reply::html(page));

    let read = |lot: &str, is_cached: bool| {
        for id in 0..PAGES {
            assert_eq!(
                service.extract(&format!("billed.lab.test/p/{lot}{id}"), "").cached(),
                is_cached
            );
            // So that none waits for the host's rate.
            sleep(Duration::from_millis(if is_cached { 0 } else { 40 }));
        }
    };
    read("first", false);
    price_of_a_million(&service, "first misses");
    read("next", false);
    let misses = price_of_a_million(&service, "misses");
    read("next", true);
    price_of_a_million(&service, "first hits");
    read("next", true);
    let hits = price_of_a_million(&service, "hits");
    // The page's row is deleted in the end, at up to three more rows.
    assert!(hits < 1.1 && misses + 3.0 < 10.0);
}

/// From the counts since it was last called.
fn price_of_a_million(service: &Deployment, what: &str) -> f64 {
    // Some work follows its answer.
    sleep(Duration::from_millis(500));
    let counts = service.try_send("GET", "/meter", &[], "").unwrap().json;
    let each = |name: &str| counts[name].as_f64().unwrap_or_default() / PAGES as f64;
    let price = PRICES.iter().map(|(name, price)| each(name) * price).sum();
    assert!(
        !what.contains("misses")
            || each("D1 rows written") >= 1.0 && each("Durable Object rows written") > 0.0,
        "a store is not metered: {counts}"
    );
    println!("{PAGES} {what}: {counts}, which is ${price:.2} a million");
    price
}
