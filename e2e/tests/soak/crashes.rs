//! The host is killed without warning, and what it acknowledged is still there.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::json;
use sitely_e2e::deployment::{ADMIN_SECRET, Deployment};
use sitely_e2e::packages::{built, shop};
use xtask::Host;
use xtask::shell::{command, output};

use crate::product;

/// The host is killed once as soon as each of these is on disk. Later migrations are then under way.
const EARLY_TABLES: [&str; 5] =
    ["migrations", "tenants", "gate_cells", "records", "tenant_hostnames"];
const LAST_TABLE: &str = "drift_reports";
const KILLS_AT_WORK: usize = 15;
const MOST_CALLS: usize = 500;

fn kill_after(delay: Duration, service: &Deployment) {
    sleep(delay);
    output(command("kill").arg("-KILL").args(service.processes()));
}

/// Whether a database file under `folder` mentions the table.
fn has_table(folder: &Path, table: &str) -> bool {
    let statement = format!("CREATE TABLE {table} (");
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).any(|path| {
        let name = path.file_name().unwrap().to_string_lossy();
        let is_database = name.contains(".db") || name.contains(".sqlite");
        let text = || String::from_utf8_lossy(&fs::read(&path).unwrap_or_default()).into_owned();
        has_table(&path, table) || is_database && text().contains(&statement)
    })
}

/// Returns whether the kill left the schema unfinished.
fn kill_while_migrating(host: Host, table: &str) -> bool {
    let mut new = Deployment::stopped(host);
    new.spawn();
    // A shell that waits for its cue kills sooner than a new process could.
    let mut killer = command("sh");
    killer.args(["-c", "read ids; kill -KILL $ids"]).stdin(Stdio::piped());
    let mut killer = killer.spawn().unwrap();
    let (ids, killed) = (Mutex::new(new.processes()), AtomicBool::new(false));
    let deadline = Instant::now() + Duration::from_secs(120);
    let goes_on = || !killed.load(Relaxed) && Instant::now() < deadline;
    thread::scope(|scope| {
        scope.spawn(|| {
            while goes_on() {
                let current = new.processes();
                *ids.lock().unwrap() = current;
            }
        });
        // The wasm hosts migrate on their first request.
        scope.spawn(|| {
            while goes_on() && new.try_send("GET", "/healthz", &[], "").is_err() {
                sleep(Duration::from_millis(20));
            }
        });
        while goes_on() && !has_table(new.state(), table) {}
        writeln!(killer.stdin.as_ref().unwrap(), "{}", ids.lock().unwrap().join(" ")).unwrap();
        killed.store(true, Relaxed);
    });
    killer.wait().unwrap();
    let was_unfinished = !has_table(new.state(), LAST_TABLE);
    new.restart(&[]);
    new.key = new.sign_up();
    new.admin("GET", "/v1/admin/drift", "").ok();
    was_unfinished
}

pub fn twenty_kills(host: Host) {
    let midway = EARLY_TABLES.iter().filter(|table| kill_while_migrating(host, table)).count();
    println!("{midway} of {} kills left the schema unfinished", EARLY_TABLES.len());
    assert!(midway > 0);

    let (mut random, mut service) = (Rng::with_seed(1), Deployment::start(host, &[]));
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
