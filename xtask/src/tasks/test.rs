//! `cargo xtask test`: every check, quickest first.

use std::panic::resume_unwind;
use std::process::Command;
use std::thread;

use anyhow::Result;
use xtask::build::Recipe;
use xtask::shell::{command, run_to_stdout, target_dir};
use xtask::toolchain::{Toolchain, WASM_TARGET, has_spin, npm_program, python_program};

/// A workspace of its own.
const BINDGEN: &str = "xtask/bindgen/Cargo.toml";

/// The crates that are empty on any other target, with the features of each build of them.
const WASM_BUILDS: [&[&str]; 2] = [
    &[
        "--package",
        "sitely-worker",
        "--package",
        "sitely-probe",
        "--features",
        "sitely-probe/worker,sitely-probe/bench",
    ],
    &["--package", "sitely-spin", "--package", "sitely-probe", "--features", "sitely-probe/spin"],
];

/// What the names of the tests that need a wasm build start with.
const WASM_TESTS: [&str; 2] = ["worker::", "spin::"];

pub(crate) fn run() -> Result<()> {
    let toolchain = Toolchain::wasm()?.with_node()?;
    run_to_stdout(command("cargo").args(["fmt", "--all", "--check"]))?;
    run_to_stdout(command("cargo").args(["fmt", "--check", "--manifest-path", BINDGEN]))?;
    run_to_stdout(toolchain.command(npm_program("biome"))?.args(["ci", "--error-on-warnings"]))?;
    let ruff = python_program("xtask/pins/ruff.txt", "ruff")?;
    run_to_stdout(command(ruff).args(["check", "--no-cache", "e2e"]))?;
    run_to_stdout(toolchain.command(npm_program("tsc"))?.args([
        "--project",
        "client",
        "--noEmit",
    ]))?;
    // Each of the two leaves a core idle for minutes, and they have separate folders to build in.
    let (native, wasm) = thread::scope(|scope| {
        let native = scope.spawn(lint_and_test_natively);
        let wasm = lint_and_build_for_wasm(&toolchain);
        (native.join().unwrap_or_else(|cause| resume_unwind(cause)), wasm)
    });
    let on_wasm_hosts = wasm.and_then(|()| {
        WASM_TESTS
            .into_iter()
            .try_for_each(|host| run_to_stdout(cargo_test().args(["--tests", "--", host])))
    });
    native.and(on_wasm_hosts)
}

fn cargo_test() -> Command {
    let mut test = command("cargo");
    test.args(["test", "--workspace", "--no-fail-fast"]);
    test
}

fn lint_and_test_natively() -> Result<()> {
    let clippy = ["clippy", "--locked", "--workspace", "--all-targets", "--", "-D", "warnings"];
    run_to_stdout(command("cargo").args(clippy))?;
    run_to_stdout(cargo_test().arg("--").args(WASM_TESTS.iter().flat_map(|host| ["--skip", host])))
}

fn lint_and_build_for_wasm(toolchain: &Toolchain) -> Result<()> {
    for build in WASM_BUILDS {
        let mut clippy = toolchain.wasm_command("cargo")?;
        run_to_stdout(
            clippy
                // With this profile, the builds that follow reuse its macros and build scripts.
                .args(["clippy", "--profile", "wasm", "--target", WASM_TARGET])
                .args(build)
                .args(["--", "-D", "warnings"]),
        )?;
    }
    Recipe::PROBE.worker()?;
    // It takes minutes, so it is built only where it can be run.
    if has_spin() {
        Recipe::TESTED_SPIN.spin()?;
    }
    // This builds the Worker as a deploy does, starting from the user's own Rust. It comes late because it runs
    // `cargo xtask`, which waits for the native build's lock, and before the tests' Worker, which it would replace.
    run_to_stdout(
        Toolchain::default()
            .with_node()?
            .wrangler()?
            .args(["deploy", "--dry-run", "--outdir"])
            .arg(target_dir().join("dry-run")),
    )?;
    Recipe::TESTED_WORKER.worker().map(drop)
}
