//! A job uses all of each host's rate, and gives way to single requests.

use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use serde_json::json;
use sitely_e2e::deployment::Deployment;
use sitely_e2e::timing::{most_within, timed};
use xtask::Host;

use super::{article, texts};

pub fn five_hosts_run_at_their_rates(host: Host) {
    let service = Deployment::start(host, &[]);
    let (member, other, site) = (service.member(), service.member(), |number: usize| {
        format!("https://paced{}.test/", number % 5)
    });
    (0..5).for_each(|number| {
        service.origin.serve_under(&(site(number) + "page/"), article("Page", &[]))
    });
    let urls: Vec<_> =
        (0..500).map(|number| format!("{}page/{number}", site(number / 100))).collect();
    let started = Instant::now();
    let path = member.start_job(&json!({"reading": "content", "urls": urls}));
    let (took, slowest) = scope(|scope| {
        let singles = scope.spawn(|| {
            let single = |number| {
                sleep(Duration::from_secs(3));
                let (answer, took) = timed(|| {
                    other.get(&format!("/v1/content?url={}page/single{number}", site(number)))
                });
                answer.data();
                took
            };
            (0..10).map(single).max().unwrap()
        });
        member.finish(&path);
        (started.elapsed(), singles.join().unwrap())
    });
    let busiest = (0..5)
        .map(|number| {
            most_within(&service.origin.visits(&(site(number) + "page/")), Duration::from_secs(10))
        })
        .max();
    println!(
        "{}: 500 URLs in {took:.1?}; the slowest single request took {slowest:.1?}; the busiest 10 s had {busiest:?}",
        host.name()
    );
    assert_eq!(texts(&member.results(&path), "/status"), ["success"; 500]);
    // A window that starts with one request can end with another.
    assert!(
        took < Duration::from_millis(57_500)
            && slowest < Duration::from_secs(3)
            && busiest <= Some(21)
    );
}
