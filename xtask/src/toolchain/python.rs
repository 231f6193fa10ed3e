//! Programs from PyPI, each in a virtual environment of its own.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::install::{Install, pinned_folder, read_pins};
use crate::shell::{command, output, root};

/// The path of `program`, in a cached virtual environment that has exactly the packages of
/// `requirements`: a file in the checkout with a `name==version` line for each, as `pip freeze` writes.
///
/// # Errors
/// A line is not such a pin, a dependency has no line, there is no Python, or pip fails.
pub fn python_program(requirements: impl AsRef<Path>, program: &str) -> Result<PathBuf> {
    let file = root().join(requirements);
    let pins = read_pins(&file)?;
    for pin in &pins {
        ensure!(is_exact(pin), "{}: `{pin}` is not `name==version`", file.display());
    }
    // An environment works only with the interpreter that made it.
    let python = output(command("python3").args(["-c", "import sys; print(sys.version)"]))
        .with_context(|| format!("{program} needs Python 3.11 or later, as `python3` on PATH"))?;
    let folder = pinned_folder(program, &format!("{python}\n{}", pins.join("\n")))?;
    let (path, interpreter) = (folder.join("bin").join(program), folder.join("bin/python"));
    Install {
        name: program,
        folder: &folder,
        advice: &format!(
            "Check the network, that `python3` is 3.11 or later and has `venv` (Debian: \
             python3-venv), and that {} lists every dependency.",
            file.display()
        ),
    }
    .ensure(
        || path.exists() && interpreter.exists(),
        [
            command("python3").args(["-m", "venv"]).arg(&folder),
            // Wheels only: building from source would fetch the newest build tools.
            command(&interpreter)
                .args(["-m", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:"])
                .arg("--requirement")
                .arg(&file),
            command(&interpreter).args(["-m", "pip", "check"]),
        ],
    )?;
    Ok(path)
}

fn is_exact(pin: &str) -> bool {
    let is_plain = |text: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-+!".contains(c))
    };
    pin.split_once("==").is_some_and(|(name, version)| is_plain(name) && is_plain(version))
}
