//! What the Worker's work costs, counted inside workerd.

use std::thread::sleep;
use std::time::Duration;

use serde_json::Value;
use xtask::Host;

use crate::deployment::Deployment;

/// Dollars for a million, on the paid plan.
const PRICES: [(&str, f64); 8] = [
    ("Worker requests", 0.30),
    ("KV reads", 0.50),
    ("KV writes", 5.00),
    ("Durable Object calls", 0.15),
    ("Durable Object rows written", 1.00),
    ("D1 rows read", 0.001),
    ("D1 rows written", 1.00),
    ("Queue operations", 0.40),
];

/// A Worker that counts what Cloudflare would bill. It is not started yet.
pub fn metered_worker() -> Deployment {
    let mut service = Deployment::stopped(Host::Worker);
    service.wrap_worker("meter.js", include_str!("meter.js"));
    service
}

/// The counts over some units of work, such as requests.
pub struct Bill {
    counts: Value,
    units: usize,
}

impl Bill {
    /// Takes the counts since they were last taken.
    pub fn take(service: &Deployment, units: usize) -> Self {
        // Some work follows its answer.
        sleep(Duration::from_millis(500));
        Self { counts: service.try_send("GET", "/meter", &[], "").unwrap().json, units }
    }

    /// How many of these one unit took.
    pub fn each(&self, operation: &str) -> f64 {
        self.counts[operation].as_f64().unwrap_or_default() / self.units as f64
    }

    pub fn price_of_a_million(&self, what: &str) -> f64 {
        let price = PRICES.iter().map(|(name, price)| self.each(name) * price).sum();
        println!("{} {what}: {}, which is ${price:.2} a million", self.units, self.counts);
        price
    }
}
