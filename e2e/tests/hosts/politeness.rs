//! To a site, the whole deployment is one careful client.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use sitely_e2e::deployment::Deployment;
use sitely_e2e::origin::Reply;
use sitely_e2e::timing::{most_within, wait_until};
use sitely_e2e::{at_once, named};
use xtask::Host;

use crate::product;

/// Each has a deployment to itself, since they load it.
pub const TESTS: crate::Separate = named![
    crowds_are_coalesced_and_paced,
    an_open_breaker_outlives_a_restart_and_lets_one_probe_out,
    keys_and_fetches_in_flight_are_limited,
];

fn crowds_are_coalesced_and_paced(host: Host) {
    let service = Deployment::start(host, &[]);
    two_hundred_requests_make_one_fetch(&service);
    a_hundred_urls_keep_to_the_rate_and_the_concurrency(&service);
    a_waiter_is_served_when_the_first_caller_hangs_up(&service);
}

fn two_hundred_requests_make_one_fetch(service: &Deployment) {
    let url = "https://crowd.lab.test/p/1";
    service.origin.serve(url, product("Wanted").after(Duration::from_millis(500)));
    for answer in at_once(200, |_| service.extract(url, "")) {
        assert_eq!(answer.data()["product"]["name"], "Wanted");
    }
    let visited: Vec<_> = service
        .origin
        .visits("https://crowd.lab.test")
        .into_iter()
        .map(|visit| visit.url)
        .collect();
    assert_eq!(visited, ["https://crowd.lab.test/robots.txt", url]);
}

/// The package allows 20 a second and 8 at once. A quick origin meets the first limit, a slow one the second.
fn a_hundred_urls_keep_to_the_rate_and_the_concurrency(service: &Deployment) {
    for (name, delay) in [("quick", Duration::ZERO), ("slow", Duration::from_millis(800))] {
        let (prefix, other) =
            (format!("https://{name}.lab.test/p/"), format!("https://beside-{name}.lab.test/p/1"));
        (0..100).for_each(|id| {
            service.origin.serve(&format!("{prefix}{id}"), product("Paced").after(delay))
        });
        service.origin.serve(&other, product("Other"));
        let started = Instant::now();
        let answers = at_once(101, |id| {
            if id < 100 {
                return service.extract(&format!("{prefix}{id}"), "");
            }
            wait_until(|| service.origin.visits(&prefix).len() >= 10);
            service.extract(&other, "")
        });

        let visits = service.origin.visits(&prefix);
        let successes =
            answers[..100].iter().filter(|answer| answer.json["status"] == "success").count();
        assert!(
            successes >= 30 && successes == visits.len(),
            "{successes} successes of {} fetches",
            visits.len()
        );
        for refused in answers.iter().filter(|answer| answer.json["status"] != "success") {
            refused.assert_failure("rate_limited", "rate_limited", "rate limit");
            assert!(!refused.header("retry-after").is_empty());
        }
        for (index, visit) in visits.iter().enumerate() {
            assert!(
                visit.started - started + Duration::from_millis(20)
                    >= Duration::from_millis(50) * index as u32
            );
        }
        // A request that is held up on its way lands in the next second, hence the allowance.
        assert!(
            most_within(&visits, Duration::from_secs(1)) <= 20 + 4,
            "{name}: {}",
            most_within(&visits, Duration::from_secs(1))
        );
        assert!(
            most_within(&visits, delay) <= 8,
            "{name}: {} at once",
            most_within(&visits, delay)
        );

        answers[100].data();
        let passed = visits
            .iter()
            .filter(|visit| visit.started > service.origin.visits(&other)[0].started)
            .count();
        assert!(
            passed >= 5,
            "the other host's request went out only {passed} before the end of the queue"
        );
    }
}

fn a_waiter_is_served_when_the_first_caller_hangs_up(service: &Deployment) {
    let url = "https://hangup.narrow.test/p/1";
    let first = AtomicBool::new(true);
    service.origin.serve_with(url, move |_| {
        product("Anyway").after(Duration::from_secs(if first.swap(false, Ordering::Relaxed) {
            7
        } else {
            0
        }))
    });
    let caller = service.begin(&format!("/v1/extract?url={url}"), &service.key);
    wait_until(|| !service.origin.visits(url).is_empty());
    drop(caller);
    // A host that ends the first request has the waiter take over. One that lets it run hands over its result.
    assert_eq!(service.extract(url, "").data()["product"]["name"], "Anyway");
    assert!(service.origin.visits(url).len() <= 2);
}

