//! A package that is being written.

use std::path::PathBuf;

use anyhow::Result;
use sitely_site::folder::read_definition;
use sitely_site::{Definition, Site, Target};

use crate::base::usage;
use crate::host::folders::{Folders, shown};
use crate::host::local;

/// A package's folder, with its definition compiled.
pub(crate) struct Package {
    pub(crate) folder: PathBuf,
    pub(crate) definition: Definition,
    pub(crate) site: Site,
}

impl Package {
    pub(crate) fn open(folder: PathBuf) -> Result<Self> {
        let compiled =
            read_definition(&folder).and_then(|definition| Ok((definition.compile()?, definition)));
        let (site, definition) = compiled.map_err(|mistakes| shown(&folder, &mistakes))?;
        Ok(Self { folder, definition, site })
    }

    /// Runs `work` on each package, and goes on past one that fails.
    pub(crate) fn each(folders: &Folders, mut work: impl FnMut(&Self) -> Result<()>) -> Result<()> {
        let outcomes = folders.find()?.into_iter().map(|folder| work(&Self::open(folder)?));
        let mut errors: Vec<_> = outcomes.filter_map(Result::err).collect();
        let last = errors.pop();
        errors.iter().for_each(|error| eprintln!("error: {error:#}"));
        last.map_or(Ok(()), Err)
    }

    pub(crate) fn target(&self, url: &str) -> Result<Target<'_>> {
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
