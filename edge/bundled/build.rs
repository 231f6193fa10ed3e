//! Finds the site packages, fails the build on any mistake in them, and embeds the rest.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};

use sitely_site::folder::{find_packages, load};
use sitely_site::{Package, Registry};

/// More folders of packages, separated as in `PATH`, and relative to the workspace.
const EXTRA_SITES: &str = "SITELY_EXTRA_SITES";

fn main() {
    if let Err(error) = embed() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn embed() -> Result<(), Box<dyn Error>> {
    let output = PathBuf::from(env::var("OUT_DIR")?).join("packages.rs");
    let workspace = Path::new("../..").canonicalize()?;
    // So that a mistake's location reads `sites/…`, which a terminal can open.
    env::set_current_dir(&workspace)?;
    println!("cargo::rerun-if-env-changed={EXTRA_SITES}");
    let extra = env::var_os(EXTRA_SITES).unwrap_or_default();
    let roots = [PathBuf::from("sites")]
        .into_iter()
        .chain(env::split_paths(&extra).filter(|root| root != Path::new("")));

    let (mut code, mut packages, mut mistakes) = (String::new(), Vec::new(), Vec::new());
    for root in roots {
        println!("cargo::rerun-if-changed={}", workspace.join(&root).display());
        for folder in
            find_packages(&root).map_err(|error| format!("{}: {error}", root.display()))?
        {
            match load(&folder) {
                Ok((definition, site)) => {
                    let json = definition.to_json();
                    code += &format!(
                        "Package::embedded({:?}, &{:?}, {json:?}),\n",
                        site.id,
                        site.hostnames()
                    );
                    packages.push(Package::from(site));
                }
                Err(found) => mistakes.push(found.to_string()),
            }
        }
    }
    if !mistakes.is_empty() {
        return Err(mistakes.join("\n").into());
    }
    Registry::new(packages)?;
    Ok(std::fs::write(output, format!("vec![\n{code}]"))?)
}
