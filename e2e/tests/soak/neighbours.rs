//! A well-behaved tenant beside a noisy one and a stranger without a key.

use std::fs;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use serde_json::json;
use sitely_e2e::deployment::{Deployment, Member};
use sitely_e2e::origin::{Delivery, Reply};
use sitely_e2e::packages::{install, shop};
use sitely_e2e::timing::{most_within, timed};
use xtask::Host;

use crate::{memory, product};

const MINUTE: Duration = Duration::from_secs(60);
const CACHE_BYTES: usize = 10_000_000;
/// All three callers use this host, which allows two requests a second.
const SHARED: &str = "https://common.test/p/";
const OTHER_CALLERS: usize = 2;

/// What one kind of noise does each time, and the pause after it.
type Noise = (fn(&Member<'_>, usize), u64);

const NOISES: [Noise; 8] = [
    (hang_up, 1000),
    (|noisy, id| drop(noisy.extract(&format!("{SHARED}failing{id}"), "")), 20_000),
    (|noisy, id| drop(noisy.extract(&format!("failing.lab.test/p/{id}"), "")), 500),
    (trickle, 0),
    (batch, 1000),
    (|noisy, id| drop(noisy.extract(&format!("filling.lab.test/p/1?x={id}"), "")), 500),
    (|noisy, id| drop(noisy.service.record(&format!("{SHARED}stranger{id}"))), 500),
    (|noisy, id| drop(noisy.service.record(&format!("{SHARED}silent{id}"))), 1000),
];

pub fn five_minutes(host: Host) {
    let service = Deployment::start(host, &[("CACHE_MAX_BYTES", &CACHE_BYTES.to_string())]);
    let [good, noisy] = ["good", "noisy"].map(|id| service.tenant(&json!({"id": id})));
    serve_sites(&service);
    let hit = |_| {
        let (answer, took) = timed(|| good.extract("own.lab.test/p/hot", ""));
        (answer.json["cached"] == true).then_some(took)
    };
    (0..3).for_each(|id| _ = hit(id));
    let quiet = p95(&repeat(Instant::now() + MINUTE / 2, 100, hit));

    let (until, noisy) = (Instant::now() + 5 * MINUTE, &noisy);
    let (hits, own, shared, sizes) = thread::scope(|scope| {
        for (noise, pause) in NOISES {
            scope.spawn(move || repeat(until, pause, |id| noise(noisy, id)));
        }
        let hits = scope.spawn(|| repeat(until, 100, hit));
        let own = scope
            .spawn(|| repeat(until, 1000, |id| turns_waited(&good, "https://own.lab.test/p/", id)));
        let shared = scope.spawn(|| repeat(until, 1000, |id| turns_waited(&good, SHARED, id)));
        let sizes = [(); 5].map(|()| {
            sleep(MINUTE);
            [
                memory(&service),
                service.metric(r#"stored_bytes{store="cache"}"#) as usize,
                file_bytes(&service),
            ]
        });
        (hits.join().unwrap(), own.join().unwrap(), shared.join().unwrap(), sizes)
    });

    let shares = [successes(&hits), successes(&own), successes(&shared)];
    let (loud, most_turns) = (p95(&hits), *shared.iter().flatten().max().unwrap());
    let rates =
        [(SHARED, 2), ("https://filling.lab.test/p/", 20), ("https://failing.lab.test/p/", 20)]
            .map(|(site, rate)| {
                (most_within(&service.origin.visits(site), 10 * Duration::from_secs(1)), 10 * rate)
            });
    println!(
        "successes of hits, own misses and shared misses: {shares:?}; p95 of hits: {quiet:.1?} quiet, {loud:.1?} loud; \
         a miss waited {most_turns} turns at most; requests in ten seconds, and allowed: {rates:?}; \
         memory in MB, cache and database file after each minute: {sizes:?}"
    );
    assert!(shares.iter().all(|(good, all)| 100 * good >= 99 * all));
    assert!(most_turns <= OTHER_CALLERS);
    assert!(rates.iter().all(|(busiest, allowed)| *busiest <= allowed + 1));
    assert!(sizes[4][0] < sizes[1][0] * 3 / 2 + 20, "memory is not level");
    // A row that passes the budget is evicted just after its answer.
    assert!(
        sizes
            .iter()
            .all(|[_, cache, file]| *cache < CACHE_BYTES * 21 / 20 && *file < CACHE_BYTES * 3 / 2)
    );
    assert!(sizes[4][1] > CACHE_BYTES / 2, "the cache was never full");
    assert!(loud <= 3 * quiet);
}

fn serve_sites(service: &Deployment) {
    install(&service.member(), &shop("common", "1.0.0", "").replace("second = 20", "second = 2"));
    for (prefix, reply) in [
        (SHARED, product("Common", "")),
        (&format!("{SHARED}failing"), Reply::status(500)),
        (&format!("{SHARED}silent"), product("Silent", "").after(Duration::from_secs(30))),
        ("https://own.lab.test/p/", product("Own", "")),
        ("https://failing.lab.test/p/", Reply::status(503)),
        ("https://filling.lab.test/p/", product(&"large ".repeat(15_000), "")),
        ("https://slow.lab.test/p/", slow(1_200_000)),
        ("https://trickling.lab.test/p/", slow(300_000)),
    ] {
        service.origin.serve_under(prefix, reply);
    }
}

fn slow(bytes: usize) -> Reply {
    product("Slow", &format!("<!--{}-->", "x".repeat(bytes + 100)))
        .delivered(Delivery::Paced(bytes, Duration::from_secs(10)))
}

fn hang_up(noisy: &Member<'_>, id: usize) {
    let caller = noisy
        .service
        .begin(&format!("{}/v1/extract?url=slow.lab.test/p/{id}", noisy.prefix), &noisy.key);
    sleep(Duration::from_secs(1));
    drop(caller);
}

fn trickle(noisy: &Member<'_>, id: usize) {
    sitely_e2e::at_once(6, |each| {
        drop(noisy.extract(&format!("trickling.lab.test/p/{id}-{each}"), ""))
    });
}

fn batch(noisy: &Member<'_>, id: usize) {
    let entries: Vec<_> =
        (0..20).map(|entry| json!({"url": format!("{SHARED}bulk{id}-{entry}")})).collect();
    noisy.call("POST", "/v1/extract", &json!({"requests": entries}).to_string());
}

/// How many other requests reached the site while this miss waited, if it succeeded.
fn turns_waited(good: &Member<'_>, site: &str, id: usize) -> Option<usize> {
    let (url, asked, origin) = (format!("{site}good{id}."), Instant::now(), &good.service.origin);
    let answer = good.extract(&url, "");
    if answer.json["status"] != "success" {
        println!("{}", answer.json);
        return None;
    }
    let waited = asked..origin.visits(&url)[0].started;
    Some(origin.visits(site).iter().filter(|visit| waited.contains(&visit.started)).count())
}

fn repeat<T>(until: Instant, pause_ms: u64, work: impl Fn(usize) -> T) -> Vec<T> {
    let paced = |id| (work(id), sleep(Duration::from_millis(pause_ms))).0;
    (0..).take_while(|_| Instant::now() < until).map(paced).collect()
}

fn successes<T>(outcomes: &[Option<T>]) -> (usize, usize) {
    (outcomes.iter().flatten().count(), outcomes.len())
}

fn p95(times: &[Option<Duration>]) -> Duration {
    let mut times: Vec<_> = times.iter().flatten().collect();
    times.sort();
    *times[times.len() * 95 / 100]
}

/// Zero on Workers.
fn file_bytes(service: &Deployment) -> usize {
    fs::metadata(service.database_file()).map_or(0, |file| file.len() as usize)
}
