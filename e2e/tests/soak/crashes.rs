//! The host is killed without warning, and what it acknowledged is still there.

use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::json;
use sitely_e2e::deployment::{ADMIN_SECRET, Deployment};
use sitely_e2e::packages::{built, shop};
use xtask::Host;
use xtask::shell::{command, output};

use crate::product;

const KILLS_WHILE_MIGRATING: usize = 5;
const KILLS_AT_WORK: usize = 15;
const MOST_CALLS: usize = 500;

fn kill_after(delay: Duration, service: &Deployment) {
    sleep(delay);
    output(command("kill").arg("-KILL").args(service.processes()));
}

pub fn twenty_kills(host: Host) {
    let mut random = Rng::with_seed(1);
    let mut service = Deployment::start(host, &[]);
    let started = Instant::now();
    let spare = Deployment::start_keyless(host, &[]);
    let start_up = started.elapsed();
    drop(spare);
    // The schema is made between the start and the first answer.
    for _ in 0..KILLS_WHILE_MIGRATING {
        let (mut new, delay) =
            (Deployment::stopped(host), start_up.mul_f64(random.f64().powf(0.2)));
        new.spawn();
        thread::scope(|scope| {
            let killer = scope.spawn(|| kill_after(delay, &new));
            while !killer.is_finished() && new.try_send("GET", "/healthz", &[], "").is_err() {
                sleep(Duration::from_millis(2));
            }
        });
        new.restart(&[]);
        new.key = new.sign_up();
        new.admin("GET", "/v1/admin/drift", "").ok();
    }

    let mut counts = [0; 3];
    for round in 0..KILLS_AT_WORK {
        let delay = Duration::from_millis(random.u64(100..1200));
        let acknowledged = thread::scope(|scope| {
            let service = &service;
            let workers = [sign_up, publish, read].map(|work| {
                scope.spawn(move || {
                    (0..MOST_CALLS)
                        .map_while(|call| work(service, &format!("r{round}n{call}")))
                        .collect::<Vec<_>>()
                })
            });
            kill_after(delay, service);
            workers.map(|worker| worker.join().unwrap())
        });
        service.restart(&[]);
        let [keys, packages, urls] = &acknowledged;
        for key in keys {
            service
                .send("GET", "/v1/auth/keys", &[("authorization", &format!("Bearer {key}"))], "")
                .ok();
        }
        packages
            .iter()
            .for_each(|id| assert_eq!(service.get(&format!("/v1/sites/{id}")).ok()["id"], *id));
        urls.iter().for_each(|url| assert!(service.extract(url, "").cached(), "{url}"));
        // The read that was cut off held a lease and a slot.
        let cut_off = format!("https://crash.lab.test/p/r{round}n{}", urls.len());
        service.origin.serve(&cut_off, product("Again", ""));
        service.extract(&cut_off, "").data();
        counts = [0, 1, 2].map(|kind| counts[kind] + acknowledged[kind].len());
    }
    let is_idle =
        || service.admin("GET", "/v1/admin/hosts/crash.lab.test", "").ok()["inFlight"] == 0;
    assert!((0..20).any(|_| is_idle() || {
        sleep(Duration::from_millis(500));
        false
    }));
    println!("{counts:?} signups, packages and reads were acknowledged, and all were kept");
    assert!(counts.iter().all(|count| *count > 0));
}

fn sign_up(service: &Deployment, name: &str) -> Option<String> {
    let body = json!({"email": format!("{name}@example.com")}).to_string();
    let answer = service
        .try_send("POST", "/v1/auth/signup", &[("x-admin-secret", ADMIN_SECRET)], &body)
        .ok()?;
    Some(answer.json["apiKey"].as_str()?.to_owned())
}

fn publish(service: &Deployment, id: &str) -> Option<String> {
    let ((path, package), bearer) =
        (built(&shop(id, "1.0.0", "")), format!("Bearer {}", service.key));
    let answer = service
        .try_send(
            "PUT",
            &path,
            &[("x-admin-secret", ADMIN_SECRET), ("authorization", &bearer)],
            &package,
        )
        .ok()?;
    (answer.status == 201).then(|| id.to_owned())
}

fn read(service: &Deployment, id: &str) -> Option<String> {
    let (url, bearer) =
        (format!("https://crash.lab.test/p/{id}"), format!("Bearer {}", service.key));
    service.origin.serve(&url, product(id, "").after(Duration::from_millis(40)));
    let answer = service
        .try_send("GET", &format!("/v1/extract?url={url}"), &[("authorization", &bearer)], "")
        .ok()?;
    (answer.json["status"] == "success").then_some(url)
}
