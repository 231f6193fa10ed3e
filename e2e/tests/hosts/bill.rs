//! What hits and misses cost on Workers, counted inside workerd. docs/operating.md has the table.

use std::thread::sleep;
use std::time::Duration;

use sitely_e2e::deployment::Deployment;
use sitely_e2e::meter::{Bill, metered_worker};
use sitely_e2e::origin::Reply;

use crate::product_html;

/// As many as a page keeps drift samples, so that the first lot fills those.
const PAGES: usize = 200;

pub fn a_million_misses_cost_under_ten_dollars() {
    let mut service = metered_worker();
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
    let bill = Bill::take(service, PAGES);
    let price = bill.price_of_a_million(what);
    assert!(
        !what.contains("misses")
            || bill.each("D1 rows written") >= 1.0
                && bill.each("Durable Object rows written") > 0.0,
        "a store is not metered"
    );
    price
}
