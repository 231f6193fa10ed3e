//! How the native server shares its cores between large pages and cache hits. It needs two.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use sitely_e2e::at_once;
use sitely_e2e::deployment::Deployment;
use sitely_e2e::origin::Reply;
use sitely_e2e::timing::timed;
use xtask::Host;
use xtask::shell::{command, output};

const HIT: &str = "/v1/content?url=small.test";

fn start() -> Deployment {
    let mut service = Deployment::stopped_with(Host::Native, crate::OPTIMISED.clone());
    service.restart(&[
        ("FETCH_DEFAULT_RPS", "10000"),
        ("FETCH_MAX_RPS", "10000"),
        ("RATE_LIMIT_PER_KEY_PER_MINUTE", "10000000"),
    ]);
    service.key = service.sign_up();
    let menu = "<div class=card><a href=/other>Another thing</a><span>Words about it.</span></div>"
        .repeat(25_000);
    service.origin.serve_under(
        "https://large",
        Reply::html(format!("<!doctype html><nav>{menu}</nav><main><p>The story itself.")),
    );
    service.origin.serve("https://small.test/", Reply::html("<p>A small page."));
    service
}

/// It has 2 MB. Each reader has a host of its own.
fn read_large_page(service: &Deployment, reader: usize) {
    service.get(&format!("/v1/content?url=large{reader}.test&fresh=true")).data();
}

/// Of hits on one connection, as a client library makes them.
fn percentile_95(service: &Deployment) -> Duration {
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let hit = |_| {
        thread::sleep(Duration::from_millis(3));
        let request = agent
            .get(format!("{}{HIT}", service.url()))
            .header("authorization", format!("Bearer {}", service.key));
        timed(|| request.call().unwrap().body_mut().read_to_vec().unwrap()).1
    };
    let mut times: Vec<_> = (0..1000).map(hit).collect();
    times.sort();
    times[950]
}

pub fn hits_stay_quick_beside_two_large_pages(_: Host) {
    let (service, is_over) = (start(), AtomicBool::new(false));
    service.get(HIT).data();
    let quiet = percentile_95(&service);
    let busy = thread::scope(|scope| {
        for reader in 0..2 {
            let (service, is_over) = (&service, &is_over);
            scope.spawn(move || {
                (0..100_000)
                    .take_while(|_| !is_over.load(Ordering::Relaxed))
                    .for_each(|_| read_large_page(service, reader))
            });
        }
        let busy = percentile_95(&service);
        is_over.store(true, Ordering::Relaxed);
        busy
    });
    println!("a hit's p95 is {quiet:.2?} alone, and {busy:.2?} beside two large pages");
    assert!(busy <= 5 * quiet);
}

pub fn two_parse_more_than_one(_: Host) {
    let service = start();
    let [one, two] = ["0", "0,1"].map(|cores| {
        output(command("taskset").args([
            "--all-tasks",
            "--cpu-list",
            "--pid",
            cores,
            &service.processes()[0],
        ]))
        .unwrap();
        let started = Instant::now();
        at_once(4, |reader| (0..40).for_each(|_| read_large_page(&service, reader)));
        160.0 / started.elapsed().as_secs_f64()
    });
    println!(
        "one core reads {one:.0} large pages a second, and two {two:.0}: {:.2} times as many",
        two / one
    );
    assert!(two >= 1.7 * one);
}
