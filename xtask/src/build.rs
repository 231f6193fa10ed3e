//! Builds the service, or a test program, for each host.

use std::path::PathBuf;
use std::process::Command;
use std::{fs, panic, thread};

use anyhow::{Context, Result};
use wasmparser::{Parser, Payload, Validator, WasmFeatures};

use crate::Host;
use crate::shell::{command, root, run, step, target_dir};
use crate::toolchain::{
    Toolchain, WASM_TARGET, npm_program, wasm_bindgen, wasm_target_dir, worker_build,
};

/// The packages that only tests have.
pub const TEST_SITES: &str = "e2e/sites";

/// What to build for a wasm host.
#[derive(Debug, Clone, Copy)]
pub struct Recipe {
    /// The crate's folder in the checkout.
    pub folder: &'static str,
    /// Its package's name.
    pub package: &'static str,
    /// Its features.
    pub features: &'static str,
    /// A folder of packages to build in beside `sites/`.
    pub extra_sites: Option<&'static str>,
    /// The output's name under `target/dist`.
    pub name: &'static str,
}

impl Recipe {
    /// What `wrangler.toml` deploys.
    pub const WORKER: Self = Self {
        folder: "edge/worker",
        package: "sitely-worker",
        features: "",
        extra_sites: None,
        name: "worker",
    };
    /// What `spin.toml` runs.
    pub const SPIN: Self =
        Self { folder: "edge/spin", package: "sitely-spin", name: "spin", ..Self::WORKER };
    /// The Worker that the black-box tests run: with their packages, and with injected faults.
    pub const TESTED_WORKER: Self = Self {
        extra_sites: Some(TEST_SITES),
        features: "faults",
        name: "e2e-worker",
        ..Self::WORKER
    };
    /// Likewise for Spin.
    pub const TESTED_SPIN: Self =
        Self { extra_sites: Some(TEST_SITES), features: "faults", name: "e2e-spin", ..Self::SPIN };
    /// The Worker that runs the storage contract.
    pub const PROBE: Self = Self {
        folder: "e2e/probe",
        package: "sitely-probe",
        features: "worker",
        extra_sites: None,
        name: "probe",
    };

    /// Builds a Worker, and returns its entry module.
    ///
    /// # Errors
    /// A tool cannot be had, or the build fails.
    pub fn worker(self) -> Result<PathBuf> {
        let (toolchain, _, [worker_build, wasm_bindgen]) =
            self.compile_beside_installs("wasm", [worker_build, wasm_bindgen])?;
        // It finds the module compiled.
        let mut build = toolchain.wasm_command(worker_build)?;
        // Without these, worker-build downloads its own.
        build.env("WASM_BINDGEN_BIN", wasm_bindgen);
        build.env("ESBUILD_BIN", npm_program("esbuild"));
        let folder = self.output()?;
        build
            .current_dir(root().join(self.folder))
            .args(["--profile", "wasm", "--no-opt", "--out-dir"])
            .arg(&folder)
            .args([".", "--"]);
        step("Bundling the Worker", || run(self.configure(&mut build)))?;
        let module = folder.join("index_bg.wasm");
        fs::write(&module, without_names(&fs::read(&module)?)?)?;
        Ok(folder.join("index.js"))
    }

    /// Builds a Worker in the least time, unoptimised and without worker-build, and returns its entry
    /// module. wrangler bundles it.
    ///
    /// # Errors
    /// A tool cannot be had, or the build fails.
    pub fn dev_worker(self) -> Result<PathBuf> {
        let (_, module, [wasm_bindgen]) =
            self.compile_beside_installs("wasm-dev", [wasm_bindgen])?;
        let folder = self.output()?.with_extension("dev");
        let mut generate = command(wasm_bindgen);
        generate.arg(module).args(["--target", "module", "--out-name", "bindings", "--out-dir"]);
        step("Writing the Worker's JavaScript", || run(generate.arg(&folder)))?;
        // On Workers, a plain import of a wasm file gives its compiled module.
        let bindings = folder.join("bindings.js");
        fs::write(&bindings, fs::read_to_string(&bindings)?.replace("import source ", "import "))?;
        let entry = folder.join("index.js");
        fs::write(&entry, include_str!("dev-worker.js"))?;
        Ok(entry)
    }

