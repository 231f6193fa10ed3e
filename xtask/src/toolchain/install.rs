//! Fills a folder once, so that it is either complete or known not to be.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{run, step};

/// One tool's installation.
///
/// A lock file beside the folder keeps other installers out. It is empty unless an installation has
/// begun and not ended, which is how the next run knows of one that was killed.
#[derive(Debug)]
pub struct Install<'a> {
    /// The tool's name, for messages.
    pub name: &'a str,
    /// The folder that the commands fill. It is deleted first, and again if they fail.
    pub folder: &'a Path,
    /// What to do about a failure.
    pub advice: &'a str,
}

impl Install<'_> {
    /// Runs `commands` in order, unless an installation has ended and `is_present` holds.
    ///
    /// # Errors
    /// The folder cannot be written, a command fails, or they leave nothing that `is_present` accepts.
    pub fn ensure<'c>(
        &self,
        is_present: impl Fn() -> bool,
        commands: impl IntoIterator<Item = &'c mut Command>,
    ) -> Result<()> {
        let lock = self.lock().with_context(|| {
            format!("cannot lock {}; is its parent folder writable?", self.folder.display())
        })?;
        let outcome = self.fill(&lock, is_present, commands);
        // Closing would not do: a daemon that an installer started may still have the file.
        lock.unlock()?;
        outcome.map_err(|error| {
            anyhow::anyhow!(
                "{} was not installed: {error:#}\n{} Then run this command again.",
                self.name,
                self.advice
            )
        })
    }

    fn lock(&self) -> Result<File> {
        let name = self.folder.file_name().context("it has no name")?;
        let path = self.folder.with_file_name(format!(".{}.lock", name.display()));
        fs::create_dir_all(path.parent().context("it has no parent")?)?;
        let lock = File::options().create(true).read(true).append(true).open(path)?;
        if lock.try_lock().is_err() {
            if is_unfinished(&lock)? {
                eprintln!("Waiting for another process to install {}", self.name);
            }
            lock.lock()?;
        }
        Ok(lock)
    }

    fn fill<'c>(
        &self,
        mut lock: &File,
        is_present: impl Fn() -> bool,
        commands: impl IntoIterator<Item = &'c mut Command>,
    ) -> Result<()> {
        if !is_unfinished(lock)? && is_present() {
            return Ok(());
        }
        lock.write_all(b"unfinished\n")?;
        lock.sync_all()?;
        self.remove()?;
        let outcome = step(&format!("Installing {}", self.name), || {
            for command in commands {
                // The installer shares the lock, so it keeps others out even if this process is killed.
                run(command.stdin(lock.try_clone()?))?;
            }
            anyhow::ensure!(is_present(), "the installer succeeded, but its files are missing");
            Ok(())
        });
        if outcome.is_err() {
            self.remove()?;
        }
        lock.set_len(0)?;
        outcome
    }

    fn remove(&self) -> Result<()> {
        match fs::remove_dir_all(self.folder) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(error).with_context(|| format!("cannot delete {}", self.folder.display()))
            }
            _ => Ok(()),
        }
    }
}

fn is_unfinished(lock: &File) -> Result<bool> {
    Ok(lock.metadata()?.len() > 0)
}

/// The per-user folder of tools, which checkouts share.
pub(super) fn cache_dir() -> Result<PathBuf> {
    let base = std::env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .filter(|base| base.is_absolute())
        .or_else(|| Some(std::env::home_dir()?.join(".cache")));
    Ok(base.context("set HOME or XDG_CACHE_HOME, for the tools' cache")?.join("sitely"))
}

/// A folder in the cache that belongs to these pins, so that a change of pins installs afresh.
pub(super) fn pinned_folder(name: &str, pins: &str) -> Result<PathBuf> {
    // FNV-1a. The standard hasher may change with the compiler.
    let digest = pins.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |digest, byte| {
        (digest ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    Ok(cache_dir()?.join(format!("{name}-{digest:016x}")))
}

/// The lines of a pin file, without its comments.
pub(super) fn read_pins(path: &Path) -> Result<Vec<String>> {
    let text =
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    Ok(lines.filter(|line| !line.is_empty()).map(str::to_owned).collect())
}
