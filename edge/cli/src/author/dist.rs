//! `dist/`, which holds nothing but what follows from the package's source.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use sitely_site::{BuiltPackage, Manifest};

use super::Package;
use super::checks::{Check, OF_THE_SOURCE, Trial, schemas};
use super::fixture::read_json;
use crate::base::{pretty, write};

pub(crate) const BASELINE: &str = "dist/baseline-manifest.json";

/// The checks of what `dist/` holds.
pub(crate) const OF_THE_BUILD: [Check; 2] =
    [("manifest-integrity", integrity), ("semver-discipline", semver_discipline)];

pub(crate) fn build(package: &Package) -> Result<()> {
    let files = files(package);
    strays(package, &files).iter().try_for_each(fs::remove_file)?;
    files.iter().try_for_each(|(path, text)| write(path, text))
}

fn files(package: &Package) -> BTreeMap<PathBuf, String> {
    let (mut trial, manifest) = (Trial::run(package), package.site.manifest());
    trial.reads_dist = false;
    let checks = OF_THE_SOURCE
        .iter()
        .map(|(name, check)| ((*name).to_owned(), check(&trial).is_empty()))
        .collect();
    let own = [
        ("site.json", BuiltPackage::write(&package.definition, &manifest, &checks)),
        ("manifest.json", pretty(&manifest)),
    ];
    let schemas = schemas(&package.site).into_iter().map(|(name, schema)| (name, pretty(&schema)));
    let files = own.into_iter().map(|(name, text)| (name.to_owned(), text)).chain(schemas);
    files.map(|(name, text)| (package.folder.join("dist").join(name), text)).collect()
}

/// The schemas of resources that are no longer there.
fn strays(package: &Package, files: &BTreeMap<PathBuf, String>) -> Vec<PathBuf> {
    let present = fs::read_dir(package.folder.join("dist/schemas"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    present
        .filter(|path| {
            path.extension().is_some_and(|extension| extension == "json")
                && !files.contains_key(path)
        })
        .collect()
}

/// Git may have changed the line ends, which is no difference.
fn integrity(trial: &Trial<'_>) -> Vec<String> {
    let files = files(trial.package);
    let stale = files.iter().filter(|(path, text)| {
        !fs::read_to_string(path).is_ok_and(|found| found.lines().eq(text.lines()))
    });
    let paths = stale.map(|(path, _)| path.clone()).chain(strays(trial.package, &files));
    paths
        .map(|path| format!("{} is not what the source builds; run `sitely build`", path.display()))
        .collect()
}

fn semver_discipline(trial: &Trial<'_>) -> Vec<String> {
    let path = trial.package.folder.join(BASELINE);
    match path.exists().then(|| read_json::<Manifest>(&path)) {
        None => Vec::new(),
        Some(Ok(baseline)) => trial.package.site.manifest().semver_faults(&baseline),
        Some(Err(error)) => vec![format!("{error:#}")],
    }
}
