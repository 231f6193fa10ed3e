//! Authenticated cache hits, beside a Worker that does only what a hit has to.

use std::thread;
use std::time::{Duration, Instant};

use sitely_e2e::corpus;
use sitely_e2e::deployment::{Deployment, encode};
use sitely_e2e::origin::Reply;
use xtask::Host;
use xtask::build::Recipe;
use xtask::server::{Server, client};

use crate::median;

const WARM_UP_PASSES: usize = 2;
const TIMED_PASSES: usize = 7;
const CONNECTIONS: usize = 8;
const REQUESTS_EACH: usize = 40;

/// Ours and the bare Worker's, in hits a second. They take turns.
pub fn beside(bare: &Server) -> [f64; 2] {
    let mut service = Deployment::stopped_with(Host::Worker, Recipe::WORKER.worker().unwrap());
    service.restart(&[]);
    service.key = service.sign_up();
    let page = corpus::pages("sites", "hackernews/list").remove(0);
    service.origin.serve(&page.url, Reply::html(page.bytes()));
    service.extract(&page.url, "").data();
    let hit = service.extract(&page.url, "");
    assert!(hit.cached());
    let urls = [
        format!("{}/v1/extract?url={}", service.url(), encode(&page.url)),
        format!("{}/hit", bare.url),
    ];
    client(Duration::from_secs(10)).put(&urls[1]).send(hit.json.to_string()).unwrap();
    let passes: Vec<_> = (0..WARM_UP_PASSES + TIMED_PASSES)
        .map(|_| urls.each_ref().map(|url| rate(url, &service.key)))
        .collect();
    [0, 1].map(|side| median(passes[WARM_UP_PASSES..].iter().map(|pass| pass[side]).collect()))
}

fn rate(url: &str, key: &str) -> f64 {
    let started = Instant::now();
    thread::scope(|scope| {
        for _ in 0..CONNECTIONS {
            scope.spawn(|| {
                let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
                for _ in 0..REQUESTS_EACH {
                    let request = agent.get(url).header("authorization", format!("Bearer {key}"));
                    assert!(request.call().unwrap().body_mut().read_to_vec().unwrap().len() > 1000);
                }
            });
        }
    });
    (CONNECTIONS * REQUESTS_EACH) as f64 / started.elapsed().as_secs_f64()
}
