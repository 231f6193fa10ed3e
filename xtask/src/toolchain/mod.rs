//! Finds the tools that builds and tests need, and installs what is missing.
//!
//! Each is pinned with its dependencies, so a new release in a registry changes nothing. What is slow
//! to install goes in a per-user cache, so that checkouts share it.

mod cargo;
mod conda;
mod install;
mod python;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

pub(crate) use self::cargo::{wasm_bindgen, worker_build};
pub use self::install::Install;
pub use self::python::python_program;
use crate::shell::{command, output, root, run, step, target_dir};

/// The target of both wasm hosts. Spin's component is made from a plain module too.
pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// The oldest Node that wrangler runs on.
const MIN_NODE: (u32, u32) = (22, 19);

/// Folders to search before `PATH`.
#[derive(Debug, Clone, Default)]
pub struct Toolchain {
    paths: Vec<PathBuf>,
}

impl Toolchain {
    /// A Rust that builds for wasm: the user's own if it can, else one from conda-forge where
    /// micromamba and pins for the platform are at hand, else the user's own once rustup has added
    /// the target.
    ///
    /// # Errors
    /// None can be had.
    pub fn wasm() -> Result<Self> {
        let libraries =
            output(command("rustc").args(["--print", "target-libdir", "--target", WASM_TARGET]));
        if libraries.is_some_and(|folder| Path::new(&folder).is_dir()) {
            return Ok(Self::default());
        }
        let add_target = format!("run `rustup target add {WASM_TARGET}`");
        if let Some(bin) = conda::environment("rust", "rustc", &add_target)? {
            return Ok(Self::default().with_path(bin));
        }
        step("Adding the wasm target with rustup", || {
            run(command("rustup").args(["target", "add", WASM_TARGET]))
        })
        .with_context(|| {
            format!("this Rust has no wasm target; with rustup and a network, {add_target}")
        })?;
        Ok(Self::default())
    }

    /// Adds a folder of programs.
    #[must_use]
    pub fn with_path(mut self, folder: PathBuf) -> Self {
        self.paths.push(folder);
        self
    }

    /// Adds a Node that is new enough, and installs the checkout's npm packages.
    ///
    /// # Errors
    /// There is no such Node and none can be installed, or npm fails.
    pub fn with_node(self) -> Result<Self> {
        let toolchain = self.with_bare_node()?;
        toolchain.install_npm_packages(root())?;
        Ok(toolchain)
    }

    /// Adds a Node that is new enough, and no packages.
    ///
    /// # Errors
    /// There is no such Node, and none can be installed.
    pub fn with_bare_node(self) -> Result<Self> {
        let version = output(command("node").arg("--version")).and_then(|text| {
            let mut numbers =
                text.trim_start_matches('v').split('.').map(|number| number.parse::<u32>().ok());
            numbers.next()?.zip(numbers.next()?)
        });
        if version.is_some_and(|version| version >= MIN_NODE) {
            return Ok(self);
        }
        let by_hand = format!("put Node {}.{} or later on PATH", MIN_NODE.0, MIN_NODE.1);
        let bin = conda::environment("node", "node", &by_hand)?.with_context(|| {
            format!("wrangler needs a newer Node: {by_hand}, or on x86-64 Linux install micromamba")
        })?;
        Ok(self.with_path(bin))
    }

    /// Installs what `package-lock.json` in `project` lists, unless that has been done since it changed.
    ///
    /// # Errors
    /// npm fails.
    pub fn install_npm_packages(&self, project: &Path) -> Result<()> {
        let modified =
            |path: &str| fs::metadata(project.join(path)).and_then(|file| file.modified()).ok();
        let mut npm = self.command("npm")?;
        npm.current_dir(project).args(["ci", "--no-audit", "--no-fund", "--loglevel=error"]);
        Install {
            name: &format!("node_modules in {}", project.display()),
            folder: &project.join("node_modules"),
            advice: "Check the network and the free disk space. If package.json has changed, run \
                     `npm install` beside it.",
        }
        // npm writes this file last. An install by hand counts too: wrangler may be running from it.
        .ensure(
            || {
                let installed = modified("node_modules/.package-lock.json");
                installed.is_some() && installed >= modified("package-lock.json")
            },
            [&mut npm],
        )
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
        if cfg!(unix) && env::var_os("RUSTC_WRAPPER").is_none() {
            command.env("RUSTC_WRAPPER", root().join("xtask/rustc-wrapper"));
        }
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
