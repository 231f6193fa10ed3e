//! Finds the packages that a command line names, and shows the mistakes in one.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use sitely_site::folder::find_packages;
use sitely_site::{Mistake, Mistakes};

use crate::base::usage;

/// The packages that a command acts on.
#[derive(clap::Args)]
pub(crate) struct Folders {
    /// Packages, or folders of packages [default: the current one]
    #[arg(value_name = "DIR")]
    pub(crate) folders: Vec<PathBuf>,
}

impl Folders {
    pub(crate) fn find(&self) -> Result<Vec<PathBuf>> {
        // From within a package's subfolder too.
        let enclosing = ["", "..", "../.."]
            .into_iter()
            .map(PathBuf::from)
            .find(|folder| folder.join("site.toml").is_file());
        if let Some(folder) = enclosing.filter(|_| self.folders.is_empty()) {
            return Ok(vec![folder]);
        }
        let mut found = Vec::new();
        for path in self.folders.iter().chain(&self.folders.is_empty().then(|| PathBuf::from(".")))
        {
            let folder = if path.ends_with("site.toml") { &path.with_file_name(".") } else { path };
            let packages = find_packages(folder)
                .map_err(usage)
                .with_context(|| format!("cannot read {}", folder.display()))?;
            if packages.is_empty() {
                return Err(usage(format_args!(
                    "there is no site.toml in {} or its folders; `sitely init NAME` makes a package",
                    folder.display()
                )));
            }
            found.extend(packages);
        }
        Ok(found)
    }
}

/// The one package that a command acts on.
#[derive(clap::Args)]
pub(crate) struct Folder {
    /// The package's folder [default: the current one]
    #[arg(long, value_name = "DIR")]
    site: Option<PathBuf>,
}

impl Folder {
    pub(crate) fn find(&self) -> Result<PathBuf> {
        let found = <[PathBuf; 1]>::try_from(
            Folders { folders: self.site.iter().cloned().collect() }.find()?,
        );
        found
            .map(|[folder]| folder)
            .map_err(|_| usage("there are several packages here; name one with --site"))
    }
}

/// Each mistake with the line that it is on, in the order of the files.
pub(crate) fn shown(folder: &Path, Mistakes(mistakes): &Mistakes) -> anyhow::Error {
    let place = |mistake: &Mistake| {
        let (rest, column) = mistake.location.as_ref()?.rsplit_once(':')?;
        let (file, line) = rest.rsplit_once(':')?;
        Some((file.to_owned(), line.parse::<usize>().ok()?, column.parse::<usize>().ok()?))
    };
    let excerpt = |(file, line, column): (String, usize, usize)| {
        let text = fs::read_to_string(file)
            .ok()?
            .lines()
            .nth(line.checked_sub(1)?)?
            .replace(char::is_control, " ");
        Some(format!("\n{line:5} | {text}\n      | {}^", " ".repeat(column.saturating_sub(1))))
    };
    let mut mistakes: Vec<_> = mistakes.iter().collect();
    mistakes.sort_by_key(|mistake| place(mistake));
    let shown = mistakes.iter().map(|mistake| {
        format!("\n\n{mistake}{}", place(mistake).and_then(excerpt).unwrap_or_default())
    });
    let folder = if folder == Path::new("") { Path::new(".") } else { folder };
    anyhow!("the package in {} has mistakes{}", folder.display(), shown.collect::<String>())
}
