//! `cargo xtask bench`: the two drivers side by side, inside workerd, on the corpus.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use serde_json::{Value, json};
use xtask::Host;
use xtask::build::Recipe;
use xtask::server::{Launch, Server, client};
use xtask::shell::{corpus, target_dir};

const PROBE: Recipe = Recipe {
    folder: "e2e/probe",
    package: "sitely-probe",
    features: "bench",
    extra_sites: None,
    name: "bench",
};
const WARM_UP_PASSES: usize = 3;
const TIMED_PASSES: usize = 9;
/// A pass repeats a small set until it has read this much, so that the request around it is lost in it.
const PASS_BYTES: usize = 40_000_000;

/// A name, the corpus folder, and the folder within it. The probe knows what to ask of each.
const WORKLOADS: [(&str, &str, &str); 4] = [
    ("metadata", "cards", ""),
    ("structure", "cards", ""),
    ("wikipedia", "sites", "wikipedia/"),
    ("hackernews", "sites", "hackernews/"),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Print only the ratios, as one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let corpus = corpus().context(
        "there is no corpus; point SITELY_CORPUS at one (docs/performance.md has its layout)",
    )?;
    let state = target_dir().join("bench");
    let server = Launch {
        log: Some(target_dir().join("bench.log")),
        ..Launch::new(Host::Worker, PROBE.worker()?, state)
    }
    .start()?;
    let mut ratios = serde_json::Map::new();
    let mut rows = Vec::new();
    for (workload, folder, prefix) in WORKLOADS {
        let (pages, bytes) = load(&server, &corpus.join(folder), prefix)?;
        let (stream, replays) = measure(&server, workload, "stream", bytes)?;
        let (tree, _) = measure(&server, workload, "tree", bytes)?;
        ratios.insert(
            format!("{workload}_stream_vs_tree"),
            json!((stream / tree * 100.0).round() / 100.0),
        );
        let (megabytes, ratio, replayed) =
            (bytes as f64 / 1e6, stream / tree, replays.values().sum::<u64>());
        rows.push(format!("{workload:<11}{pages:>6}{megabytes:>7.1}{stream:>13.0}{tree:>11.0}{ratio:>7.1}x{replayed:>10}"));
        rows.extend(
            replays.iter().map(|(reason, count)| format!("    {count} replayed: {reason}")),
        );
    }
    if args.json {
        println!("{}", Value::from(ratios));
    } else {
        println!(
            "workload    pages     MB  stream MB/s  tree MB/s   ratio  replayed\n{}",
            rows.join("\n")
        );
    }
    Ok(())
}

/// Replaces the probe's pages, and returns how many there are and their size.
fn load(server: &Server, folder: &Path, prefix: &str) -> Result<(usize, usize)> {
    call(server, "/bench/clear", &[])?;
    let index: Vec<Value> = serde_json::from_slice(&fs::read(folder.join("index.json"))?)?;
    let (mut pages, mut bytes) = (0, 0);
    for entry in &index {
        let (file, url) = entry["file"]
            .as_str()
            .zip(entry["url"].as_str())
            .context("an index entry lacks its file or url")?;
        if file.starts_with(prefix) {
            let mut page = Vec::new();
            GzDecoder::new(fs::File::open(folder.join(file))?).read_to_end(&mut page)?;
            call(server, "/bench/add", &[url.as_bytes(), b"\n", &page].concat())?;
            (pages, bytes) = (pages + 1, bytes + page.len());
        }
    }
    Ok((pages, bytes))
}

/// The median MB/s, and the pages replayed by reason.
fn measure(
    server: &Server,
    workload: &str,
    driver: &str,
    bytes: usize,
) -> Result<(f64, BTreeMap<String, u64>)> {
    let rounds = PASS_BYTES.div_ceil(bytes.max(1));
    let (mut speeds, mut replays) = (Vec::new(), String::new());
    for _ in 0..WARM_UP_PASSES + TIMED_PASSES {
        let started = Instant::now();
        replays = call(server, &format!("/bench/run/{workload}/{driver}/{rounds}"), &[])?;
        speeds.push((rounds * bytes) as f64 / 1e6 / started.elapsed().as_secs_f64());
    }
    let timed = &mut speeds[WARM_UP_PASSES..];
    timed.sort_by(f64::total_cmp);
    Ok((timed[TIMED_PASSES / 2], serde_json::from_str(&replays)?))
}

fn call(server: &Server, path: &str, body: &[u8]) -> Result<String> {
    let mut response =
        client(Duration::from_secs(120)).post(format!("{}{path}", server.url)).send(body)?;
    let text = response.body_mut().read_to_string()?;
    ensure!(response.status().is_success(), "{path} answered {}: {text}", response.status());
    Ok(text)
}
