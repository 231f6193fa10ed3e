//! The tools that are compiled from Rust, each with a lock file.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::install::{Install, cache_dir, pinned_folder};
use crate::shell::{command, root, target_dir};

/// The program in `xtask/bindgen`.
pub(crate) fn wasm_bindgen() -> Result<PathBuf> {
    let wanted = locked_version("Cargo.lock", "wasm-bindgen")?;
    ensure!(
        locked_version("xtask/bindgen/Cargo.lock", "wasm-bindgen-cli-support")? == wanted,
        "Cargo.lock has wasm-bindgen {wanted}. Put that version in xtask/bindgen/Cargo.toml, and \
         run `cargo update --manifest-path xtask/bindgen/Cargo.toml wasm-bindgen-cli-support`"
    );
    let sources = ["Cargo.toml", "Cargo.lock", "src/main.rs"]
        .map(|file| fs::read_to_string(root().join("xtask/bindgen").join(file)));
    let sources: String = sources.into_iter().collect::<Result<_, _>>()?;
    install(
        "sitely-bindgen",
        &pinned_folder("sitely-bindgen", &sources)?,
        &["--path", "xtask/bindgen"],
        "Check the network and the free disk space.",
    )
}

/// worker-build at the version of the `worker` library, with the lock file that it was published with.
pub(crate) fn worker_build() -> Result<PathBuf> {
    let version = locked_version("Cargo.lock", "worker")?;
    install(
        "worker-build",
        &cache_dir()?.join(format!("worker-build-{version}")),
        &["worker-build", "--version", &version],
        "Check the network and the free disk space. On Linux it needs a C compiler, pkg-config \
         and OpenSSL's headers (Debian: build-essential pkg-config libssl-dev).",
    )
}

fn install(name: &str, folder: &Path, source: &[&str], advice: &str) -> Result<PathBuf> {
    let path = folder.join("bin").join(format!("{name}{}", std::env::consts::EXE_SUFFIX));
    let mut install = command("cargo");
    install
        .args(["install", "--locked", "--quiet", "--bin", name])
        .args(source)
        .arg("--root")
        .arg(folder)
        // These run for seconds and would take minutes more to optimise.
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
        .env("CARGO_TARGET_DIR", target_dir().join("tools").join(name));
    Install { name, folder, advice }.ensure(|| path.exists(), [&mut install])?;
    Ok(path)
}

fn locked_version(file: &str, package: &str) -> Result<String> {
    let lock: toml::Table = fs::read_to_string(root().join(file))?.parse()?;
    let mut locked = lock.get("package").and_then(toml::Value::as_array).into_iter().flatten();
    locked
        .find(|entry| entry.get("name").and_then(toml::Value::as_str) == Some(package))
        .and_then(|entry| Some(entry.get("version")?.as_str()?.to_owned()))
        .with_context(|| format!("{file} has no {package}"))
}
