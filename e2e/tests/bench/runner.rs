//! Times a workload wherever it runs. The product and its peers take the same orders, and keep their own clocks.

use std::ffi::OsString;
use std::io::{Seek, Write};
use std::time::Duration;

use serde_json::Value;
use xtask::Host;
use xtask::build::Recipe;
use xtask::server::{Launch, Server, client, free_port};
use xtask::shell::{command, output, root, run, target_dir};
use xtask::toolchain::{Toolchain, python_program};

use crate::median;
use crate::pages::Page;

/// A pass repeats a small set until it lasts this long, since a Worker's clock counts milliseconds.
const PASS_SECONDS: f64 = 0.1;
/// A slow peer gets fewer passes, so that it takes about this long.
const TOTAL_SECONDS: f64 = 4.0;
const MAX_REQUESTS: usize = 7;

pub enum Runner {
    Served(Server),
    Program(Vec<OsString>),
}

pub struct Timing {
    /// The median time of going over the pages once.
    pub seconds: f64,
    pub outputs: Vec<Value>,
}

pub fn with_node() -> Toolchain {
    Toolchain::default().with_node().unwrap()
}

fn with_peers() -> Toolchain {
    let toolchain = with_node();
    toolchain.install_npm_packages(&root().join("e2e/peers")).unwrap();
    toolchain
}

impl Runner {
    /// Natively, it also has the peer `scraper`.
    pub fn of_product(host: Host) -> Self {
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
                run(command("cargo").args(
                    "build --release --package sitely-workloads --example native".split(' '),
                ))
                .unwrap();
                return Self::Program(vec![target_dir().join("release/examples/native").into()]);
            }
        };
        let launch = Launch::new(host, build.unwrap(), target_dir().join("bench/probe"));
        Self::Served(
            Launch { log: Some(target_dir().join("bench/probe.log")), ..launch }.start().unwrap(),
        )
    }

    /// `htmlrewriter` and `cheerio`. It also serves the bare hit.
    pub fn of_peers_in_workerd() -> Self {
        let (port, mut dev) = (free_port(None).unwrap(), with_peers().wrangler().unwrap());
        dev.args([
            "dev",
            "--ip=127.0.0.1",
            "--inspector-port=0",
            "--show-interactive-dev-session=false",
        ]);
        dev.args(["--config=e2e/peers/wrangler.toml", &format!("--port={port}"), "--persist-to"])
            .arg(target_dir().join("bench/peers"));
        Self::Served(
            Server::start(&mut dev, port, Some(&target_dir().join("bench/peers.log"))).unwrap(),
        )
    }

    /// `metascraper` and `readability`.
    pub fn of_peers_on_node() -> Self {
        let (toolchain, re2) = (with_peers(), root().join("e2e/peers/node_modules/re2"));
        if !re2.join("build/Release/re2.node").exists() {
            // Node's headers are beside it, so node-gyp need not download them.
            let folder = output(
                toolchain
                    .command("node")
                    .unwrap()
                    .args(["-p", "path.resolve(process.execPath, '../..')"]),
            )
            .unwrap();
            let mut build = toolchain.command("npx").unwrap();
            run(build
                .current_dir(re2)
                .args(["--no", "--", "node-gyp", "rebuild", "--jobs=max"])
                .env("npm_config_nodedir", folder.trim())
                // A Node that shares its libraries has their headers here.
                .env("CPATH", format!("{}/include", folder.trim())))
            .unwrap();
        }
        Self::Program(
            ["env", "METASCRAPER_RE2=true", "node", "e2e/peers/node.ts"].map(Into::into).into(),
        )
    }

    /// `selectolax`, `trafilatura` and `resiliparse`.
    pub fn of_peers_on_python() -> Self {
        let python = python_program("xtask/pins/python-peers.txt", "python").unwrap();
        Self::Program(vec![python.into(), "e2e/peers/python/main.py".into()])
    }

    /// A trial says how many rounds and passes it takes. The first third of the passes warm it up.
    pub fn time(&self, workload: &str, pages: &[Page]) -> Timing {
        let once = self.obey(&format!("{workload}/2/1"), pages).0[1].max(0.001);
        let rounds = (PASS_SECONDS / once).ceil();
        let passes = ((TOTAL_SECONDS / once / rounds) as usize).clamp(3, 9);
        self.time_rounds(workload, pages, passes, rounds)
    }

    pub fn time_rounds(
        &self,
        workload: &str,
        pages: &[Page],
        passes: usize,
        rounds: f64,
    ) -> Timing {
        let obey = |passes: usize| self.obey(&format!("{workload}/{passes}/{rounds}"), pages);
        let (seconds, outputs) = match self {
            Self::Program(_) => obey(passes),
            // HTMLRewriter gets slower the longer a request lasts, and a request's first pass compiles our package.
            // So each request has two passes, and the quicker one counts.
            Self::Served(_) => {
                let mut answers: Vec<_> = (0..passes.min(MAX_REQUESTS)).map(|_| obey(2)).collect();
                let quicker = answers.iter().map(|(seconds, _)| seconds[0].min(seconds[1]));
                (quicker.collect(), answers.swap_remove(0).1)
            }
        };
        Timing { seconds: median(seconds[seconds.len() / 3..].to_vec()) / rounds, outputs }
    }

    fn obey(&self, order: &str, pages: &[Page]) -> (Vec<f64>, Vec<Value>) {
        let framed = |Page { url, package, bytes }: &Page| {
            [format!("{} {url} {package}\n", bytes.len()).as_bytes(), bytes].concat()
        };
        let body = pages.iter().map(framed).collect::<Vec<_>>().concat();
        let answer = match self {
            Self::Served(server) => {
                let mut response = client(Duration::from_secs(300))
                    .post(format!("{}/bench/{order}", server.url))
                    .send(&body[..])
                    .unwrap();
                response.body_mut().with_config().limit(1 << 30).read_to_string().unwrap()
            }
            Self::Program(words) => {
                let mut input = tempfile::tempfile().unwrap();
                input.write_all(&body).and_then(|()| input.rewind()).unwrap();
                output(
                    with_node()
                        .command(&words[0])
                        .unwrap()
                        .args(&words[1..])
                        .arg(order)
                        .stdin(input),
                )
                .expect(order)
            }
        };
        let mut answer: Value =
            serde_json::from_str(&answer).unwrap_or_else(|_| panic!("{order}: {answer:.500}"));
        let outputs = answer["outputs"]
            .as_array()
            .unwrap()
            .iter()
            .map(|json| serde_json::from_str(json.as_str().unwrap()).unwrap_or_default());
        let outputs = outputs.collect();
        (serde_json::from_value(answer["seconds"].take()).unwrap(), outputs)
    }
}
