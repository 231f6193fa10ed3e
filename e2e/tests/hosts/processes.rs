//! What concerns a host that runs as processes of the operator's own: two at once, stopping, and backups.

use std::fs;
use std::io::Read;
use std::thread::sleep;
use std::time::Duration;

use libtest_mimic::Trial;
use rusqlite::Connection;
use serde_json::json;
use sitely_e2e::deployment::{Deployment, Member};
use sitely_e2e::packages::{install, shop};
use sitely_e2e::redis::{self, Redis};
use sitely_e2e::timing::{most_within, timed, wait_until};
use sitely_e2e::{at_once, named, obstacle, trial};
use xtask::Host;

use crate::{product, titled};

const NATIVE_AND_SPIN: crate::Separate =
    named![two_processes_act_as_one, a_backup_restores_everything];
/// Spin has its own HTTP server.
const NATIVE: crate::Separate =
    named![sigterm_lets_requests_finish, a_client_that_never_reads_is_dropped];

pub fn trials() -> impl Iterator<Item = Trial> {
    let all =
        [(Host::Native, NATIVE), (Host::Native, NATIVE_AND_SPIN), (Host::Spin, NATIVE_AND_SPIN)];
    all.into_iter().flat_map(|(host, tests)| {
        let obstacle = obstacle(host).or_else(|| redis::obstacle().filter(|_| host == Host::Spin));
        tests.iter().map(move |&(name, test)| {
            trial(format!("{}::processes::{name}", host.name()), obstacle, move || test(host))
        })
    })
}

fn two_processes_act_as_one(host: Host) {
    let (mut first, redis) = (Deployment::stopped(host), (host == Host::Spin).then(Redis::start));
    if let Some(Redis { url, .. }) = &redis {
        let file = first.state().join("runtime.toml");
        fs::write(&file, format!("[key_value_store.default]\ntype = 'redis'\nurl = '{url}'"))
            .unwrap();
        first.launch.arguments = vec![format!("--runtime-config-file={}", file.display())];
    }
    first.restart(&[]);
    first.key = first.sign_up();
    let pair = [&first, &first.twin()];
    a_hosts_rate_holds(pair);
    a_keys_budget_holds(pair);
    a_keys_removal_holds(pair);
    a_page_is_fetched_once_and_purged_from_both(pair);
    assert!(redis.is_none_or(|redis| redis.keys() > 0));
}

fn a_hosts_rate_holds(pair: [&Deployment; 2]) {
    install(&pair[0].member(), &shop("paced", "1.0.0", "").replace("second = 20", "second = 4"));
    pair[0].origin.serve_under("https://paced.test/p/", product("Paced"));
    at_once(24, |id| _ = pair[id % 2].extract(&format!("paced.test/p/{id}"), "").data());
    let busiest =
        most_within(&pair[0].origin.visits("https://paced.test/p/"), Duration::from_secs(3));
    assert!(busiest <= 3 * 4 + 1, "{busiest} in three seconds");
}

fn a_keys_budget_holds(pair: [&Deployment; 2]) {
    let member = pair[0].tenant(&json!({"id": "frugal", "rateLimitPerMinute": 6}));
    let members = pair.map(|service| Member { service, ..member.clone() });
    let statuses = at_once(20, |id| members[id % 2].get("/v1/schemas").status);
    assert_eq!(
        [200, 429].map(|wanted| statuses.iter().filter(|status| **status == wanted).count()),
        [6, 14]
    );
}

fn a_keys_removal_holds(pair: [&Deployment; 2]) {
    let member = pair[0].member();
    let elsewhere = Member { service: pair[1], ..member.clone() };
    elsewhere.get("/v1/schemas").ok();
    assert_eq!(member.call("DELETE", &format!("/v1/auth/keys/{}", member.key_id), "").status, 204);
    elsewhere.get("/v1/schemas").assert_error(401, "invalid_api_key", "not valid");
}

fn a_page_is_fetched_once_and_purged_from_both(pair: [&Deployment; 2]) {
    let (url, origin) = ("https://pair.lab.test/p/1", &pair[0].origin);
    let name = |service: &Deployment| service.extract(url, "").data()["product"]["name"].clone();
    origin.serve(url, product("Old").after(Duration::from_secs(1)));
    at_once(10, |id| assert_eq!(name(pair[id % 2]), "Old"));
    assert_eq!((pair.map(name), origin.visits(url).len()), (["Old", "Old"].map(Into::into), 1));
    origin.serve(url, product("New"));
    pair[0].admin("DELETE", &format!("/v1/admin/cache?url={url}"), "").ok();
    assert_eq!(name(pair[1]), "New");
}

/// By the steps of docs/operating.md.
fn a_backup_restores_everything(host: Host) {
    let service = Deployment::start(host, &[]);
    let team = service.tenant(&json!({"id": "team"}));
    install(&team, &shop("saved", "1.0.0", ""));
    service.origin.serve("https://saved.test/p/1", product("Saved"));
    service.origin.serve("https://saved.test/card", titled("Card", ""));
    team.extract("saved.test/p/1", "").data();
    service.record("saved.test/card").ok();
    let usage = team.get("/v1/usage").json["totals"].take();

    let mut restored = Deployment::stopped(host);
    let live = Connection::open(service.database_file()).unwrap();
    live.execute("VACUUM INTO ?1", [restored.database_file().to_str()]).unwrap();
    restored.restart(&[]);
    let team = Member { service: &restored, ..team };
    assert_eq!(team.get("/v1/usage").json["totals"]["liveFetches"], usage["liveFetches"]);
    assert!(team.extract("saved.test/p/1", "").cached());
    assert_eq!(restored.record("saved.test/card").ok()["title"], "Card");
    team.admin("GET", "/v1/admin/packages/saved", "").ok();
    assert!(restored.origin.visits("").is_empty());
}

fn sigterm_lets_requests_finish(host: Host) {
    let (mut service, url) = (Deployment::start(host, &[]), "https://stopping.lab.test/p/1");
    service.origin.serve(url, product("Finished").after(Duration::from_secs(2)));
    let mut caller = service.begin(&format!("/v1/extract?url={url}"), &service.key);
    let idle = service.begin("/healthz", &service.key);
    wait_until(|| !service.origin.visits(url).is_empty());
    let ((), took) = timed(|| service.stop());
    let mut answer = String::new();
    caller.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 200") && answer.contains("Finished"), "{answer}");
    assert!(took < Duration::from_secs(5), "an idle connection held the server for {took:?}");
    drop(idle);
}

fn a_client_that_never_reads_is_dropped(host: Host) {
    const REQUESTS: usize = 20;
    let service = Deployment::start(host, &[]);
    service.origin.serve("https://unread.lab.test/p/1", product(&"x".repeat(1 << 20)));
    service.extract("unread.lab.test/p/1", "").data();
    let mut client = service.begin("/healthz", &service.key);
    let request = format!(
        "GET /v1/extract?url=unread.lab.test/p/1 HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {}\r\n\r\n",
        service.key
    );
    std::io::Write::write_all(&mut client, request.repeat(REQUESTS).as_bytes()).unwrap();
    sleep(Duration::from_secs(14));

    client.set_read_timeout(Some(Duration::from_secs(5))).unwrap();
    let mut received = Vec::new();
    let end = client.read_to_end(&mut received).map_err(|error| error.kind());
    assert!(matches!(end, Ok(_) | Err(std::io::ErrorKind::ConnectionReset)), "{end:?}");
    assert!(received.len() < REQUESTS << 20, "all was still there to be read");
}
