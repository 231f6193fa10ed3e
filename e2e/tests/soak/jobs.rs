//! Large jobs: across kills and duplicated deliveries, beside Scrapy, and on Cloudflare's bill.

use std::collections::HashSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sitely_e2e::deployment::Deployment;
use sitely_e2e::meter::{Bill, metered_worker};
use sitely_e2e::origin::Reply;
use sitely_e2e::timing::timed;
use xtask::Host;
use xtask::shell::{command, output};
use xtask::toolchain::python_program;

use crate::{memory, product};

const HOSTS: usize = 200;
const KILLS: usize = 3;
const MAX_TIME: Duration = Duration::from_secs(1800);

fn optimised_server() -> Deployment {
    Deployment::stopped_with(Host::Native, crate::OPTIMISED.clone())
}

/// Every host has products of about 20 KB, and no robots.txt.
fn start(service: &mut Deployment) {
    let filler =
        "<div class=card><a href=/p/other>Another thing</a><p>Words about it.</div>".repeat(270);
    service.origin.serve_under_with("http", move |visit| match visit.url.split_once("/p/") {
        Some((_, id)) => {
            product(id, &format!("<p class=colour>red</p>{filler}<i class=tag>new</i>"))
        }
        None => Reply::status(404),
    });
    service.restart(&[]);
    service.key = service.sign_up();
}

/// Each one's product is named after its place in the list.
fn urls(scheme: &str, lot: &str, count: usize) -> Vec<String> {
    (1..=count)
        .map(|number| format!("{scheme}://{lot}{}.lab.test/p/{number}", number % HOSTS))
        .collect()
}

/// Returns its path.
fn start_job(service: &Deployment, lot: &str, count: usize) -> String {
    let job = json!({"reading": "extract", "urls": urls("https", lot, count)});
    format!("/v1/jobs/{}", service.call("POST", "/v1/jobs", &[], &job.to_string()).field("id"))
}

/// Returns how many results the job has by then, and the most memory that the service had meanwhile.
fn wait_for(service: &Deployment, job: &str, count: usize) -> (usize, usize) {
    let (started, mut most) = (Instant::now(), 0);
    loop {
        let job = service.get(job).json;
        assert!(job["failed"] == 0 && started.elapsed() < MAX_TIME, "{job}");
        let results = job["succeeded"].as_u64().unwrap() as usize;
        most = most.max(memory(service));
        if results >= count {
            return (results, most);
        }
        sleep(Duration::from_millis(500));
    }
}

/// In milliseconds, of all the host's processes.
fn cpu_time(service: &Deployment) -> f64 {
    let ticks = |id: &String| -> f64 {
        let stat = fs::read_to_string(format!("/proc/{id}/stat")).unwrap();
        let fields = stat.rsplit(')').next().unwrap().split_whitespace();
        fields.skip(11).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum()
    };
    service.processes().iter().map(ticks).sum::<f64>() * 10.0
}

