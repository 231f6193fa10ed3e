//! Finds the tools for wasm builds, and installs what is missing.
//!
//! What is slow to install goes in a per-user cache, so that checkouts share it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail};

use crate::shell::{command, output, root, run, target_dir};

/// The target of both wasm hosts. Spin's component is made from a plain module too.
pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// The oldest Node that wrangler runs on.
const MIN_NODE: (u32, u32) = (22, 19);
const CONDA_RUST: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];
const CONDA_NODE: [&str; 1] = ["nodejs=24"];

/// Folders to search before `PATH`.
#[derive(Debug, Clone, Default)]
pub struct Toolchain {
    paths: Vec<PathBuf>,
}

impl Toolchain {
    /// A Rust that builds for wasm: the user's own if it can, else one from conda-forge where
    /// micromamba is at hand, else the user's own once rustup has added the target.
    ///
    /// # Errors
    /// None can be had.
    pub fn wasm() -> Result<Self> {
        let libraries =
            output(command("rustc").args(["--print", "target-libdir", "--target", WASM_TARGET]));
        if libraries.is_some_and(|folder| Path::new(&folder).is_dir()) {
            return Ok(Self::default());
        }
        if let Some(bin) = conda_environment(&CONDA_RUST)? {
            return Ok(Self { paths: vec![bin] });
        }
        run(command("rustup").args(["target", "add", WASM_TARGET]))?;
        Ok(Self::default())
    }

    /// Adds a Node that is new enough, and installs the checkout's npm packages.
    ///
    /// # Errors
    /// There is no such Node and no micromamba, or npm fails.
    pub fn with_node(mut self) -> Result<Self> {
        let version = output(command("node").arg("--version")).and_then(|text| {
            let mut numbers =
                text.trim_start_matches('v').split('.').map(|number| number.parse::<u32>().ok());
            numbers.next()?.zip(numbers.next()?)
        });
        if version.is_none_or(|version| version < MIN_NODE) {
            let Some(bin) = conda_environment(&CONDA_NODE)? else {
                bail!(
                    "wrangler needs Node {}.{} or later; install that, or micromamba",
                    MIN_NODE.0,
                    MIN_NODE.1
                );
            };
            self.paths.push(bin);
        }
        // An install by hand counts too: wrangler may be running from these very files.
        let modified =
            |path: &str| fs::metadata(root().join(path)).and_then(|file| file.modified()).ok();
        if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
            run(self.command("npm")?.args(["ci", "--no-audit", "--no-fund"]))?;
        }
        Ok(self)
    }

    /// A command that finds these tools first.
    ///
    /// # Errors
    /// A folder's name cannot go in `PATH`.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Result<Command> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let mut command = command(program);
        command.env(
            "PATH",
            env::join_paths(self.paths.iter().cloned().chain(env::split_paths(&inherited)))?,
        );
        Ok(command)
    }

    /// A command that may run cargo for wasm. It has a target folder of its own, because its
    /// compiler may not be the native one.
    ///
    /// # Errors
    /// As for [`command`](Self::command).
    pub fn wasm_command(&self, program: impl AsRef<std::ffi::OsStr>) -> Result<Command> {
        let mut command = self.command(program)?;
        command
            .env("CARGO_TARGET_DIR", wasm_target_dir())
            .env_remove("CARGO")
            .env_remove("LD_LIBRARY_PATH");
        // worker-build sets this. Every wasm build does, so that they share what they compile.
        command.env("WASM_BINDGEN_USE_JS_SYS", "1");
        Ok(command)
    }

    /// wrangler, with its telemetry and look-ups off.
    ///
    /// # Errors
    /// As for [`command`](Self::command).
    pub fn wrangler(&self) -> Result<Command> {
        let mut wrangler = self.command(npm_program("wrangler"))?;
        wrangler
            .env("WRANGLER_SEND_METRICS", "false")
            .env("CLOUDFLARE_CF_FETCH_ENABLED", "false")
            .env("WRANGLER_HIDE_BANNER", "true");
        Ok(wrangler)
    }
}

/// Whether `spin` on `PATH` is Spin 4 or later. Other programs have the same name.
pub fn has_spin() -> bool {
    let version = output(command("spin").arg("--version")).unwrap_or_default();
    version
        .strip_prefix("spin ")
        .and_then(|rest| rest.split('.').next()?.parse::<u32>().ok())
        .is_some_and(|major| major >= 4)
}

pub(crate) fn wasm_target_dir() -> PathBuf {
    target_dir().join("wasm")
}

/// A program from the checkout's npm packages.
pub fn npm_program(name: &str) -> PathBuf {
    root().join("node_modules/.bin").join(name)
}

/// A program from crates.io, at the version that `Cargo.lock` has for the library that it goes with.
pub(crate) fn cargo_program(package: &str, program: &str, library: &str) -> Result<PathBuf> {
    let lock: toml::Table = fs::read_to_string(root().join("Cargo.lock"))?.parse()?;
    let mut locked = lock.get("package").and_then(toml::Value::as_array).into_iter().flatten();
    let locked =
        locked.find(|entry| entry.get("name").and_then(toml::Value::as_str) == Some(library));
    let version = locked
        .and_then(|entry| entry.get("version")?.as_str())
        .with_context(|| format!("Cargo.lock has no {library}"))?;

    let prefix = cache_dir()?.join(format!("{package}-{version}"));
    let path = prefix.join("bin").join(program);
    if !path.exists() {
        let mut install = command("cargo");
        install
            .args(["install", package, "--version", version, "--bin", program, "--root"])
            .arg(&prefix);
        // These run for seconds and would take minutes more to optimise.
        run(install
            .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
            .env("CARGO_TARGET_DIR", target_dir().join("tools")))?;
    }
    Ok(path)
}

/// The `bin` folder of an environment with these packages, or `None` without micromamba.
fn conda_environment(packages: &[&str]) -> Result<Option<PathBuf>> {
    let prefix = cache_dir()?.join(packages.first().unwrap_or(&"").replace('=', "-"));
    let complete = prefix.join(".complete");
    if !complete.exists() {
        if output(command("micromamba").arg("--version")).is_none() {
            return Ok(None);
        }
        run(command("micromamba")
            .args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"])
            .arg(&prefix)
            .args(packages))?;
        fs::write(complete, "")?;
    }
    Ok(Some(prefix.join("bin")))
}

fn cache_dir() -> Result<PathBuf> {
    let base = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(base.context("set HOME or XDG_CACHE_HOME, for the tools' cache")?.join("sitely"))
}
