//! Times the peers in `e2e/peers`, which are installed only for this.

use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::Value;
use sitely_e2e::corpus::Page;
use xtask::server::{Server, client, free_port};
use xtask::shell::{corpus, output, root, target_dir};
use xtask::toolchain::{Toolchain, python_program};

use crate::{TIMED_PASSES, WARM_UP_PASSES, median};

fn toolchain() -> Toolchain {
    Toolchain::default().with_node().unwrap()
}

/// What metascraper and cheerio reach.
pub fn on_node() -> Value {
    toolchain().install_npm_packages(&root().join("e2e/peers")).unwrap();
    let figures = output(
        toolchain().command("node").unwrap().arg("e2e/peers/node.ts").arg(corpus().unwrap()),
    );
    serde_json::from_str(&figures.expect("e2e/peers/node.ts failed")).unwrap()
}

/// In MB/s: trafilatura, resiliparse and Readability, on the pages that the native probe was last given.
pub fn of_content() -> [f64; 3] {
    let pages = target_dir().join("bench/content.pages");
    let python = python_program("xtask/pins/content-peers.txt", "trafilatura").unwrap();
    let run = |program: &Path, script: &str| -> Value {
        let printed = output(toolchain().command(program).unwrap().arg(script).arg(&pages));
        serde_json::from_str(&printed.expect(script)).unwrap()
    };
    let of_python = run(&python.with_file_name("python"), "e2e/peers/content.py");
    let readability = run(Path::new("node"), "e2e/peers/readability.ts");
    [&of_python["trafilatura"], &of_python["resiliparse"], &readability]
        .map(|own| own.as_f64().unwrap())
}

pub fn worker() -> Server {
    let (port, mut dev) = (free_port(None).unwrap(), toolchain().wrangler().unwrap());
    dev.args([
        "dev",
        "--ip=127.0.0.1",
        "--inspector-port=0",
        "--show-interactive-dev-session=false",
    ]);
    dev.args(["--config=e2e/peers/wrangler.toml", &format!("--port={port}"), "--persist-to"])
        .arg(target_dir().join("bench/peers"));
    Server::start(&mut dev, port, Some(&target_dir().join("bench.log"))).unwrap()
}

/// In MB/s.
pub fn html_rewriter(worker: &Server, pages: &[(&Page, Vec<u8>)]) -> f64 {
    let call = |path: &str, body: &[u8]| {
        let (started, request) = (
            Instant::now(),
            client(Duration::from_secs(120)).post(format!("{}/bench/{path}", worker.url)),
        );
        assert!(request.send(body).unwrap().status().is_success(), "{path}");
        started.elapsed().as_secs_f64()
    };
    for (page, bytes) in pages {
        call("add", &[page.url.as_bytes(), b"\n", bytes].concat());
    }
    let passes: Vec<_> = (0..WARM_UP_PASSES + TIMED_PASSES)
        .map(|_| call("run/record/htmlrewriter/1", &[]))
        .collect();
    call("clear", &[]);
    pages.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() as f64
        / 1e6
        / median(passes[WARM_UP_PASSES..].to_vec())
}
