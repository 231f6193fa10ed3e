//! The authors' tools.

mod checks;
mod diff;
pub(crate) mod dist;
pub(crate) mod explain;
mod fixture;
pub(crate) mod init;
pub(crate) mod live;
pub(crate) mod publish;
mod recording;
mod repair;
pub(crate) mod snapshot;
pub(crate) mod test;
mod warnings;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use sitely_site::folder::{find_packages, read_definition};
use sitely_site::{Definition, Mistake, Mistakes, Site, Target};

use crate::{local, usage};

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

    /// Runs `work` on each package, and goes on past one that fails.
    fn each(&self, mut work: impl FnMut(&Package) -> Result<()>) -> Result<()> {
        let outcomes = self.find()?.into_iter().map(|folder| work(&Package::open(folder)?));
        let mut errors: Vec<_> = outcomes.filter_map(Result::err).collect();
        let last = errors.pop();
        errors.iter().for_each(|error| eprintln!("error: {error:#}"));
        last.map_or(Ok(()), Err)
    }
}

/// The one package that a command acts on.
#[derive(clap::Args)]
struct Folder {
    /// The package's folder [default: the current one]
    #[arg(long, value_name = "DIR")]
    site: Option<PathBuf>,
}

impl Folder {
    fn find(&self) -> Result<PathBuf> {
        let found = <[PathBuf; 1]>::try_from(
            Folders { folders: self.site.iter().cloned().collect() }.find()?,
        );
        found
            .map(|[folder]| folder)
            .map_err(|_| usage("there are several packages here; name one with --site"))
    }
}

/// A package's folder, with its definition compiled.
struct Package {
    folder: PathBuf,
    definition: Definition,
    site: Site,
}

impl Package {
    fn open(folder: PathBuf) -> Result<Self> {
        let compiled =
            read_definition(&folder).and_then(|definition| Ok((definition.compile()?, definition)));
        let (site, definition) = compiled.map_err(|mistakes| shown(&folder, &mistakes))?;
        Ok(Self { folder, definition, site })
    }

    fn target(&self, url: &str) -> Result<Target<'_>> {
        self.site.target(local::typed_url(url)?, None).map_err(|error| match error {
            sitely_site::TargetError::OtherOrigin { .. } => {
                usage(format_args!("{error}; add it to `origins` in site.toml"))
            }
            _ if error.to_string().contains('{') => {
                usage(format_args!("{error}; a param in `url` is written :name"))
            }
            _ => usage(error),
        })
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

/// Writes a file, and the folders above it.
fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, contents));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// JSON as the tools write it.
fn pretty(value: &impl serde::Serialize) -> String {
    format!("{:#}\n", serde_json::json!(value))
}
