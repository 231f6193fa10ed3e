//! Times our readers inside a host.

use std::path::PathBuf;
use std::time::Duration;

use sitely_e2e::corpus::Page;
use xtask::Host;
use xtask::build::Recipe;
use xtask::server::{Launch, Server, client};
use xtask::shell::{command, output, run, target_dir};

use crate::{TIMED_PASSES, WARM_UP_PASSES, median};

/// A pass repeats a small set until it has read this much, since a Worker's clock counts milliseconds.
const PASS_BYTES: usize = 10_000_000;

pub enum Probe {
    Served(Server),
    Native(PathBuf),
}

impl Probe {
    pub fn start(host: Host) -> Self {
        let recipe = |features, name| Recipe {
            folder: "e2e/probe",
            package: "sitely-probe",
            features,
            extra_sites: None,
            name,
        };
        let build = match host {
            Host::Worker => recipe("worker,bench", "bench-worker").worker(),
            Host::Spin => recipe("spin,bench", "bench-spin").spin(),
            Host::Native => {
                let build = "build --release --package sitely-workloads --example native";
                run(command("cargo").args(build.split(' '))).unwrap();
                return Self::Native(target_dir().join("release/examples/native"));
            }
        };
        let launch = Launch::new(host, build.unwrap(), target_dir().join("bench/probe"));
        Self::Served(
            Launch { log: Some(target_dir().join("bench.log")), ..launch }.start().unwrap(),
        )
    }

    /// The median time that it takes to go over `pages` once.
    pub fn seconds(&self, workload: &str, pages: &[(&Page, Vec<u8>)], rounds: usize) -> f64 {
        let framed = |(page, bytes): &(&Page, Vec<u8>)| {
            [format!("{} {}\n", bytes.len(), page.url).as_bytes(), bytes].concat()
        };
        let body = pages.iter().map(framed).collect::<Vec<_>>().concat();
        let order = format!("{workload}/{}/{rounds}", WARM_UP_PASSES + TIMED_PASSES);
        let answer = match self {
            Self::Served(server) => {
                let request =
                    client(Duration::from_secs(300)).post(format!("{}/bench/{order}", server.url));
                request.send(&body[..]).unwrap().body_mut().read_to_string().unwrap()
            }
            Self::Native(program) => {
                let input = target_dir().join(format!("bench/{workload}.pages"));
                std::fs::write(&input, body).unwrap();
                output(command(program).arg(order).stdin(std::fs::File::open(input).unwrap()))
                    .unwrap()
            }
        };
        let passes: Vec<f64> = serde_json::from_str(&answer).expect(&answer);
        median(passes[WARM_UP_PASSES..].to_vec()) / rounds as f64
    }

    pub fn megabytes_a_second(&self, workload: &str, pages: &[(&Page, Vec<u8>)]) -> f64 {
        let bytes: usize = pages.iter().map(|(_, bytes)| bytes.len()).sum();
        bytes as f64 / 1e6 / self.seconds(workload, pages, PASS_BYTES.div_ceil(bytes))
    }
}
