//! Callers share a host's turns, the service's capacity and its cache.

use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;
use sitely_e2e::deployment::{Deployment, Member};
use sitely_e2e::origin::{Delivery, Reply};
use sitely_e2e::packages::{install, shop};
use sitely_e2e::timing::{timed, wait_until};
use sitely_e2e::{at_once, named};
use xtask::Host;

use crate::{product, product_html, titled};

pub const TESTS: crate::Separate =
    named![a_hosts_turns_are_shared, capacity_is_shared, the_cache_is_bounded_and_shared];

fn a_hosts_turns_are_shared(host: Host) {
    let service = Deployment::start(host, &[]);
    let [noisy, quiet] = ["noisy", "quiet"].map(|id| service.tenant(&json!({"id": id})));
    a_strangers_read_gives_up_the_only_slot(&quiet);
    single_requests_go_before_a_batch(&noisy, &quiet);
    twenty_links_wait_for_their_turns(&service);
}

fn a_strangers_read_gives_up_the_only_slot(quiet: &Member<'_>) {
    let (service, silent) = (quiet.service, "https://held.narrow.test/silent");
    service.origin.serve(silent, titled("Late", "").after(Duration::from_secs(30)));
    service.origin.serve_under("https://held.narrow.test/p/", product("Served"));
    thread::scope(|scope| {
        let stranger = scope.spawn(|| service.record(silent));
        wait_until(|| !service.origin.visits(silent).is_empty());
        let (answer, took) = timed(|| quiet.extract("held.narrow.test/p/0", ""));
        answer.data();
        assert!(took < Duration::from_secs(5), "{took:?}");
        (1..9).for_each(|id| _ = quiet.extract(&format!("held.narrow.test/p/{id}"), "").data());
        stranger.join().unwrap().assert_error(429, "rate_limited", "gave its slot");
    });
}

fn single_requests_go_before_a_batch(noisy: &Member<'_>, quiet: &Member<'_>) {
    let (service, url) = (quiet.service, |id: &str| format!("https://turns.test/p/{id}"));
    install(&service.member(), &shop("turns", "1.0.0", "").replace("second = 20", "second = 2"));
    service.origin.serve_under(&url(""), product("In turn"));
    let entries: Vec<_> = (0..20).map(|id| json!({"url": url(&format!("bulk{id}"))})).collect();
    thread::scope(|scope| {
        let batch = scope
            .spawn(|| noisy.call("POST", "/v1/extract", &json!({"requests": entries}).to_string()));
        wait_until(|| service.origin.visits(&url("bulk")).len() >= 2);
        // It waits for the batch's fetch of that page, which then no longer has the batch's place.
        quiet.extract(&url("bulk19"), "").data();
        assert!(service.origin.visits(&url("bulk")).len() < 20);
        for id in 0..10 {
            let (single, asked) = (url(&format!("single{id}")), Instant::now());
            quiet.extract(&single, "").data();
            let waited = asked..service.origin.visits(&single)[0].started;
            let ahead = service
                .origin
                .visits(&url("bulk"))
                .iter()
                .filter(|visit| waited.contains(&visit.started))
                .count();
            // One may have been on its way already.
            assert!(ahead <= 2, "{ahead} of the batch went first");
        }
        let results = batch.join().unwrap().json["results"].take();
        assert!(
            results.as_array().unwrap().iter().all(|result| result["status"] == "success"),
            "{results}"
        );
    });
}

fn twenty_links_wait_for_their_turns(service: &Deployment) {
    service.origin.serve_under("https://unfurled.test/link/", titled("Unfurled", ""));
    for answer in at_once(20, |id| service.record(&format!("unfurled.test/link/{id}"))) {
        assert_eq!(answer.ok()["title"], "Unfurled");
    }
}

fn capacity_is_shared(host: Host) {
    let service = Deployment::start(host, &[("CLIENT_IP_HEADER", "x-forwarded-for")]);
    let quiet = service.tenant(&json!({"id": "quiet"}));
    callers_who_hang_up_hold_nothing(&quiet);
    stalled_bodies_give_way(&quiet);
}

/// A product's page of about this many bytes.
fn large(bytes: usize) -> Reply {
    Reply::html(format!(
        "<title>Large</title><!--{}-->{}",
        "x".repeat(bytes),
        product_html("Large")
    ))
}

