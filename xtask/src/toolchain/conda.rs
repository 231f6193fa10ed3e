//! Rust and Node from conda-forge, for machines whose own will not do.

use std::env::consts::{ARCH, OS};
use std::path::PathBuf;

use anyhow::Result;

use super::install::{Install, pinned_folder, read_pins};
use crate::shell::{command, output, root};

/// The `bin` folder of the environment `name`, which has `program`. It is `None` if that has to be
/// installed and cannot be: there is no micromamba, or there are no pins for this platform.
pub(super) fn environment(name: &str, program: &str, otherwise: &str) -> Result<Option<PathBuf>> {
    let file = root().join(format!("xtask/pins/{name}-{OS}-{ARCH}.txt"));
    if !file.exists() {
        return Ok(None);
    }
    let pins = read_pins(&file)?;
    let folder = pinned_folder(name, &pins.join("\n"))?;
    let is_present = || folder.join("bin").join(program).exists();
    if !is_present() && output(command("micromamba").arg("--version")).is_none() {
        return Ok(None);
    }
    let mut create = command("micromamba");
    create
        .args(["create", "--yes", "--quiet", "--no-deps", "--override-channels"])
        .args(["--channel", "conda-forge", "--prefix"])
        .arg(&folder)
        .arg("--file")
        .arg(file);
    Install {
        name: &format!("{name} from conda-forge"),
        folder: &folder,
        advice: &format!("Check the network and the free disk space, or {otherwise}."),
    }
    .ensure(is_present, [&mut create])?;
    Ok(Some(folder.join("bin")))
}