fn an_open_breaker_outlives_a_restart_and_lets_one_probe_out(host: Host) {
    let mut service = Deployment::start(host, &[]);
    let url = |id: usize| format!("https://failing.lab.test/p/{id}");
    let fetches = |service: &Deployment| service.origin.visits("https://failing.lab.test").len();
    service.origin.serve(&url(0), product("Kept"));
    service.extract(&url(0), "").data();
    (1..4).for_each(|id| service.origin.serve(&url(id), Reply::status(403)));
    // With robots.txt and the page, the third failure is the fifth call, and half of them.
    (1..4).for_each(|id| service.extract(&url(id), "").assert_failure("blocked", "blocked", "403"));
    let opened = service.origin.visits(&url(3)).last().unwrap().started;
    assert_eq!(fetches(&service), 5);
    service.restart(&[]);
    let refused = service.extract(&url(4), "");
    refused.assert_failure("error", "circuit_open", "failing.lab.test");
    assert!((1..=30).contains(&refused.json["error"]["retryAfter"].as_u64().unwrap()));
    let stale = service.extract(&url(0), "&fresh=true");
    stale.assert_error(200, "circuit_open", "failing");
    assert_eq!(
        (stale.json["status"].as_str(), stale.json["data"]["product"]["name"].as_str()),
        (Some("stale"), Some("Kept"))
    );
    service.origin.serve("https://healthy.lab.test/p/1", product("Healthy"));
    service.extract("https://healthy.lab.test/p/1", "").data();
    assert_eq!(fetches(&service), 5);

    sleep(Duration::from_secs(31).saturating_sub(opened.elapsed()));
    (4..14).for_each(|id| {
        service.origin.serve(&url(id), Reply::status(530).after(Duration::from_secs(1)))
    });
    service.extract(&url(1), "").assert_failure("error", "circuit_open", "failing");
    assert_eq!(fetches(&service), 5, "a URL that is known to be bad is no probe");
    let answers = at_once(10, |id| service.extract(&url(id + 4), ""));
    assert_eq!(fetches(&service), 6);
    assert_eq!(
        answers.iter().filter(|answer| answer.json["error"]["kind"] == "circuit_open").count(),
        9
    );
    assert!(
        service.extract(&url(14), "").json["error"]["retryAfter"].as_u64().unwrap() > 30,
        "a failed probe doubles the wait"
    );
}

fn keys_and_fetches_in_flight_are_limited(host: Host) {
    let mut service = Deployment::start(
        host,
        &[("RATE_LIMIT_PER_KEY_PER_MINUTE", "6"), ("SERVER_MAX_INFLIGHT_EXTRACTIONS", "2")],
    );
    let answers = at_once(40, |_| service.get("/v1/sites"));
    assert_eq!(answers.iter().filter(|answer| answer.status == 200).count(), 6);
    for refused in answers.iter().filter(|answer| answer.status != 200) {
        refused.assert_failure("rate_limited", "rate_limited", "6 requests a minute");
        assert!((1..=10).contains(&refused.header("retry-after").parse().unwrap()));
        assert_eq!(refused.header("x-ratelimit-remaining"), "0");
    }

    service.key = service.sign_up();
    let (url, delay) =
        (|id| format!("https://flight{id}.lab.test/p/1"), Duration::from_millis(500));
    (0..8).for_each(|id| service.origin.serve(&url(id), product("One of few").after(delay)));
    let batch = serde_json::json!({"requests": (0..8).map(|id| serde_json::json!({"url": url(id)})).collect::<Vec<_>>()});
    let results =
        service.call("POST", "/v1/extract", &[], &batch.to_string()).json["results"].take();
    let statuses: Vec<_> = results
        .as_array()
        .unwrap()
        .iter()
        .map(|result| result["status"].as_str().unwrap())
        .collect();
    assert_eq!(
        statuses,
        [["success"; 6].as_slice(), &["rate_limited"; 2]].concat(),
        "each entry costs one unit"
    );
    let mut pages = service.origin.visits("https://flight");
    pages.retain(|visit| !visit.url.ends_with("robots.txt"));
    assert_eq!(most_within(&pages, delay), 2);
}
