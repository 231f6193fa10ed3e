//! Installs that fail, are killed or race, with shell scripts in place of the installers.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::thread;

use tempfile::TempDir;
use xtask::shell::root;
use xtask::toolchain::{Install, Toolchain, python_program};

/// Sets `$folder` to the value of `--prefix` or `--root`, and logs the call.
const INSTALLER: &str = r#"
[ "$1" = --version ] && exit
echo "${0##*/} $*" >>"$HOME/calls"
for word; do case $last in --prefix|--root) folder=$word;; esac; last=$word; done
mkdir -p "$folder/bin"
"#;

/// A home folder with an empty cache, and stand-ins for the programs that set-up runs.
struct Machine(TempDir);

impl Machine {
    /// Its Rust has no wasm target, its Node is too old, and every installer fails.
    fn new() -> Self {
        let machine = Self(TempDir::new().unwrap());
        fs::create_dir(machine.path("bin")).unwrap();
        machine.program("node", "echo v18.0.0");
        for name in ["rustc", "rustup", "micromamba", "cargo", "npm"] {
            machine.program(name, "exit 1");
        }
        machine
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn program(&self, name: &str, script: &str) {
        // A child writes it. Were it open here while another test forks, it could not be run.
        let path = self.path("bin").join(name);
        let mut write = Command::new("sh");
        write.args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" >"$0""#]).arg(&path).arg(script);
        assert!(write.status().unwrap().success());
        fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
    }

    fn build(&self, host: &str) -> Output {
        let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
        xtask.args(["build", host]).env_clear().env("HOME", self.0.path());
        xtask.env("PATH", format!("{}:/usr/bin:/bin", self.path("bin").display())).output().unwrap()
    }

    fn failed_build(&self, host: &str) -> String {
        let output = self.build(host);
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    }

    fn calls(&self) -> Vec<String> {
        fs::read_to_string(self.path("calls")).unwrap().lines().map(str::to_owned).collect()
    }

    fn cached_folders(&self) -> usize {
        let entries = fs::read_dir(self.path(".cache/sitely")).unwrap();
        entries.filter(|entry| entry.as_ref().unwrap().path().is_dir()).count()
    }
}

/// Installs `tool/program` by running `script` in `home`.
fn install(home: &Path, script: &str) -> anyhow::Result<()> {
    let folder = home.join("tool");
    Install { name: "tool", folder: &folder, advice: "Plug it in." }.ensure(
        || folder.join("program").exists(),
        [Command::new("sh").current_dir(home).args(["-c", script])],
    )
}

#[test]
fn a_failed_install_leaves_nothing_and_says_what_to_do() {
    let home = TempDir::new().unwrap();
    for script in ["mkdir tool; touch tool/program; exit 1", "mkdir tool"] {
        let error = install(home.path(), script).unwrap_err().to_string();
        assert!(error.starts_with("tool was not installed"), "{error}");
        assert!(error.ends_with("Plug it in. Then run this command again."), "{error}");
        assert!(!home.path().join("tool").exists());
    }
    install(home.path(), "mkdir tool; touch tool/program").unwrap();
    install(home.path(), "exit 1").expect("a complete install is not repeated");
}

#[test]
fn of_racing_installs_one_runs_and_all_wait_for_its_end() {
    let home = TempDir::new().unwrap();
    let script = "echo >>runs; mkdir tool; touch tool/program; sleep 0.3; touch tool/last";
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                install(home.path(), script).unwrap();
                assert!(home.path().join("tool/last").exists());
            });
        }
    });
    assert_eq!(fs::read_to_string(home.path().join("runs")).unwrap(), "\n");
}

