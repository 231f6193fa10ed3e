//! `cargo xtask release`: one archive from which every host can be run or deployed, without Rust.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use xtask::build::{self, Recipe};
use xtask::shell::{command, root, run, target_dir};

const AS_THEY_ARE: [&str; 4] = ["LICENSE", "README.md", "spin-runtime.toml", "docs"];

pub(crate) fn archive() -> Result<()> {
    let (worker, component, program) =
        (Recipe::WORKER.worker()?, Recipe::SPIN.spin()?, build::optimised()?);
    let (dist, name) =
        (target_dir().join("dist"), format!("sitely-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION")));
    let folder = dist.join(&name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(folder.join("worker"))?;
    for file in [worker.with_file_name("index_bg.wasm"), worker] {
        copy(&file, &folder.join("worker"))?;
    }
    for file in AS_THEY_ARE.map(|name| root().join(name)).into_iter().chain([component, program]) {
        copy(&file, &folder)?;
    }
    for manifest in ["wrangler.toml", "spin.toml"] {
        fs::write(
            folder.join(manifest),
            without_build(&fs::read_to_string(root().join(manifest))?),
        )?;
    }
    let file = dist.join(format!("{name}.tar.gz"));
    run(command("tar").current_dir(&dist).arg("-czf").arg(&file).arg(&name))?;
    println!("{}", file.display());
    Ok(())
}

fn copy(source: &Path, into: &Path) -> Result<()> {
    let target = into.join(source.file_name().context("a path has no name")?);
    if !source.is_dir() {
        return fs::copy(source, target)
            .map(drop)
            .with_context(|| format!("cannot copy {}", source.display()));
    }
    fs::create_dir(&target)?;
    fs::read_dir(source)?.try_for_each(|entry| copy(&entry?.path(), &target))
}

/// By paragraphs, since a TOML library would drop the comments.
fn without_build(manifest: &str) -> String {
    let is_build =
        |paragraph: &str| paragraph.lines().next().is_some_and(|line| line.ends_with("build]"));
    manifest
        .split("\n\n")
        .filter(|paragraph| !is_build(paragraph))
        .collect::<Vec<_>>()
        .join("\n\n")
        .replace("target/dist/", "")
}
