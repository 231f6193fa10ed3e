//! The long runs, which stay out of CI: `cargo xtask soak [FILTER]`.

mod openapi;
mod sitemap;

use libtest_mimic::Arguments;
use sitely_e2e::{HOSTS, named, obstacle, trial};
use xtask::Host;

const RUNS: &[(&str, fn(Host))] = named![sitemap::five_thousand_urls];

fn main() {
    let on = |host: Host| {
        RUNS.iter().map(move |&(name, run)| {
            trial(format!("{}::{name}", host.name()), obstacle(host), move || run(host))
        })
    };
    // One at a time, so that each run's figures are its own.
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    libtest_mimic::run(
        &arguments,
        HOSTS
            .into_iter()
            .flat_map(on)
            .chain([trial("native::schemathesis".to_owned(), None, openapi::schemathesis)])
            .collect(),
    )
    .exit();
}
