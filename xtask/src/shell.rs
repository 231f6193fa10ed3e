//! Paths and child processes.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

/// The root of the checkout.
pub fn root() -> &'static Path {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR"));
    manifest.parent().unwrap_or(manifest)
}

/// Cargo's target folder.
pub fn target_dir() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// The saved real pages that some tests and the benchmark read: `SITELY_CORPUS`, or a `shared/corpus`
/// beside the checkout. They are other people's work, so they are not in the repository.
pub fn corpus() -> Option<PathBuf> {
    let folder =
        env::var_os("SITELY_CORPUS").map_or_else(|| root().join("../shared/corpus"), PathBuf::from);
    folder.is_dir().then_some(folder)
}

/// A command that runs in the root of the checkout.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root()).stdin(Stdio::null());
    // Build scripts watch what cargo set for this program, and would run again on every change of it.
    let set_by_cargo = |name: &str| {
        ["CARGO_PKG_", "CARGO_MANIFEST_", "OUT_DIR"].iter().any(|prefix| name.starts_with(prefix))
    };
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(set_by_cargo)) {
        command.env_remove(name);
    }
    command
}

/// Says on standard error that `work` starts, and how long it took.
///
/// # Errors
/// That of `work`.
pub fn step<T>(title: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    eprintln!("==> {title}");
    let started = Instant::now();
    let done = work()?;
    eprintln!("==> {title}: done in {} s", started.elapsed().as_secs());
    Ok(done)
}

/// Runs a command to its end, with all its output on standard error.
///
/// # Errors
/// It cannot start, or fails.
pub fn run(command: &mut Command) -> Result<()> {
    run_to_stdout(command.stdout(std::io::stderr()))
}

/// Like [`run`], with the command's output left where it goes.
///
/// # Errors
/// It cannot start, or fails.
pub fn run_to_stdout(command: &mut Command) -> Result<()> {
    let words: Vec<_> = [command.get_program()]
        .into_iter()
        .chain(command.get_args())
        .map(OsStr::to_string_lossy)
        .collect();
    let line = words.join(" ");
    let status = command.status().with_context(|| format!("cannot start `{line}`"))?;
    ensure!(status.success(), "`{line}` failed ({status})");
    Ok(())
}

/// What a command prints, if it starts and succeeds.
pub fn output(command: &mut Command) -> Option<String> {
    let output =
        command.stderr(Stdio::null()).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
