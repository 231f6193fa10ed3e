//! The service, with the bundled packages and any that the command line names.

use std::path::PathBuf;

use anyhow::{Context, Result};
use sitely_service::Service;
use sitely_site::folder::{find_packages, read_definition};
use sitely_site::{Package, Site};

use crate::usage;

/// A package from `folders` takes the place of a bundled one with its id or one of its hostnames.
pub(crate) fn service(
    folders: &[PathBuf],
    setting: impl Fn(&str) -> Option<String>,
) -> Result<Service> {
    let sites = load(folders)?;
    let mut packages = sitely_bundled::packages();
    packages.retain(|bundled| !sites.iter().any(|site| bundled.clashes_with(site)));
    packages.extend(sites.into_iter().map(Package::from));
    Service::new(setting, packages).map_err(usage)
}

fn load(folders: &[PathBuf]) -> Result<Vec<Site>> {
    let mut sites = Vec::new();
    for folder in folders {
        let packages = find_packages(folder)
            .map_err(usage)
            .with_context(|| format!("cannot read {}", folder.display()))?;
        if packages.is_empty() {
            return Err(usage(format_args!(
                "there is no site.toml in {} or its folders",
                folder.display()
            )));
        }
        for package in packages {
            let site = read_definition(&package).and_then(|definition| definition.compile());
            sites.push(site.map_err(|mistakes| {
                anyhow::anyhow!("the package in {} has mistakes\n{mistakes}", package.display())
            })?);
        }
    }
    Ok(sites)
}