/// On Workers each message comes twice. Natively a second server works on the same job for a while.
pub fn across_three_kills(host: Host) {
    let (mut service, count) = match host {
        Host::Worker => (metered_worker(), 10_000),
        _ => (optimised_server(), 100_000),
    };
    if host == Host::Worker {
        service.wrap_worker("twice.js", include_str!("twice.js"));
    }
    start(&mut service);
    let (started, job) = (Instant::now(), start_job(&service, "h", count));
    let (mut costs, mut memories, mut done) = (Vec::new(), Vec::new(), 0);
    for quarter in 1..=KILLS + 1 {
        let twin = (host == Host::Native && quarter == 3).then(|| service.twin());
        let (results, most) = wait_for(&service, &job, count * quarter / (KILLS + 1));
        let cpu = cpu_time(&service) + twin.as_ref().map_or(0.0, cpu_time);
        costs.push(match host {
            Host::Worker => Bill::take(&service, results - done).each("D1 rows read"),
            _ => cpu / (results - done) as f64,
        });
        memories.push(most);
        done = results;
        if quarter <= KILLS {
            output(command("kill").arg("-KILL").args(service.processes()));
            service.restart(&[]);
        }
    }
    let (took, fetches) = (started.elapsed(), service.origin.visits("https").len() - HOSTS);
    let unit = if host == Host::Worker { "rows read" } else { "ms of CPU" };
    println!(
        "{count} URLs in {took:.0?} with {fetches} fetches; by quarter, {costs:.2?} {unit} a URL and at most {memories:?} MB"
    );
    assert!(costs[KILLS] < 1.3 * costs[0] && memories[KILLS] < memories[0] * 5 / 4 + 10);

    // A new process has no memory to spare from the job.
    service.restart(&[]);
    let (before, started) = (memory(&service), Instant::now());
    let export = ureq::get(format!("{}{job}/results?format=ndjson", service.url()))
        .header("authorization", format!("Bearer {}", service.key));
    let mut lines = BufReader::new(export.call().unwrap().into_body().into_reader()).lines();
    let (mut first_after, mut bytes) = (None, 0);
    for number in 1..=count {
        let line = lines.next().unwrap().unwrap();
        first_after.get_or_insert(started.elapsed());
        bytes += line.len();
        let result: Value = serde_json::from_str(&line).unwrap();
        assert!(
            result["number"] == number && result["data"]["product"]["name"] == *number.to_string(),
            "{result}"
        );
    }
    assert!(lines.next().is_none());
    let (first_after, took, grown) =
        (first_after.unwrap(), started.elapsed(), memory(&service).saturating_sub(before));
    println!(
        "the export of {} MB began after {first_after:.0?}, took {took:.1?}, and {grown} MB of memory",
        bytes / 1_000_000
    );
    assert!(first_after < took / 3 && grown < 15);
}

pub fn beside_scrapy(_: Host) {
    const COUNT: usize = 20_000;
    let mut service = optimised_server();
    start(&mut service);
    let (_, ours) = timed(|| wait_for(&service, &start_job(&service, "h", COUNT), COUNT));
    service.stop();

    let (list, results) = (service.state().join("urls.txt"), service.state().join("scrapy.jsonl"));
    fs::write(&list, urls("http", "h", COUNT).join("\n")).unwrap();
    let mut scrapy = command(python_program("xtask/pins/scrapy.txt", "scrapy").unwrap());
    scrapy
        .args([
            "runspider",
            "e2e/tests/soak/spider.py",
            "-a",
            &format!("urls={}", list.display()),
            "-O",
        ])
        .arg(&results);
    scrapy
        .env("http_proxy", format!("http://{}", service.origin.address))
        .env("no_proxy", "")
        .env("PYTHONDONTWRITEBYTECODE", "1");
    let (_, theirs) = timed(|| output(&mut scrapy).unwrap());
    let name = |line: &str| serde_json::from_str::<Value>(line).unwrap()["name"].to_string();
    assert_eq!(
        fs::read_to_string(results).unwrap().lines().map(name).collect::<HashSet<_>>().len(),
        COUNT
    );
    let [ours, theirs] = [ours, theirs].map(|took| COUNT as f64 / took.as_secs_f64());
    println!("{COUNT} pages on {HOSTS} hosts: sitely {ours:.0} a second, Scrapy {theirs:.0}");
}

pub fn a_million_urls_cost_under_twenty_dollars(_: Host) {
    const COUNT: usize = 2000;
    let mut service = metered_worker();
    start(&mut service);
    let urls: Vec<_> =
        (0..COUNT).map(|number| format!("h{}.test/p/{number}", number % 20)).collect();
    let job = service.call(
        "POST",
        "/v1/jobs",
        &[],
        &json!({"reading": "content", "urls": urls}).to_string(),
    );
    wait_for(&service, &format!("/v1/jobs/{}", job.field("id")), COUNT);
    let bill = Bill::take(&service, COUNT);
    assert!(bill.each("Queue operations") > 0.0 && bill.price_of_a_million("URLs of a job") < 20.0);
}
