//! `sitely` as people get it, outside the checkout.

use std::path::Path;

use sitely_e2e::origin::{Origin, Reply};
use xtask::Host;
use xtask::server::{Server, free_port};
use xtask::shell::{command, output, root, run};
use xtask::toolchain::{Toolchain, has_spin};

const URL: &str = "https://quotes.toscrape.com/page/1/";
const PAGE: &str = "<!doctype html><title>Quotes</title><main><div class=quote><p class=text>The tide waits for nobody at all.</p>
    <small class=author>Anonymous</small><a href=/author/anonymous>about</a></div></main></html>";

fn runs_each_reading(program: &Path) {
    let origin = Origin::start();
    origin.serve(URL, Reply::html(PAGE));
    for (reading, gives) in [
        ("extract", r#""author": "Anonymous""#),
        ("content", "The tide waits"),
        ("read", r#""title": "Quotes""#),
    ] {
        let printed = output(
            command(program)
                .current_dir(program.with_file_name(""))
                .args([reading, URL])
                .env("FETCH_VIA", &origin.via),
        );
        assert!(
            printed.as_ref().is_some_and(|text| text.contains(gives)),
            "{reading}: {printed:?}"
        );
    }
}

pub fn from_the_archive(_: Host) {
    let (archive, folder) = (
        output(command("cargo").args(["xtask", "release"])).unwrap(),
        tempfile::tempdir().unwrap(),
    );
    run(command("tar").current_dir(&folder).args(["--strip-components=1", "-xzf", archive.trim()]))
        .unwrap();
    runs_each_reading(&folder.path().join("sitely"));
    for manifest in ["wrangler.toml", "spin.toml"] {
        assert!(!std::fs::read_to_string(folder.path().join(manifest)).unwrap().contains("cargo"));
    }
    let wrangler = || Toolchain::default().with_node().unwrap().wrangler().unwrap();
    run(wrangler().current_dir(&folder).args(["deploy", "--dry-run"])).unwrap();
    let port = free_port(None).unwrap();
    drop(
        Server::start(
            wrangler().current_dir(&folder).args([
                "dev",
                "--ip=127.0.0.1",
                "--inspector-port=0",
                &format!("--port={port}"),
            ]),
            port,
            None,
        )
        .unwrap(),
    );
    if !has_spin() {
        return println!("the component was not run: Spin is not on PATH");
    }
    let (port, mut spin) = (free_port(None).unwrap(), command("spin"));
    Server::start(
        spin.current_dir(&folder).args(["up", "--listen", &format!("127.0.0.1:{port}")]),
        port,
        None,
    )
    .unwrap();
}

/// It installs what is committed.
pub fn from_a_git_url(_: Host) {
    let (folder, mut install) = (tempfile::tempdir().unwrap(), command("cargo"));
    install.current_dir(&folder).args([
        "install",
        "--locked",
        "--git",
        &format!("file://{}", root().display()),
        "sitely",
        "--root",
        ".",
    ]);
    // Cargo takes a git checkout for unchanged, so a folder that is kept would give an earlier commit's program.
    run(install.args(["--target-dir", "target"])).unwrap();
    runs_each_reading(&folder.path().join("bin/sitely"));
}
