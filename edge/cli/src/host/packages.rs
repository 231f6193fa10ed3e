//! The service, with the bundled packages and any that the command line names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sitely_service::Service;
use sitely_site::{BuiltPackage, Package, Site};

use super::folders::{Folders, shown};
use crate::base::{saved, usage};

/// A package from `paths` takes the place of a built-in one with its id or one of its hostnames.
pub(crate) fn service(
    paths: &[PathBuf],
    own: Vec<Package>,
    setting: impl Fn(&str) -> Option<String>,
) -> Result<Service> {
    Service::new(setting, all(paths, own)?).map_err(usage)
}

pub(crate) fn all(paths: &[PathBuf], own: Vec<Package>) -> Result<Vec<Package>> {
    let sites = load(paths)?;
    let mut packages: Vec<_> = sitely_bundled::packages().into_iter().chain(own).collect();
    packages.retain(|built_in| !sites.iter().any(|site| built_in.clashes_with(site)));
    packages.extend(sites.into_iter().map(Package::from));
    Ok(packages)
}

/// Each path is a package's folder, a folder of packages, or a built `site.json`.
fn load(paths: &[PathBuf]) -> Result<Vec<Site>> {
    let mut sites = Vec::new();
    for path in paths {
        if path.extension().is_some_and(|extension| extension == "json") {
            sites.push(built(path).with_context(|| format!("cannot load {}", path.display()))?);
            continue;
        }
        for folder in (Folders { folders: vec![path.clone()] }).find()? {
            sites.push(
                sitely_site::folder::load(&folder).map_err(|mistakes| shown(&folder, &mistakes))?.1,
            );
        }
    }
    Ok(sites)
}

fn built(path: &Path) -> Result<Site> {
    Ok(BuiltPackage::read(&String::from_utf8(saved::read(path)?)?)?.site)
}
