//! One black-box suite, unchanged for every host. `cargo test --workspace --test hosts -- native::`
//! runs it on one.

mod auth;
mod bad_input;
mod bad_origins;
mod bill;
mod caching;
mod client;
mod content;
mod discovery;
mod drift;
mod extracting;
mod fairness;
mod fetching;
mod gateways;
mod index;
mod isolation;
mod jobs;
mod keys;
mod mcp;
mod monitoring;
mod operating;
mod outages;
mod packages;
mod pages;
mod platforms;
mod politeness;
mod previews;
mod processes;
mod races;
mod real_documents;
mod real_pages;
mod records;
mod requests;
mod secrets;
mod settings;
mod sitemaps;
mod storage;
mod tenants;
mod upgrade;
mod walks;

use std::sync::{Arc, LazyLock};

use sitely_e2e::deployment::Deployment;
use sitely_e2e::origin::Reply;
use sitely_e2e::{HOSTS, browser, corpus, obstacle, trial};
use xtask::Host;

/// Tests that share one deployment, each on hostnames of its own.
type Shared = &'static [(&'static str, fn(&Deployment))];
/// Tests that start their own.
type Separate = &'static [(&'static str, fn(Host))];

const SHARED: &[(&str, Shared)] = &[
    ("auth", auth::TESTS),
    ("bad_input", bad_input::TESTS),
    ("caching", caching::TESTS),
    ("content", content::TESTS),
    ("discovery", discovery::TESTS),
    ("extracting", extracting::TESTS),
    ("fetching", fetching::TESTS),
    ("isolation", isolation::TESTS),
    ("keys", keys::TESTS),
    ("mcp", mcp::TESTS),
    ("outages", outages::TESTS),
    ("packages", packages::TESTS),
    ("pages", pages::links::TESTS),
    ("pages", pages::sessions::TESTS),
    ("browser", pages::account::IN_CHROMIUM),
    ("browser", pages::directory::IN_CHROMIUM),
    ("browser", pages::faults::IN_CHROMIUM),
    ("browser", pages::links::IN_CHROMIUM),
    ("browser", pages::sessions::IN_CHROMIUM),
    ("previews", previews::TESTS),
    ("platforms", platforms::TESTS),
    ("races", races::TESTS),
    ("records", records::TESTS),
    ("real_pages", real_documents::TESTS),
    ("real_pages", real_pages::TESTS),
    ("requests", requests::TESTS),
    ("tenants", tenants::TESTS),
    ("walks", walks::TESTS),
];
const SEPARATE: &[(&str, Separate)] = &[
    ("jobs", jobs::ALONE),
    ("politeness", politeness::TESTS),
    ("fairness", fairness::TESTS),
    ("storage", storage::TESTS),
    ("monitoring", monitoring::TESTS),
    ("bad_origins", bad_origins::TESTS),
    ("keys", keys::ALONE),
    ("requests", requests::ALONE),
    ("secrets", secrets::TESTS),
    ("gateways", gateways::TESTS),
    ("browser", gateways::IN_CHROMIUM),
    ("browser", pages::welcome::IN_CHROMIUM),
    ("drift", drift::TESTS),
    ("index", index::TESTS),
    ("sitemaps", sitemaps::TESTS),
    ("operating", operating::TESTS),
    ("settings", settings::TESTS),
];

fn main() {
    let mut trials = Vec::from_iter(client::trials());
    trials.extend(upgrade::trials());
    trials.extend(processes::trials());
    let bill = "worker::bill::a_million_misses_cost_under_ten_dollars";
    trials.push(trial(bill.to_owned(), None, bill::a_million_misses_cost_under_ten_dollars));
    trials.extend(
        jobs::WITHOUT_A_SERVER
            .iter()
            .map(|&(name, test)| trial(format!("native::jobs::{name}"), None, test)),
    );
    for host in HOSTS {
        let with_jobs = Arc::new(LazyLock::new(move || Deployment::start(host, jobs::SETTINGS)));
        for &(name, test) in jobs::TESTS {
            let deployment = Arc::clone(&with_jobs);
            trials.push(trial(
                format!("{}::jobs::{name}", host.name()),
                obstacle(host),
                move || test(&deployment),
            ));
        }
        // The last test to let go of the deployment stops it.
        let deployment = Arc::new(LazyLock::new(move || Deployment::start(host, &[])));
        for &(module, tests) in SHARED {
            let obstacle = obstacle(host).or(match module {
                "real_pages" => corpus::obstacle(),
                "browser" => browser::obstacle(),
                _ => None,
            });
            for &(name, test) in tests {
                let deployment = Arc::clone(&deployment);
                trials.push(trial(
                    format!("{}::{module}::{name}", host.name()),
                    obstacle,
                    move || test(&deployment),
                ));
            }
        }
        for &(module, tests) in SEPARATE {
            let obstacle =
                obstacle(host).or_else(|| browser::obstacle().filter(|_| module == "browser"));
            let separate = |&(name, test): &(&str, fn(Host))| {
                trial(format!("{}::{module}::{name}", host.name()), obstacle, move || test(host))
            };
            trials.extend(tests.iter().map(separate));
        }
    }
    sitely_e2e::run(trials).exit();
}

fn product_html(name: &str) -> String {
    format!(
        "<!doctype html><main><h1>{name}</h1><p class=price>1,299.50<ul><li class=tag>new<li class=tag>steel</ul></main>"
    )
}

fn product(name: &str) -> Reply {
    Reply::html(product_html(name))
}

/// A page that has only a title, and any other tags.
fn titled(title: &str, tags: &str) -> Reply {
    Reply::html(format!("<!doctype html><title>{title}</title>{tags}"))
}