/// It sends nearly all of itself, and then nothing more.
fn stalling(bytes: usize) -> Reply {
    large(bytes).delivered(Delivery::Paced(bytes, Duration::from_secs(30)))
}

fn callers_who_hang_up_hold_nothing(quiet: &Member<'_>) {
    let service = quiet.service;
    service.origin.serve_under("https://gone", stalling(1_200_000));
    let begin = |id| {
        for file in ["robots.txt", ".well-known/opensite.json"] {
            service.origin.serve(&format!("https://gone{id}.test/{file}"), Reply::status(404));
        }
        service.begin(&format!("/api/v1/sites?url=gone{id}.test/slow"), &service.key)
    };
    let callers: Vec<_> = (0..8).map(begin).collect();
    wait_until(|| {
        service.origin.visits("https://gone").iter().filter(|visit| visit.bytes_sent > 0).count()
            == 8
    });
    drop(callers);
    // Spin and wrangler's proxy do not say that a caller has gone. There the stalled bodies give way.
    if service.host == Host::Native {
        let in_flight = |id| {
            service.admin("GET", &format!("/v1/admin/hosts/gone{id}.test"), "").json["inFlight"]
                .take()
        };
        let ((), took) = timed(|| wait_until(|| (0..8).all(|id| in_flight(id) == 0)));
        assert!(took < Duration::from_secs(2), "{took:?}");
    }
    service.origin.serve("https://after.lab.test/p/1", large(1_200_000));
    quiet.extract("after.lab.test/p/1", "").data();
}

fn stalled_bodies_give_way(quiet: &Member<'_>) {
    let service = quiet.service;
    let stranger = |id| {
        service.origin.serve(&format!("https://trickle{id}.test/slow"), stalling(300_000));
        let address = format!("203.0.113.{id}");
        service.send(
            "GET",
            &format!("/api/v1/sites?url=trickle{id}.test/slow"),
            &[("x-forwarded-for", &address)],
            "",
        )
    };
    let refusals = thread::scope(|scope| {
        let strangers = scope.spawn(|| at_once(26, stranger));
        wait_until(|| {
            service
                .origin
                .visits("https://trickle")
                .iter()
                .filter(|visit| visit.bytes_sent > 0)
                .count()
                >= 26
        });
        at_once(12, |id| {
            service.origin.serve(&format!("https://large{id}.lab.test/p/1"), large(400_000));
            quiet.extract(&format!("large{id}.lab.test/p/1"), "").data();
        });
        // So that the strangers' retries end at once.
        (0..26).for_each(|id| {
            service.origin.serve(&format!("https://trickle{id}.test/slow"), titled("Over", ""))
        });
        strangers.join().unwrap()
    });
    let overloaded: Vec<_> =
        refusals.iter().filter(|answer| answer.json["error"]["kind"] == "overloaded").collect();
    assert!(!overloaded.is_empty(), "none gave way");
    assert!(overloaded.iter().all(|answer| answer.json["error"]["retryAfter"].is_u64()));
}

fn the_cache_is_bounded_and_shared(host: Host) {
    let service = Deployment::start(host, &[("CACHE_MAX_BYTES", "1000000")]);
    let [noisy, quiet] = ["noisy", "quiet"].map(|id| service.tenant(&json!({"id": id})));
    service.origin.serve_under("https://kept.lab.test/p/", product("Small"));
    service.origin.serve_under("https://filling.lab.test/p/", product(&"large ".repeat(10_000)));
    let is_cached = |id| quiet.extract(&format!("kept.lab.test/p/{id}"), "").cached();
    assert!(!(0..5).any(is_cached));
    (0..60).for_each(|variant| {
        _ = noisy.extract(&format!("filling.lab.test/p/1?x={variant}"), "").data()
    });

    // An eviction follows its answer.
    wait_until(|| {
        (500_000.0..=1_000_000.0).contains(&service.metric(r#"stored_bytes{store="cache"}"#))
    });
    assert!((0..5).all(is_cached), "the tenant with the most loses its rows");
    let purged =
        service.admin("DELETE", "/v1/admin/cache?site=lab", "").ok()["deleted"].as_u64().unwrap();
    assert!((5 + 8..=5 + 16).contains(&purged), "{purged} rows");
}
