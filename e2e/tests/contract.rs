//! The storage contract, on each backend's real stores.

use std::rc::Rc;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use sitely_e2e::{HOSTS, obstacle, trial};
use sitely_kv_adapters::contract::CASES;
use sitely_kv_adapters::native::{Stores, SystemRuntime};
use tempfile::TempDir;
use xtask::Host;
use xtask::build::Recipe;
use xtask::server::{Launch, Server, client};

fn main() {
    let mut trials = Vec::new();
    for host in HOSTS {
        let probe = Arc::new(LazyLock::new(move || start_probe(host)));
        for &(name, case) in CASES {
            let probe = Arc::clone(&probe);
            trials.push(trial(format!("{}::{name}", host.name()), obstacle(host), move || {
                if host == Host::Native {
                    let folder = TempDir::new().unwrap();
                    let platform =
                        Stores::open(folder.path()).unwrap().platform(Rc::new(SystemRuntime));
                    let runtime =
                        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
                    return tokio::task::LocalSet::new()
                        .block_on(&runtime, case(&platform))
                        .unwrap();
                }
                let answer = client(Duration::from_secs(60))
                    .get(format!("{}/contract/{name}", probe.0.url))
                    .call();
                assert_eq!(answer.unwrap().body_mut().read_to_string().unwrap(), "passed");
            }));
        }
    }
    sitely_e2e::run(trials).exit();
}

fn start_probe(host: Host) -> (Server, TempDir) {
    let build = if host == Host::Worker {
        Recipe::PROBE.worker()
    } else {
        Recipe { features: "spin", ..Recipe::PROBE }.spin()
    };
    let state = TempDir::new().unwrap();
    let launch = Launch {
        log: Some(state.path().join("host.log")),
        ..Launch::new(host, build.unwrap(), state.path().to_owned())
    };
    (launch.start().unwrap(), state)
}