#[test]
fn a_killed_install_is_waited_for_and_then_done_again() {
    let machine = Machine::new();
    machine.program("rustc", "echo /");
    // It outlives the xtask that it kills. Its output is closed, or `build` would wait for it.
    let orphan = r#"touch "$folder/bin/$5"; [ "$5" = worker-build ] || exit 0
        exec >&- 2>&-; kill -9 $PPID; sleep 1; touch "$folder/debris"; echo ended >>"$HOME/calls""#;
    machine.program("cargo", &format!("{INSTALLER}{orphan}"));
    assert_eq!(machine.build("worker").status.code(), None);

    let clean = r#"[ -e "$folder/debris" ] || touch "$folder/bin/$5""#;
    machine.program("cargo.new", &format!("{INSTALLER}{clean}"));
    fs::rename(machine.path("bin/cargo.new"), machine.path("bin/cargo")).unwrap();
    let said = machine.failed_build("worker");
    assert!(said.contains("Installing worker-build: done"), "{said}");
    let calls = machine.calls();
    let mut since = calls.iter().skip_while(|call| *call != "ended");
    assert!(since.any(|call| call.contains("worker-build")), "{calls:?}");
}

#[test]
fn cargo_installs_with_a_lock_file_and_keeps_no_half_of_a_tool() {
    let machine = Machine::new();
    machine.program("cargo", &format!(r#"{INSTALLER}touch "$folder/bin/$5"; exit 1"#));
    machine.failed_build("worker");
    let calls = machine.calls();
    assert_eq!(calls.len(), 2, "xtask/bindgen may lag behind Cargo.lock's wasm-bindgen: {calls:?}");
    assert!(calls.iter().all(|call| call.starts_with("cargo install --locked")), "{calls:?}");
    assert_eq!(machine.cached_folders(), 0);
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_failed_conda_install_names_the_other_way() {
    let machine = Machine::new();
    machine.program("micromamba", &format!(r#"{INSTALLER}touch "$folder/bin/rustc"; exit 1"#));
    let said = machine.failed_build("spin");
    assert!(said.contains("or run `rustup target add wasm32-unknown-unknown`"), "{said}");
    assert!(machine.calls()[0].contains("--no-deps"));
    assert_eq!(machine.cached_folders(), 0);
}

#[test]
fn without_micromamba_it_says_what_to_install() {
    let machine = Machine::new();
    assert!(machine.failed_build("worker").contains("this Rust has no wasm target"));
    machine.program("rustup", "exit 0");
    assert!(machine.failed_build("worker").contains("put Node 22.19 or later on PATH"));
}

#[test]
fn node_modules_are_whole_or_absent() {
    let machine = Machine::new();
    let toolchain = Toolchain::default().with_path(machine.path("bin"));
    let npm = "mkdir node_modules; touch node_modules/.package-lock.json";
    fs::write(machine.path("package-lock.json"), "{}").unwrap();
    machine.program("npm", &format!("{npm}; exit 1"));
    let error = toolchain.install_npm_packages(machine.0.path()).unwrap_err().to_string();
    assert!(error.contains("Check the network"), "{error}");
    assert!(!machine.path("node_modules").exists());

    machine.program("npm", &format!("{npm}; echo $1 >>calls"));
    for _ in 0..2 {
        toolchain.install_npm_packages(machine.0.path()).unwrap();
    }
    assert_eq!(machine.calls(), ["ci"]);
}

#[test]
fn a_python_requirement_must_be_exact() {
    let machine = Machine::new();
    for loose in ["tool", "tool>=4", "tool==4.*", "-r other.txt"] {
        fs::write(machine.path("pins.txt"), format!("# Pins\nfirst==1.0\n{loose}\n")).unwrap();
        let error = python_program(machine.path("pins.txt"), "tool").unwrap_err().to_string();
        assert!(error.ends_with(&format!("`{loose}` is not `name==version`")), "{error}");
    }
}

#[test]
fn every_conda_pin_has_a_version_and_a_build() {
    for name in ["node", "rust"] {
        let pins = root().join(format!("xtask/pins/{name}-linux-x86_64.txt"));
        let pins = fs::read_to_string(pins).unwrap();
        assert!(pins.contains(&format!("\n{name}")));
        for pin in pins.lines().filter(|line| !line.starts_with('#')) {
            let is_exact = |part: &str| !part.is_empty() && !part.contains(['*', '<', '>']);
            assert_eq!(pin.split('=').filter(|part| is_exact(part)).count(), 3, "{pin}");
        }
    }
}
