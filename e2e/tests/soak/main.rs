//! The long runs, which stay out of CI: `cargo xtask soak [FILTER]`.

mod cores;
mod crashes;
mod growth;
mod installs;
mod jobs;
mod learning;
mod load;
mod neighbours;
mod openapi;
mod sitemap;

use std::path::PathBuf;
use std::sync::LazyLock;

use libtest_mimic::Arguments;
use sitely_e2e::deployment::Deployment;
use sitely_e2e::origin::Reply;
use sitely_e2e::{HOSTS, named, obstacle, trial};
use xtask::Host;
use xtask::shell::{command, output};

/// The `sitely` program as it is installed, for the runs that give a speed.
static OPTIMISED: LazyLock<PathBuf> = LazyLock::new(|| xtask::build::optimised().unwrap());

type Run = fn(Host);

const RUNS: &[(&str, Run)] = named![
    crashes::twenty_kills,
    growth::ten_times_the_job,
    growth::just_past_each_limit,
    growth::fifty_large_pages_at_once,
    load::five_minutes,
    neighbours::five_minutes,
    sitemap::five_thousand_urls
];

/// Those that are for one host.
const HOSTS_OWN_RUNS: [(Host, &[(&str, Run)]); 2] = [
    (
        Host::Native,
        named![
            jobs::across_three_kills,
            jobs::beside_scrapy,
            cores::hits_stay_quick_beside_two_large_pages,
            cores::two_parse_more_than_one,
            installs::from_the_archive,
            installs::from_a_git_url,
            learning::from_one_example_and_from_two,
            learning::autoscraper_on_the_same_tasks
        ],
    ),
    (
        Host::Worker,
        named![jobs::across_three_kills, jobs::a_million_urls_cost_under_twenty_dollars],
    ),
];

fn main() {
    let on = |(host, runs): (Host, &'static [(&str, Run)])| {
        runs.iter().map(move |&(name, run)| {
            trial(format!("{}::{name}", host.name()), obstacle(host), move || run(host))
        })
    };
    // One at a time, so that each run's figures are its own.
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    let runs = HOSTS.map(|host| (host, RUNS)).into_iter().chain(HOSTS_OWN_RUNS).flat_map(on);
    let schemathesis = trial("native::schemathesis".to_owned(), None, openapi::schemathesis);
    libtest_mimic::run(&arguments, runs.chain([schemathesis]).collect()).exit();
}

/// A page of the test package `lab`.
fn product(name: &str, more: &str) -> Reply {
    Reply::html(format!("<!doctype html><main><h1>{name}</h1><p class=price>1</p>{more}</main>"))
}

/// The service's own memory, in MB. A local workerd also holds a database for each Durable Object, which on
/// Cloudflare counts against no Worker.
fn memory(service: &Deployment) -> usize {
    if service.host != Host::Worker {
        return resident(service);
    }
    service.visit("/healthz").header("x-sitely-wasm-bytes").parse::<usize>().unwrap() / 1_000_000
}

/// What all the host's processes have resident, in MB.
fn resident(service: &Deployment) -> usize {
    let sizes =
        output(command("ps").args(["-o", "rss=", "-p", &service.processes().join(",")])).unwrap();
    sizes.split_whitespace().map(|size| size.parse::<usize>().unwrap()).sum::<usize>() / 1000
}
