//! Builds the service, or a test program, for each host.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use wasmparser::{Parser, Payload, Validator, WasmFeatures};

use crate::shell::{command, root, run, target_dir};
use crate::toolchain::{Toolchain, WASM_TARGET, cargo_program, npm_program, wasm_target_dir};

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

    /// Builds a Worker, and returns its entry module.
    ///
    /// # Errors
    /// A tool cannot be had, or the build fails.
    pub fn worker(self) -> Result<PathBuf> {
        let toolchain = Toolchain::wasm()?.with_node()?;
        let mut build =
            toolchain.wasm_command(cargo_program("worker-build", "worker-build", "worker")?)?;
        // Without these, worker-build downloads its own.
        build.env(
            "WASM_BINDGEN_BIN",
            cargo_program("wasm-bindgen-cli", "wasm-bindgen", "wasm-bindgen")?,
        );
        build.env("ESBUILD_BIN", npm_program("esbuild"));
        let folder = self.output()?;
        build
            .current_dir(root().join(self.folder))
            .args(["--profile", "wasm", "--no-opt", "--out-dir"])
            .arg(&folder)
            .args([".", "--"]);
        run(self.configure(&mut build))?;
        let module = folder.join("index_bg.wasm");
        fs::write(&module, without_names(&fs::read(&module)?)?)?;
        Ok(folder.join("index.js"))
    }

    /// Builds a Spin component, validates it, and returns its path.
    ///
    /// # Errors
    /// A tool cannot be had, the build fails, or the component is not valid.
    pub fn spin(self) -> Result<PathBuf> {
        let mut build = Toolchain::wasm()?.wasm_command("cargo")?;
        run(self.configure(build.args([
            "build",
            "--profile",
            "wasm",
            "--target",
            WASM_TARGET,
            "--package",
            self.package,
        ])))?;
        let module = wasm_target_dir()
            .join(WASM_TARGET)
            .join("wasm")
            .join(self.package.replace('-', "_"))
            .with_extension("wasm");
        let component =
            wit_component::ComponentEncoder::default().module(&fs::read(module)?)?.encode()?;
        Validator::new_with_features(WasmFeatures::all())
            .validate_all(&component)
            .context("the component is not valid")?;
        let path = self.output()?.with_extension("wasm");
        fs::write(&path, component)?;
        Ok(path)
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
    run(command("cargo").arg("build").args(selection))?;
    Ok(target_dir().join("debug").join(format!("sitely{}", std::env::consts::EXE_SUFFIX)))
}