    /// Builds a Spin component, validates it, and returns its path.
    ///
    /// # Errors
    /// A tool cannot be had, the build fails, or the component is not valid.
    pub fn spin(self) -> Result<PathBuf> {
        let module = self.compile(&Toolchain::wasm()?, "wasm")?;
        let component =
            wit_component::ComponentEncoder::default().module(&fs::read(module)?)?.encode()?;
        Validator::new_with_features(WasmFeatures::all())
            .validate_all(&component)
            .context("the component is not valid")?;
        let path = self.output()?.with_extension("wasm");
        fs::write(&path, component)?;
        Ok(path)
    }

    /// Returns the toolchain, the module and the tools' paths. The installs run meanwhile, since they
    /// wait for the network and the compiler often leaves a core idle.
    fn compile_beside_installs<const N: usize>(
        self,
        profile: &str,
        tools: [fn() -> Result<PathBuf>; N],
    ) -> Result<(Toolchain, PathBuf, [PathBuf; N])> {
        thread::scope(|scope| {
            let installs = tools.map(|install| scope.spawn(install));
            let toolchain = Toolchain::wasm()?.with_bare_node()?;
            let for_npm = toolchain.clone();
            let npm = scope.spawn(move || for_npm.install_npm_packages(root()));
            let module = self.compile(&toolchain, profile)?;
            join(npm)?;
            let mut paths = [const { PathBuf::new() }; N];
            for (path, install) in paths.iter_mut().zip(installs) {
                *path = join(install)?;
            }
            Ok((toolchain, module, paths))
        })
    }

    fn compile(self, toolchain: &Toolchain, profile: &str) -> Result<PathBuf> {
        let mut build = toolchain.wasm_command("cargo")?;
        build.args(["build", "--profile", profile, "--target", WASM_TARGET]);
        self.configure(build.args(["--package", self.package]));
        step(&format!("Compiling {} with the {profile} profile", self.package), || {
            run(&mut build)
        })?;
        let name = self.package.replace('-', "_");
        Ok(wasm_target_dir().join(WASM_TARGET).join(profile).join(name).with_extension("wasm"))
    }

    fn configure(self, build: &mut Command) -> &mut Command {
        build
            .args(["--features", self.features])
            .envs(self.extra_sites.map(|folder| ("SITELY_EXTRA_SITES", folder)))
    }

    /// Always in the checkout, where the two manifests look.
    fn output(self) -> Result<PathBuf> {
        let dist = root().join("target/dist");
        fs::create_dir_all(&dist)?;
        Ok(dist.join(self.name))
    }
}

fn join<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
}

/// Function names are a tenth of a bundle. Cargo's `strip` would also take a section that wasm-bindgen reads.
fn without_names(module: &[u8]) -> Result<Vec<u8>> {
    let mut start = 0;
    for payload in Parser::new(0).parse_all(module) {
        let payload = payload?;
        let Some((_, range)) = payload.as_section() else { continue };
        if matches!(payload, Payload::CustomSection(section) if section.name() == "name") {
            return Ok([&module[..start], &module[range.end..]].concat());
        }
        start = range.end;
    }
    Ok(module.to_vec())
}

/// Builds the `sitely` program as part of the packages that `selection` names, and returns its path.
///
/// # Errors
/// The build fails.
pub fn native(selection: &[&str]) -> Result<PathBuf> {
    step("Compiling sitely", || run(command("cargo").arg("build").args(selection)))?;
    Ok(target_dir().join("debug").join(format!("sitely{}", std::env::consts::EXE_SUFFIX)))
}

/// Builds the `sitely` program as it is installed, and returns its path.
///
/// # Errors
/// The build fails.
pub fn optimised() -> Result<PathBuf> {
    step("Compiling sitely for release", || {
        run(command("cargo").args(["build", "--release", "--package", "sitely"]))
    })?;
    Ok(target_dir().join("release").join(format!("sitely{}", std::env::consts::EXE_SUFFIX)))
}

/// Builds what is deployed to `host`, and returns its path.
///
/// # Errors
/// A tool cannot be had, or the build fails.
pub fn for_host(host: Host) -> Result<PathBuf> {
    match host {
        Host::Worker => Recipe::WORKER.worker(),
        Host::Spin => Recipe::SPIN.spin(),
        Host::Native => native(&["--package", "sitely"]),
    }
}
