//! Writes the JavaScript bindings of a wasm module. It takes the arguments that worker-build gives
//! `wasm-bindgen`, and refuses any other so that a new one cannot be lost.

use anyhow::{Context, Result, bail, ensure};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let (mut bindgen, mut folder) = (Bindgen::new(), None);
    // The library's default differs from the command line's.
    bindgen.omit_default_module_path(false);
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().with_context(|| format!("{argument} needs a value"));
        match argument.as_str() {
            "--out-dir" => folder = Some(value()?),
            "--out-name" => _ = bindgen.out_name(&value()?),
            "--target" => {
                ensure!(value()? == "module", "the only target is `module`");
                bindgen.module(true)?;
            }
            "--no-typescript" => _ = bindgen.typescript(false),
            "--experimental-reset-state-function" => _ = bindgen.reset_state_function(true),
            "--force-enable-abort-handler" => _ = bindgen.force_enable_abort_handler(true),
            flag if flag.starts_with('-') => bail!("add {flag} to xtask/bindgen/src/main.rs"),
            input => _ = bindgen.input_path(input),
        }
    }
    bindgen.generate(folder.context("--out-dir is missing")?)
}
